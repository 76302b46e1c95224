package policyfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A doubt is a line of a valid policy that does less than it seems to say. Here the word means nothing else.

// Doubts lists those of a policy and of its entries of per-repo, each once.
func Doubts(p *policy.Policy) (doubts []policy.Doubt) {
	seen := map[policy.Doubt]bool{}
	for _, variant := range Variants(p) {
		for _, d := range variant.Doubts {
			if !seen[d] {
				doubts, seen[d] = append(doubts, d), true
			}
		}
	}
	return doubts
}

// AllWarnings is the [Warnings] and the [Doubts], for someone who is looking at the policy itself.
func AllWarnings(p *policy.Policy) []string {
	warnings := Warnings(p)
	for _, d := range Doubts(p) {
		warnings = append(warnings, d.Error())
	}
	return warnings
}

// A wideIgnore takes every item, open or closed, that lacks some labels.
type wideIgnore struct {
	at value
	policy.Selector
}

func (v value) place() policy.Place { return policy.Place{File: v.file, Line: v.Line} }

func (f *file) doubt(kind policy.DoubtKind, at, other value, format string, args ...any) {
	f.policy.Doubts = append(f.policy.Doubts, policy.Doubt{
		Kind: kind, InOwnFile: at.untrusted || other.untrusted, At: at.place(), Problem: fmt.Sprintf(format, args...),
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
				f.doubt(policy.GroupAsLogin, entry, entry,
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
			if isSet && r.number <= l.earlierRules && !sameValue(own.Node, l.sets[key].Node) && f.reaches(i, i) {
				rules = append(rules, i)
			}
		}
		if rules != nil {
			f.doubt(policy.KeyOverruled, l.sets[key], f.rules[rules[0]].value,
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
			f.doubt(policy.ClosesWhatIsKept, f.rules[i].value, f.rules[kept[0]].value,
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
	return f.isHere(match) && !ignoresAll(f.policy, match) &&
		!slices.ContainsFunc(f.policy.Rules[:first], func(r policy.Rule) bool { return Covers(r.Match, match) })
}

func (f *file) isHere(s policy.Selector) bool {
	return f.repo == "" || Overlap(s, policy.Selector{Repos: []string{f.repo}})
}

func (f *file) exempts(items policy.Selector) bool {
	items.State = policy.Open
	covers := func(s policy.Selector) bool { return Covers(s, items) }
	return slices.ContainsFunc(f.policy.Exempt, covers) || ignoresAll(f.policy, items)
}

func (f *file) nameRules(rules []int) string {
	const mostNamed = 5
	var names []string
	for _, i := range rules[:min(len(rules), mostNamed)] {
		names = append(names, fmt.Sprintf("rule %q (%s)", f.policy.Rules[i].Name, f.rules[i].place()))
	}
	if len(rules) > mostNamed {
		names = append(names, fmt.Sprintf("one of %d more", len(rules)-mostNamed))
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
		f.doubt(policy.LockIgnored, ignore.at, lock,
			"this ignore, with without-labels, also keeps most closed items from the lock (%s); add state: open to it",
			lock.place())
	}
}
