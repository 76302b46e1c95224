package policyfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Warnings lists what is valid in a policy but probably not what its author meant.
func Warnings(p *policy.Policy) (warnings []string) {
	warn := func(subject, problem string) {
		if problem != "" {
			warnings = append(warnings, subject+" "+problem)
		}
	}
	for _, s := range slices.Concat(p.Exempt, p.Ignore) {
		if why := contradiction(s); why != "" {
			warn("the selector for "+s.String(), "can never match: "+why)
		}
	}
	first := firstCovering(p.Rules)
	for i, rule := range allRules(p) {
		subject := fmt.Sprintf("rule %q", rule.Name)
		if i < len(p.Rules) {
			warn(subject, unreachable(p, i, first[i]))
		}
		warn(subject, selfExempting(p, rule))
		if p.Prow && (rule.DeleteBranch || relabelsBeyondProw(rule)) {
			warn(subject, "has add-labels, remove-labels or delete-branch, which do nothing with mode: prow")
		}
		for _, step := range []policy.Step{rule.Stale, rule.Rotten, rule.Close, rule.Revive} {
			warn(subject, deadCommand(p, rule, step.Message.String()))
		}
	}
	for _, r := range p.Reminders {
		warn(fmt.Sprintf("the reminder %q", r.Name), reminderFault(p, r))
	}
	lock := p.Default.Lock
	if lock.After == 0 && (p.Default.LockReason != "" || lock.Message != nil || relabels(lock)) &&
		!slices.ContainsFunc(p.Rules, locks) {
		warn("lock", "has no after, so nothing is locked")
	}
	if p.Prow && p.HideOldNotices {
		warn("hide-old-notices", "does nothing with mode: prow")
	}
	return slices.Compact(warnings)
}

func relabels(s policy.Step) bool { return len(s.AddLabels)+len(s.RemoveLabels) > 0 }

// relabelsBeyondProw leaves out the label that Prow itself takes off for a mark.
func relabelsBeyondProw(rule policy.Rule) bool {
	const active = "lifecycle/active"
	return relabels(rule.Close) || relabels(rule.Revive) || len(rule.Stale.AddLabels)+len(rule.Rotten.AddLabels) > 0 ||
		slices.ContainsFunc(slices.Concat(rule.Stale.RemoveLabels, rule.Rotten.RemoveLabels),
			func(label string) bool { return !strings.EqualFold(label, active) })
}

var anyCommand = regexp.MustCompile(`(?m)^/\w`)

func reminderFault(p *policy.Policy, r policy.Reminder) string {
	idle := r.After
	for i := p.ReminderIndex(r.Follows); i >= 0; i = p.ReminderIndex(p.Reminders[i].Follows) {
		idle = when.Sum(idle, p.Reminders[i].After)
	}
	staleFirst := !p.AnyRule(func(rule *policy.Rule) bool { return rule.Stale.After > idle })
	switch why := contradiction(r.Match); {
	case why != "":
		return "can never match: " + why
	case r.Match.State == policy.Closed:
		return "is never given: only open items get reminders"
	case idle == when.Never && r.After != when.Never:
		return "is never given: neither is the reminder that it follows"
	case AnyCovers(p.Ignore, r.Match):
		return "is never given: all of its items are ignored"
	case len(p.Exempt) == 0 && staleFirst && r.After != when.Never:
		return "is never given: its items go stale first, and none is exempt"
	case p.Prow && (r.Unassign || relabels(r.Step)) && !anyCommand.MatchString(r.Message.String()):
		return "changes labels or assignees, which does nothing with mode: prow; put Prow's commands in its message"
	}
	return ""
}

// unreachable says why a rule never gets an item, or returns "". See [firstCovering] for first.
func unreachable(p *policy.Policy, index, first int) string {
	match := p.Rules[index].Match
	if why := contradiction(match); why != "" {
		return "can never match: " + why
	}
	switch {
	case first < index:
		return fmt.Sprintf("can never match: rule %q comes first and takes all of its items", p.Rules[first].Name)
	case AnyCovers(p.Ignore, match):
		return "can never match an item that ages: all of its items are ignored"
	case AnyCovers(p.Exempt, match) && !locks(p.Rules[index]):
		return "can never match an item that ages: all of its items are exempt"
	}
	return ""
}

// selfExempting says if a rule's own label exempts its items, or returns "".
func selfExempting(p *policy.Policy, rule policy.Rule) string {
	for _, s := range p.Exempt {
		for _, label := range []string{rule.Stale.Label, rule.Rotten.Label} {
			marked := rule.Match
			marked.AllLabels = append(slices.Clone(marked.AllLabels), label)
			if !rule.NeedsInfo && glob.Listed(s.Labels, label) && Covers(s, marked) {
				return fmt.Sprintf("marks items with %q, which exempts them, so the label comes off again", label)
			}
		}
	}
	return ""
}

