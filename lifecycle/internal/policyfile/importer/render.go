package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A printer writes a policy, with each note above the key that it is about.
type printer struct {
	strings.Builder
	notes *notebook
	names map[string]bool // of the rules so far
}

func render(from original, l layout, notes *notebook) []byte {
	body := printer{notes: notes, names: map[string]bool{}}
	if l.base.spares() && len(l.rules) > 0 {
		body.WriteString("# Only what a rule below matches is marked or closed.\n")
	}
	body.steps("", &l.base, builtinKeys)
	body.settings(from, l)
	body.selectors("exempt", "These never age, and lose a stale label.", l.exempt)
	body.selectors("ignore", "These are left alone, even when they have a stale label.", l.ignore)
	if len(l.rules) > 0 {
		body.WriteString("\n# The first rule that matches applies, and takes what it leaves out from above.\nrules:\n")
	}
	for i := range l.rules {
		body.rule(&l.rules[i], l.base.keys())
	}

	head := printer{notes: notes}
	fmt.Fprintf(&head, "# Imported from %s (%s).\n", oneLine(notes.file), from.tool)
	head.WriteString("# `reaper check` says this policy in words, and `reaper plan` shows what it would do.\n")
	head.WriteString("# Marking and closing always post a notice: the built-in one, unless there is a message below.\n")
	head.comments("", func(place) bool { return true })
	return []byte(head.String() + "\n" + body.String())
}

func (p *printer) comments(margin string, fits func(place) bool) {
	for _, text := range p.notes.take(fits) {
		p.WriteString(margin + "# " + text + "\n")
	}
}

func (p *printer) notesOn(margin string, r *rule, t topic) {
	p.comments(margin, func(at place) bool {
		return at.topic == t && at.step != 0 && (at.step == r.at.step || at.step == r.closer) &&
			(at.kind == "" || r.match.Kind == "" || at.kind == r.match.Kind)
	})
}

func (p *printer) settings(from original, l layout) {
	if l.usesRottenLabel() {
		fmt.Fprintf(p, "\nrotten: {after: skip, label: lifecycle/unused}  # no such stage; %s has another use\n", rottenLabel)
	} else {
		p.WriteString("\nrotten: skip  # from stale straight to close\n")
	}
	fmt.Fprintf(p, "commands: {save: [], advance: []}  # off, as %s has none\n", from.tool)
	if from.onlyCommenting {
		p.WriteString("activity: [comment]\n")
	}
	if from.authorReopens {
		p.WriteString("reopen-on-comment: [author]\n")
	}
	switch {
	case from.dryRun:
		p.WriteString("limit: 0  # the original was a dry run; remove this line to let the reaper write\n")
	case from.limit > 0:
		fmt.Fprintf(p, "limit: %d  # items changed in one run; %s ran every hour\n", from.limit, from.tool)
	}
}

func (p *printer) selectors(key, comment string, selectors []lifecycle.Selector) {
	if len(selectors) > 0 {
		fmt.Fprintf(p, "\n# %s\n%s:\n", comment, key)
	}
	for _, s := range selectors {
		p.WriteString("  - " + quoteSelector(s) + "\n")
	}
}

func (p *printer) rule(r *rule, inherited keys) {
	const margin = "    "
	p.WriteString("  - name: " + quote(p.nameFor(r)) + "\n")
	p.notesOn(margin, r, aboutItems)
	p.WriteString(margin + "match: " + quoteSelector(r.match) + "\n")
	p.steps(margin, r, inherited)
}

// longestInline is the longest value that shares a line with the other keys of its step.
const longestInline = 60

// steps prints the keys of a rule that differ from those it inherits.
func (p *printer) steps(margin string, r *rule, inherited keys) {
	own := r.keys().over(inherited)
	p.notesOn(margin, r, aboutItems)
	for _, t := range []topic{aboutStale, aboutClose, aboutRevive} {
		var entries []entry
		for _, name := range keyOrder {
			if value := own[key{t, name}]; value != "" {
				entries = append(entries, entry{name, value})
			}
		}
		p.notesOn(margin, r, t)
		switch {
		case entries == nil:
		case len(entries) == 1 && entries[0].key == "after":
			fmt.Fprintf(p, "%s%s: %s\n", margin, t, entries[0].value)
		case !slices.ContainsFunc(entries, func(e entry) bool { return len(e.value) > longestInline || strings.Contains(e.value, "\n") }):
			fmt.Fprintf(p, "%s%s: %s\n", margin, t, flow(entries))
		default:
			fmt.Fprintf(p, "%s%s:\n", margin, t)
			for _, e := range entries {
				fmt.Fprintf(p, "%s  %s: %s\n", margin, e.key, indent(e.value, margin+"  "))
			}
		}
	}
}

var notInName = regexp.MustCompile(`\$\{\{.*?\}\}|[^\pL\d]+`)

// nameFor names a rule after what it selects, or else after its step.
func (p *printer) nameFor(r *rule) string {
	const longest = 40
	subject := r.name
	if labels := slices.Concat(r.match.AllLabels, r.match.Labels); labels != nil && !r.spares() {
		subject = labels[0]
	} else if !r.spares() && quoteSelector(r.match) == quoteSelector(lifecycle.Selector{Kind: r.match.Kind}) {
		subject = ""
	}
	if r.match.Kind != "" {
		subject = plural(r.match.Kind) + " " + subject
	}
	words := []rune(strings.Join(strings.Fields(notInName.ReplaceAllString(strings.ToLower(subject), " ")), "-"))
	base := strings.TrimSuffix(string(words[:min(len(words), longest)]), "-")
	if base == "" || base == "default" { // reports use that name for the top level
		base = cmp.Or(base, "other") + "-items"
	}
	name := base
	for n := 2; p.names[name]; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	p.names[name] = true
	return name
}
