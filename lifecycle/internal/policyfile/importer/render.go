package importer

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A printer writes a policy, with each warning above the key that it is about.
type printer struct {
	strings.Builder
	from  *original
	names map[string]bool // of the rules so far
}

func (from *original) render(l layout) []byte {
	w := &printer{from: from, names: map[string]bool{}}
	rules, top := splitLast(l.rules)
	if from.has(marking, asking) {
		w.lifecycle(&top, l)
	}
	if top.lock.after != 0 {
		w.WriteString("\n")
		lock := rule{at: l.lockAt, settings: top.settings}
		w.origin("", &lock)
		w.steps("", &lock, &untouched, aboutLock)
	}
	w.WriteString("\ncommands: {save: [], advance: []}  # off, as the old bots had none\n")
	if from.reopens {
		w.WriteString("reopen-on-comment: [author]\n")
	}
	if from.dryRun {
		w.WriteString("limit: 0  # the original was a dry run; remove this line to let the reaper write\n")
	} else if from.limit > 0 {
		fmt.Fprintf(w, "limit: %d  # items changed in one run; %s ran every hour\n", from.limit, probotStale)
	}
	w.selectors("exempt", "These never age, and lose a stale label.", l.exempt)
	w.selectors("ignore", "These are left alone, whatever labels they have.", l.ignore)
	if len(rules) > 0 {
		w.WriteString("\n# The first rule that matches applies, and takes what it leaves out from above.\nrules:\n")
	}
	for _, r := range rules {
		w.origin("  ", &r)
		w.WriteString("  - name: " + quote(w.nameFor(&r)) + "\n")
		w.warningsOn("    ", &r, aboutItems)
		w.WriteString("    match: " + quoteSelector(r.scope) + "\n")
		w.steps("    ", &r, &top.settings, aboutStale, aboutClose, aboutRevive, aboutLock)
		if reflect.DeepEqual(r.entries(), top.entries()) {
			w.WriteString("    # These items follow the top of the policy, and no rule below.\n")
		}
	}
	header := strings.Join(mapped(from.sources, func(s *source) string {
		return fmt.Sprintf("# Imported from %s (%s).\n", oneLine(s.at.file), strings.Join(toolNames(s.tools), ", "))
	}), "") + "# `reaper check` says this policy in words, and `reaper plan` shows what it would do.\n"
	others := from.warnings.comments("", func(location) bool { return true })
	return []byte(header + others + "# " + everyImport + "\n\n" + strings.TrimLeft(w.String(), "\n"))
}

// origin says where a rule came from, if there is more than one file.
func (w *printer) origin(margin string, r *rule) {
	if len(w.from.sources) > 1 && !r.isSpared() {
		places := union([]string{r.at.where(), cmp.Or(r.closer, r.at).where()})
		fmt.Fprintf(w, "%s# From %s\n", margin, oneLine(strings.Join(places, " and ")))
	}
}

// lifecycle prints the top of the policy for open items.
func (w *printer) lifecycle(top *rule, l layout) {
	if top.isSpared() && len(l.rules) > 1 {
		w.WriteString("# Only what a rule below matches is marked or closed.\n")
	}
	w.origin("", top)
	builtin := untouched
	builtin.stale, builtin.close = 0, 0 // unlike any wait, so that both are printed
	w.steps("", top, &builtin, aboutStale, aboutClose, aboutRevive)
	usesRottenLabel := func(r rule) bool {
		labels := slices.Concat([]string{r.label}, r.staleRemoves, r.closeAdds, r.reviveAdds, testedLabels(r.scope))
		return glob.Listed(labels, policyfile.RottenLabel)
	}
	if slices.ContainsFunc(l.rules, usesRottenLabel) {
		fmt.Fprintf(w, "rotten: {after: skip, label: lifecycle/unused}  # no such stage; %s has another use\n",
			policyfile.RottenLabel)
	} else {
		w.WriteString("rotten: skip  # from stale straight to close\n")
	}
}