var namedCommand = regexp.MustCompile(
	`(?:^|[^\w/.])(/lifecycle (?:frozen|stale|rotten)|/remove-lifecycle(?: frozen)?|/reopen|/close)\b`)

// deadCommand says if a message names a command that is turned off, or returns "".
func deadCommand(p *policy.Policy, rule policy.Rule, message string) string {
	for _, found := range namedCommand.FindAllStringSubmatch(strings.ToLower(message), -1) {
		command := item.Command(found[1])
		nobody := p.AudienceOf(command) == policy.Audience{}
		if !p.Prow && nobody || command == item.CmdFreeze && !rule.Freeze {
			return "has a message that tells people to use " + found[1] + ", which is turned off"
		}
	}
	return ""
}

// A doubt is a line of a valid policy that does less than it seems to say. Here the word means nothing else.

// AllWarnings is the [Warnings], and each doubt of the policy and of its entries of per-repo once.
// It is for someone who is looking at the policy itself.
func AllWarnings(p *policy.Policy) []string {
	warnings, seen := Warnings(p), map[policy.Doubt]bool{}
	for _, variant := range Variants(p) {
		for _, d := range variant.Doubts {
			if !seen[d] {
				warnings, seen[d] = append(warnings, d.Error()), true
			}
		}
	}
	return warnings
}

// A wideIgnore takes every item, open or closed, that lacks some labels.
type wideIgnore struct {
	at value
	policy.Selector
}

func (v value) place() string { return v.file + ":" + strconv.Itoa(v.Line) }

func (f *file) doubt(at, other value, format string, args ...any) {
	f.policy.Doubts = append(f.policy.Doubts, policy.Doubt{
		InOwnFile: at.untrusted || other.untrusted, At: at.place(), Problem: fmt.Sprintf(format, args...),
	})
}

// readIgnore reads one entry of ignore, and remembers it if it is a wide one.
func (f *file) readIgnore(v value) error {
	err := selectorInto(&f.policy.Ignore)(v)
	s := f.policy.Ignore[len(f.policy.Ignore)-1]
	bare := policy.Selector{Kind: s.Kind, Repos: s.Repos, WithoutLabels: s.WithoutLabels}
	if len(s.WithoutLabels) > 0 && Covers(s, bare) {
		f.layer.ignores = append(f.layer.ignores, wideIgnore{v, s})
	}
	return err
}

var shortKeys = map[string]string{
	"stale": "after", "rotten": "after", "close": "after", "lock": "after", "revive": "by",
}

var ruleKeyNames = slices.Collect(maps.Keys(new(file).ruleKeys(new(policy.Rule))))

// lifecycleKeys returns what a layer or a rule sets of the lifecycle, under names such as "stale.after".
func lifecycleKeys(v value) map[string]value {
	set := map[string]value{}
	for key, node := range Fields(v.Node) {
		switch name := strings.ToLower(key.Value); {
		case !slices.Contains(ruleKeyNames, name):
		case node.Kind == yaml.MappingNode:
			for inner, node := range Fields(node) {
				set[name+"."+strings.ToLower(inner.Value)] = v.child(node, name)
			}
		case shortKeys[name] != "":
			set[name+"."+shortKeys[name]] = v.child(node, name)
		default:
			set[name] = v.child(node, name)
		}
	}
	return set
}

var groupRemedies = map[string]string{
	"maintainers": "list their logins, or for authors write opened-by: maintainers",
	"author":      "list the logins that you mean",
	"anyone":      `write "*" for anyone`,
}

// doubtLogins finds a group's name in a list of logins. An entry of per-repo has its turn when it is read as a layer.
func (f *file) doubtLogins(v value) {
	if v.key == "authors" || v.key == "assignees" {
		for _, node := range append([]*yaml.Node{v.Node}, v.Content...) {
			if remedy := groupRemedies[strings.ToLower(strings.TrimSpace(node.Value))]; remedy != "" {
				entry := v.child(node, v.key)
				f.doubt(entry, entry,
					"%s holds %q, which is taken as the login of one account; %s", v.key, node.Value, remedy)
			}
		}
		return
	}
	for i, node := range v.Content {
		if v.Kind == yaml.SequenceNode {
			f.doubtLogins(v.child(node, ""))
		} else if i%2 == 1 && !strings.EqualFold(v.Content[i-1].Value, "per-repo") {
			f.doubtLogins(v.child(node, strings.ToLower(v.Content[i-1].Value)))
		}
	}
}

// noteDoubts adds those that show only once the rules have been read.
func (f *file) noteDoubts() {
	for _, l := range f.layers {
		if l.pattern != "" || l.root.untrusted {
			f.doubtKeys(l)
			f.doubtRules(l)
		}
		for _, ignore := range l.ignores {
			f.doubtLock(ignore)
		}
	}
}

