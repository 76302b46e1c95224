package policyfile

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// To read every rule again under every entry of per-repo would cost their product. So an entry is
// checked in outline: with only those rules of the top with which it can have a fault or a doubt.

// An outliner knows which rules of the top bear on a layer.
type outliner struct {
	top   *file         // unfinished
	rules []policy.Rule // the top's, once read

	written, tested glob.Index       // the rules, by their [mentions]
	setting         map[string][]int // the rules that can match, by each key that they set, and by keepsOpen
}

const keepsOpen = "never"

// outlines returns the outline of each entry's policy. A fault in an entry shows now, and not in a sweep.
func outlines(top *file, finished *policy.Policy) (all []*policy.Policy, err error) {
	o := outliner{top: top, rules: finished.Rules[len(finished.Rules)-len(top.rules):], setting: map[string][]int{}}
	for i, first := range firstCovering(o.rules) {
		var m mentions
		m.add(top.rules[i].Node, "")
		o.written.Add(i, m.written...)
		o.tested.Add(i, m.tested...)
		if first < i {
			continue
		}
		for key := range top.rules[i].sets {
			o.setting[key] = append(o.setting[key], i)
		}
		if saysNever(top.rules[i].sets) {
			o.setting[keepsOpen] = append(o.setting[keepsOpen], i)
		}
	}
	for _, entry := range top.perRepo {
		layers := top.layersOf(entry.pattern)
		outline, err := o.outline(entry.pattern, layers...)
		if len(layers) > 1 {
			_, err = o.outline("", entry) // A sweep reports a fault that takes two entries, for each repository.
		}
		if err != nil {
			return nil, err
		}
		if outline != nil {
			all = append(all, outline)
		}
	}
	return all, nil
}

func (o *outliner) outline(repo string, layers ...layer) (*policy.Policy, error) {
	var m mentions
	var rules []int
	for _, l := range layers {
		m.add(l.root.Node, "")
		for key, v := range lifecycleKeys(l.root) {
			rules = append(rules, o.firstSetting(key, v.Node, repo)...)
		}
		for key := range Fields(l.root.Node) {
			switch strings.ToLower(key.Value) {
			case "rules":
				rules = append(rules, o.firstSetting(keepsOpen, nil, repo)...)
			case "ignore":
				rules = append(rules, o.firstSetting("lock.after", nil, repo)...)
			}
		}
	}
	// Each fault between a rule and a layer is over a name that both mention.
	rules = slices.Concat(rules, o.written.Find(slices.Concat(m.written, m.tested)...), o.tested.Find(m.written...))
	slices.Sort(rules)
	f := *o.top
	f.rules = nil
	for _, i := range slices.Compact(rules) {
		f.rules = append(f.rules, o.top.rules[i])
	}
	return f.with(repo, layers...)
}

// firstSetting returns the first rules for the repository that set the key, to another value if one is given.
// They are a few more than a doubt names.
func (o *outliner) firstSetting(key string, other *yaml.Node, repo string) (rules []int) {
	for _, i := range o.setting[key] {
		repos := o.rules[i].Match.Repos
		if (repos == nil || shareEntry(repos, []string{repo}, true)) &&
			(other == nil || !sameValue(o.top.rules[i].sets[key].Node, other)) {
			if rules = append(rules, i); len(rules) == 2*mostNamed {
				break
			}
		}
	}
	return rules
}

// mentions are the labels that a rule or a layer writes, with the names of its rules, and the labels that it tests.
type mentions struct{ written, tested []string }

func (m *mentions) add(node *yaml.Node, key string) {
	if text, err := name(node.Value); err == nil {
		switch key {
		case "name", "label", "add-labels", "remove-labels", needsInfoKey:
			m.written = append(m.written, text)
		case "labels", "all-labels", "without-labels":
			m.tested = append(m.tested, text)
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			m.add(child, key)
		} else if i%2 == 1 {
			m.add(child, strings.ToLower(node.Content[i-1].Value))
		}
	}
}

// Variants returns the policy and, for each entry of per-repo, the outline of its repositories' policy.
// An outline lacks the rules that the entry has no bearing on, so it cannot decide for an item.
func Variants(p *policy.Policy) []*policy.Policy { return append([]*policy.Policy{p}, p.Outlines...) }