func (w *printer) warningsOn(margin string, r *rule, t topic) {
	w.WriteString(w.from.warnings.comments(margin, func(at location) bool {
		return at.topic == t && at.step != 0 && (at.step == r.at.step || at.step == r.closer.step) &&
			(at.kind == "" || r.scope.Kind == "" || at.kind == r.scope.Kind)
	}))
}

func (w *printer) selectors(key, comment string, selectors []policy.Selector) {
	if len(selectors) > 0 {
		fmt.Fprintf(w, "\n# %s\n%s:\n", comment, key)
	}
	for _, s := range selectors {
		w.WriteString("  - " + quoteSelector(s) + "\n")
	}
}

// entries returns the keys of each step. An empty list or message is spelt out, to undo an inherited one.
func (t *settings) entries() map[topic][]entry {
	list := func(key string, names []string) entry { return entry{key, cmp.Or(quoteList(names), "[]")} }
	reason := "not-planned"
	if t.completed {
		reason = "completed"
	}
	return map[topic][]entry{
		aboutStale: {
			{"after", t.stale.String()}, {"label", quote(t.label)},
			list("remove-labels", t.staleRemoves), {"message", quoteMessage(t.staleMessage)},
		},
		aboutClose: {
			{"after", t.close.String()}, {"reason", reason}, {"delete-branch", strconv.FormatBool(t.deleteBranch)},
			list("add-labels", t.closeAdds), {"message", quoteMessage(t.closeMessage)},
		},
		aboutRevive: {
			{"by", string(cmp.Or(t.reviveBy, policy.ByAnyone))}, list("add-labels", t.reviveAdds),
			list("remove-labels", t.reviveRemoves), {"message", quoteMessage(t.reviveMessage)},
		},
		aboutLock: {
			{"after", cmp.Or(t.lock.after, never).String()}, {"reason", t.lock.reason},
			list("add-labels", t.lock.adds), {"message", quoteMessage(t.lock.message)},
		},
	}
}

// steps prints those keys of a rule that differ from the inherited ones. So a change at the top reaches the rest.
func (w *printer) steps(margin string, r *rule, inherited *settings, topics ...topic) {
	const longestInline = 60 // of a value that shares a line with the other keys of its step
	needsOwnLine := func(e entry) bool { return len(e.value) > longestInline || strings.Contains(e.value, "\n") }
	own, above := r.entries(), inherited.entries()
	w.warningsOn(margin, r, aboutItems)
	for _, t := range topics {
		entries := filter(own[t], func(e entry) bool { return e.value != "" && !slices.Contains(above[t], e) })
		w.warningsOn(margin, r, t)
		switch {
		case entries == nil:
		case len(entries) == 1 && entries[0].key == "after":
			fmt.Fprintf(w, "%s%s: %s\n", margin, t, entries[0].value)
		case !slices.ContainsFunc(entries, needsOwnLine):
			fmt.Fprintf(w, "%s%s: %s\n", margin, t, flow(entries))
		default:
			fmt.Fprintf(w, "%s%s:\n", margin, t)
			for _, e := range entries {
				fmt.Fprintf(w, "%s  %s: %s\n", margin, e.key, indent(e.value, margin+"  "))
			}
		}
	}
	if r.reviveBy == policy.ByAuthor && inherited.reviveBy != r.reviveBy && slices.Contains(topics, aboutRevive) {
		fmt.Fprintf(w, "%[1]sactivity: [comment]\n%[1]sactivity-by: [author]\n", margin)
	}
}

var notInName = regexp.MustCompile(`\$\{\{.*?\}\}|[^\pL\d]+`)