// doubtKeys finds each key of a layer that an earlier layer's rule overrules. It passes over the
// rules of the layer itself and of later ones, whose authors could see the key.
func (f *file) doubtKeys(l *layer) {
	for _, key := range slices.Sorted(maps.Keys(l.sets)) {
		var rules []int
		for i, r := range f.rules {
			own, isSet := r.sets[key]
			overrules := isSet && r.number <= l.earlierRules && !sameValue(own.Node, l.sets[key].Node)
			if overrules && len(rules) <= mostNamed && f.reaches(i, i) {
				rules = append(rules, i)
			}
		}
		if rules != nil {
			f.doubt(l.sets[key], f.rules[rules[0]].value,
				"%s has no effect on the items of %s, which sets it too; to change those, give %s a rule for them",
				strings.TrimSuffix(key, ".after"), f.nameRules(rules), l.name)
		}
	}
}

func sameValue(a, b *yaml.Node) bool {
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// doubtRules finds each rule of a layer that closes items which a rule behind it keeps open.
func (f *file) doubtRules(l *layer) {
	for i, rule := range f.policy.Rules {
		if r := f.rules[i]; r.layer != l.name || r.number <= l.earlierRules || !closes(rule) || !f.reaches(i, i) {
			continue
		}
		var kept []int
		for j := i + 1; j < len(f.rules); j++ {
			behind := f.policy.Rules[j]
			if closes(behind) || !saysNever(f.rules[j].sets) || !Overlap(rule.Match, behind.Match) {
				continue
			}
			isException := f.rules[j].number > l.earlierRules && Covers(behind.Match, rule.Match)
			if !isException && behind.Match.State != policy.Closed && f.reaches(j, i) && !f.exempts(behind.Match) {
				kept = append(kept, j)
			}
		}
		if kept != nil && !f.exempts(rule.Match) {
			f.doubt(f.rules[i].value, f.rules[kept[0]].value,
				"rule %q goes first, and closes items that %s keeps open with never; leave those out of its match",
				rule.Name, f.nameRules(kept))
		}
	}
}

// closes reports whether a rule takes its items to a close, if nobody acts.
func closes(r policy.Rule) bool {
	starts := r.Stale.After != when.Never || r.NeedsOwnLabel()
	return starts && (r.SkipRotten || r.Rotten.After != when.Never) && r.Close.After != when.Never &&
		r.Match.State != policy.Closed
}

func saysNever(set map[string]value) bool {
	return slices.ContainsFunc([]string{"stale.after", "rotten.after", "close.after"}, func(key string) bool {
		v, isSet := set[key]
		return isSet && strings.EqualFold(strings.TrimSpace(v.Value), when.Never.String())
	})
}

// reaches reports whether any item of a rule, in the repository at hand, may get past that many of the first rules.
func (f *file) reaches(rule, first int) bool {
	match := f.policy.Rules[rule].Match
	return f.isHere(match) && !AnyCovers(f.policy.Ignore, match) &&
		!slices.ContainsFunc(f.policy.Rules[:first], func(r policy.Rule) bool { return Covers(r.Match, match) })
}

func (f *file) isHere(s policy.Selector) bool {
	return f.repo == "" || Possible(s) && (s.Repos == nil || shareEntry(s.Repos, []string{f.repo}, true))
}

func (f *file) exempts(items policy.Selector) bool {
	items.State = policy.Open
	return AnyCovers(f.policy.Exempt, items) || AnyCovers(f.policy.Ignore, items)
}

// mostNamed is how many rules a doubt names.
const mostNamed = 5

func (f *file) nameRules(rules []int) string {
	var names []string
	for _, i := range rules[:min(len(rules), mostNamed)] {
		names = append(names, fmt.Sprintf("rule %q (%s)", f.policy.Rules[i].Name, f.rules[i].place()))
	}
	if len(rules) > mostNamed {
		names = append(names, "another")
	}
	return strings.Join(names, " or ")
}

// doubtLock finds a lock from which the ignore keeps most closed items.
func (f *file) doubtLock(ignore wideIgnore) {
	const key = "lock.after"
	var lock value
	for _, l := range f.layers {
		if v, isSet := l.sets[key]; isSet && locks(f.policy.Default) {
			lock = v
		}
	}
	for i := 0; i < len(f.rules) && lock.Node == nil; i++ {
		if rule := f.policy.Rules[i]; locks(rule) && Overlap(rule.Match, ignore.Selector) {
			lock = f.rules[i].sets[key]
		}
	}
	if lock.Node != nil && f.isHere(ignore.Selector) {
		f.doubt(ignore.at, lock,
			"this ignore, with without-labels, also keeps most closed items from the lock (%s); add state: open to it",
			lock.place())
	}
}