// nameFor names a rule after what it selects, or else after its step.
func (w *printer) nameFor(r *rule) string {
	const longest = 40
	subject := r.name
	if labels := slices.Concat(r.scope.AllLabels, r.scope.Labels); labels != nil && !r.isSpared() {
		subject = labels[0]
	} else if !r.isSpared() && quoteSelector(r.scope) == quoteSelector(policy.Selector{Kind: r.scope.Kind}) {
		subject = ""
	}
	if r.scope.Kind != "" {
		subject = plural(r.scope.Kind) + " " + subject
	}
	words := []rune(strings.Join(strings.Fields(notInName.ReplaceAllString(strings.ToLower(subject), " ")), "-"))
	base := strings.TrimSuffix(string(words[:min(len(words), longest)]), "-")
	if base == "" || base == "default" { // reports use that name for the top level
		base = cmp.Or(base, "other") + "-items"
	}
	name := base
	for n := 2; w.names[name]; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	w.names[name] = true
	return name
}

// The rest spells values as YAML, in the way that a person would.

var (
	plainWord = regexp.MustCompile(`^\pL[\pL\d_./-]*(?: [\pL\d_./-]+)*$`)
	// keyword finds the words that some reader of YAML takes for other than text.
	keyword = regexp.MustCompile(`(?i)^(?:true|false|null|yes|no|on|off|y|n)$`)
	// foldedLine finds the words that fill one line of a folded block, which YAML joins again.
	foldedLine = regexp.MustCompile(`(.{1,87}|[^ ]+)(?: |$)`)
	laterLine  = regexp.MustCompile(`\n(.)`)
)

func quote(text string) string {
	if plainWord.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text) // Go's escapes are all YAML's too
}

func quoteList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "[" + strings.Join(mapped(names, quote), ", ") + "]"
}

func quoteSelector(s policy.Selector) string {
	if len(s.AllLabels) == 1 && s.Labels == nil {
		s.Labels, s.AllLabels = s.AllLabels, nil
	}
	date := func(t time.Time) string {
		switch {
		case t.IsZero():
			return ""
		case t.Truncate(time.Duration(oneDay)).Equal(t):
			return t.Format(time.DateOnly)
		}
		return strconv.Quote(t.Format(time.RFC3339))
	}
	draft := ""
	if s.Draft != nil {
		draft = strconv.FormatBool(*s.Draft)
	}
	return flow([]entry{
		{"repos", quoteList(s.Repos)}, {"kind", string(s.Kind)},
		{"labels", quoteList(s.Labels)}, {"all-labels", quoteList(s.AllLabels)},
		{"without-labels", quoteList(s.WithoutLabels)}, {"milestones", quoteList(s.Milestones)},
		{"assignees", quoteList(s.Assignees)}, {"types", quoteList(s.Types)}, {"draft", draft},
		{"created-after", date(s.CreatedAfter)}, {"created-before", date(s.CreatedBefore)},
		{"state", string(s.State)},
	})
}

// An entry is a key with its value in YAML. One without a value is not printed.
type entry struct{ key, value string }

func flow(entries []entry) string {
	entries = filter(entries, func(e entry) bool { return e.value != "" })
	pairs := mapped(entries, func(e entry) string { return e.key + ": " + e.value })
	return "{" + strings.Join(pairs, ", ") + "}"
}

// quoteMessage returns a template that prints the text as it is. Any lines after the first are indented by two spaces.
func quoteMessage(text string) string {
	text = strings.ReplaceAll(text, "{{", `{{"{{"}}`)
	block := "|-\n" + text
	if !strings.Contains(text, "\n") {
		block = ">-" + foldedLine.ReplaceAllString(text, "\n$1")
	}
	block = indent(block, "  ")
	var readBack string
	if err := yaml.Unmarshal([]byte(block), &readBack); err != nil || readBack != text || text == "" {
		return strconv.Quote(text)
	}
	return block
}

// indent moves every line but the first, and leaves empty ones empty.
func indent(text, by string) string { return laterLine.ReplaceAllString(text, "\n"+by+"$1") }
