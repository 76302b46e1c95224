package policyfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The limits of a policy.
const (
	mostRules     = 1000
	mostReminders = 100
	mostPerRepo   = 1000
	LongestLabel  = 50  // GitHub's limit
	MostLabels    = 100 // GitHub's limit for one item
)

// An unreadRule waits until all that it inherits has been read.
type unreadRule struct {
	value
	layer  string
	number int              // among all rules, in the order in which their layers apply
	sets   map[string]value // see [lifecycleKeys]
}

// finish reads the rules, and checks what shows only in the whole policy. Other faults are put down to root.
func (f *file) finish(root value) (*policy.Policy, error) {
	layers := map[string]string{f.policy.Default.Name: ""} // the layer that has taken each name
	asking := f.policy.NeedsInfo.Rules(f.policy.Default)
	for _, rule := range asking {
		layers[rule.Name] = needsInfoKey
	}
	var rule policy.Rule
	known := f.ruleKeys(&rule).and(keys{
		"name": scalar(&rule.Name, name), "match": notLabels(selectorKeys(&rule.Match).read),
	})
	f.policy.Rules = slices.Grow(f.policy.Rules, len(f.rules))
	for _, v := range f.rules {
		rule = f.policy.Default
		rule.Name = fmt.Sprintf("rule-%d", v.number)
		if err := known.read(v.value); err != nil {
			return nil, err
		}
		if layer, taken := layers[rule.Name]; taken && layer != "" && layer != v.layer {
			rule.Name += " (" + v.layer + ")"
		}
		if _, taken := layers[rule.Name]; taken {
			return nil, v.errorf("the name %q is taken; reports could not tell the rules apart", rule.Name)
		}
		layers[rule.Name] = v.layer
		f.policy.Rules = append(f.policy.Rules, rule)
	}
	if err := cmp.Or(f.linkFollowers(), f.checkNeedsInfo()); err != nil {
		return nil, err
	}
	if f.policy.Prow && slices.ContainsFunc(allRules(f.policy), locks) {
		return nil, f.lockAt.errorf("Prow has no command to lock, so this does not go with mode: prow")
	}
	f.noteDoubts() // while the rules of the policy are still those of the file, one for one
	f.policy.Rules = slices.Insert(f.policy.Rules, 0, asking...)
	if err := f.checkLabels(root); err != nil {
		return nil, err
	}
	return f.policy, nil
}

// ruleKeys are the keys that a rule shares with the top of the file.
func (f *file) ruleKeys(rule *policy.Rule) keys {
	closeReason := word(map[string]bool{"not-planned": false, "completed": true})
	wait := func(step *policy.Step) reader { return scalar(&step.After, when.ParseWait) }
	return keys{
		"stale": shortFor("after", f.stepKeys(&rule.Stale).and(keys{
			"after": wait(&rule.Stale),
			"label": f.rememberLines(scalar(&rule.Stale.Label, label)),
		})),
		"rotten": shortFor("after", f.stepKeys(&rule.Rotten).and(keys{
			"after": func(v value) error {
				if rule.SkipRotten = strings.EqualFold(v.Value, "skip"); rule.SkipRotten {
					return nil
				}
				return wait(&rule.Rotten)(v)
			},
			"label": f.rememberLines(scalar(&rule.Rotten.Label, label)),
		})),
		"close": shortFor("after", f.stepKeys(&rule.Close).and(keys{
			"after":         wait(&rule.Close),
			"reason":        scalar(&rule.CloseCompleted, closeReason),
			"delete-branch": operatorOnly(scalar(&rule.DeleteBranch, boolean)),
		})),
		"revive": shortFor("by", f.stepKeys(&rule.Revive).and(keys{
			"by": scalar(&rule.ReviveBy, oneOf(policy.ByAnyone, policy.ByAuthor, policy.ByCommand)),
		})),
		"lock": shortFor("after", keys{
			"after": func(v value) error {
				f.lockAt = v
				err := wait(&rule.Lock)(v)
				if err == nil && rule.Lock.After < when.Wait(when.Day) {
					return v.errorf("a lock comes at least 1d after the close, so that people can still answer")
				}
				return err
			},
			"reason":     scalar(&rule.LockReason, oneOf("resolved", "off-topic", "too-heated", "spam")),
			"message":    messageInto(&rule.Lock.Message),
			"add-labels": f.rememberLines(list(&rule.Lock.AddLabels, label)),
		}),
		"freeze":   scalar(&rule.Freeze, boolean),
		"activity": list(&rule.Activity, oneOf(item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage)),
		"activity-by": list(&rule.ActivityBy,
			oneOf(policy.Anyone, policy.Author, policy.Maintainers, policy.Assignees)),
	}
}

// shortFor lets a step be written as the value of one of its keys.
func shortFor(key string, known keys) reader {
	return func(v value) error {
		if v.Kind == yaml.MappingNode {
			return known.read(v)
		}
		return known[key](v)
	}
}

func (f *file) stepKeys(step *policy.Step) keys {
	return keys{
		"message":       messageInto(&step.Message),
		"add-labels":    f.rememberLines(list(&step.AddLabels, label)),
		"remove-labels": f.rememberLines(list(&step.RemoveLabels, label)),
	}
}

func locks(r policy.Rule) bool { return r.Lock.After != 0 && r.Lock.After != when.Never }

// rememberLines remembers where labels are named, for faults that show only in the whole policy.
func (f *file) rememberLines(read reader) reader {
	return func(v value) error {
		if len(v.Content) > MostLabels {
			return v.errorf("an item holds at most %d labels", MostLabels)
		}
		for _, node := range append([]*yaml.Node{v.Node}, v.Content...) {
			if v.untrusted && strings.ContainsAny(strings.TrimSpace(node.Value), "\r\n") {
				// A notice may name the label, and its second line could be a command.
				return v.errorf("a label cannot hold a line break")
			}
			f.labels[labelKey(v.key, node.Value)] = v.child(node, v.key)
		}
		return read(v)
	}
}

func labelKey(key, label string) string {
	return key + " " + strings.ToLower(glob.Normal(strings.TrimSpace(label)))
}

// reminderName fits in a marker as one word.
var reminderName = regexp.MustCompile(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)

func (f *file) readReminder(v value) error {
	var r policy.Reminder
	link := follower{index: len(f.policy.Reminders)}
	err := f.stepKeys(&r.Step).and(keys{
		"name": scalar(&r.Name, func(text string) (string, error) {
			if !reminderName.MatchString(text) || len(text) > LongestLabel {
				return "", fmt.Errorf("%s is not a reminder's name; "+
					"use up to %d letters and digits, joined by . - or _", quote(text), LongestLabel)
			}
			return text, nil
		}),
		"match": func(v value) error {
			link.ownMatch = true
			return notLabels(selectorKeys(&r.Match).read)(v)
		},
		"follows": func(v value) error {
			link.value = v
			return scalar(&r.Follows, name)(v)
		},
		"after":    scalar(&r.After, when.ParseWait),
		"repeat":   scalar(&r.Repeat, repeat),
		"unassign": unassign(&r),
	}).read(v)
	switch {
	case err != nil:
		return err
	case r.Name == "":
		return v.errorf("a reminder needs a name, by which the reaper knows that it has been given")
	case r.After == 0:
		return v.errorf("the reminder %s needs after, such as after: 30d", r.Name)
	case r.Message == nil:
		return v.errorf("the reminder %s needs a message", r.Name)
	case f.policy.ReminderIndex(r.Name) >= 0:
		return v.errorf("the name %q is taken by another reminder", r.Name)
	case len(f.policy.Reminders) == mostReminders:
		return v.errorf("a policy holds at most %d reminders", mostReminders)
	}
	if r.Follows != "" {
		f.followers = append(f.followers, link)
	}
	f.policy.Reminders = append(f.policy.Reminders, r)
	return nil
}

func repeat(text string) (when.Wait, error) {
	if strings.EqualFold(strings.TrimSpace(text), "each-silence") {
		return 0, nil
	}
	wait, err := when.ParseWait(text)
	if err != nil || wait < when.Wait(when.Day) {
		return 0, fmt.Errorf("%s will not do; write each-silence, never, or a day or more, such as 7d", quote(text))
	}
	return wait, nil
}

func unassign(r *policy.Reminder) reader {
	return func(v value) error {
		if v.Kind != yaml.SequenceNode {
			if scalar(&r.Unassign, boolean)(v) != nil {
				return v.errorf("expected true, false or a list of logins, such as [ana], but found %s", v.describe())
			}
			return nil
		}
		r.Unassign = len(v.Content) > 0
		return list(&r.UnassignOnly, login)(v)
	}
}

// A follower is a reminder that follows another, which may stand after it or in another layer.
type follower struct {
	value    // of its key follows
	index    int
	ownMatch bool
}

// linkFollowers checks each follows, and gives a follower with no match that of the reminder it follows.
func (f *file) linkFollowers() error {
	reminders := slices.Clone(f.policy.Reminders) // other layers share the list
	inherits := map[int]bool{}
	for _, link := range f.followers {
		inherits[link.index] = !link.ownMatch
	}
	for _, link := range f.followers {
		if followed := reminders[link.index].Follows; f.policy.ReminderIndex(followed) < 0 {
			return link.errorf("no reminder is named %s", quote(followed))
		}
		source := link.index
		for i, steps := link.index, 0; i >= 0; i, steps = f.policy.ReminderIndex(reminders[i].Follows), steps+1 {
			if steps > len(reminders) {
				return link.errorf("these reminders follow one another in a circle, so none would ever be given")
			}
			if inherits[source] {
				source = i
			}
		}
		reminders[link.index].Match = reminders[source].Match
	}
	f.policy.Reminders = reminders
	return nil
}

// checkLabels refuses steps whose labels would derail the lifecycle.
func (f *file) checkLabels(root value) error {
	refuse := func(key, label, problem string) error {
		return cmp.Or(f.labels[labelKey(key, label)], root).errorf("%q %s", label, problem)
	}
	tested := testedLabels(f.policy)
	for _, rule := range allRules(f.policy) {
		if key, label, problem := labelFault(rule, f.policy.Prow, tested); problem != "" {
			return refuse(key, label, problem)
		}
	}
	for _, r := range f.policy.Reminders {
		for _, label := range slices.Concat(r.AddLabels, r.RemoveLabels) {
			key := "remove-labels"
			if glob.Listed(r.AddLabels, label) {
				key = "add-labels"
			}
			switch {
			case f.policy.Marks(label), strings.EqualFold(label, policy.FrozenLabel):
				return refuse(key, label, "is a lifecycle label, and a reminder stays outside the lifecycle")
			case glob.Listed(r.AddLabels, label) && glob.Listed(r.RemoveLabels, label):
				return refuse(key, label, "is both added and removed by one step")
			}
		}
	}
	return nil
}

func allRules(p *policy.Policy) []policy.Rule {
	return slices.Concat(p.Rules, []policy.Rule{p.Default})
}

// labelFault returns the first fault in a rule's labels: under which key, which label, and why.
func labelFault(rule policy.Rule, prow bool, tested func(string) bool) (key, label, problem string) {
	stale, rotten := rule.Stale.Label, rule.Rotten.Label
	stageLabels := []string{stale, rotten, policy.FrozenLabel}
	for _, own := range [][2]string{{stale, StaleLabel}, {rotten, RottenLabel}} {
		switch label := own[0]; {
		case strings.EqualFold(stale, rotten), strings.EqualFold(label, policy.FrozenLabel):
			return "label", label, "stands for two stages; give each its own label"
		case prow && !strings.EqualFold(label, own[1]):
			return "label", label, "is not a label that Prow sets; with mode: prow, leave label out"
		}
	}
	for _, step := range []struct {
		policy.Step
		kept     []string
		midCycle bool
	}{
		{rule.Stale, []string{stale}, true}, {rule.Rotten, []string{rotten}, true},
		{rule.Close, []string{stale, rotten}, false}, {rule.Revive, nil, false}, {rule.Lock, nil, false},
	} {
		const changesRule = "is tested by a selector, so the item would change rules in mid-cycle; use another label"
		for _, label := range step.AddLabels {
			switch {
			case !strings.EqualFold(label, step.Label) && glob.Listed(stageLabels, label):
				return "add-labels", label, "is a lifecycle label, which only its own step adds"
			case glob.Listed(step.RemoveLabels, label):
				return "add-labels", label, "is both added and removed by one step"
			case step.midCycle && tested(label):
				return "add-labels", label, changesRule
			}
		}
		for _, label := range step.RemoveLabels {
			switch {
			case glob.Listed(step.kept, label):
				return "remove-labels", label, "is the lifecycle label, which must stay on after this step"
			case step.midCycle && tested(label) && !rule.NeedsInfo: // its rule comes before all others
				return "remove-labels", label, changesRule
			}
		}
	}
	return "", "", ""
}

// testedLabels returns a test of whether any selector but a reminder's looks at a label.
func testedLabels(p *policy.Policy) func(string) bool {
	known := map[string]bool{}
	var patterns []string
	withoutReminders := &policy.Policy{Exempt: p.Exempt, Ignore: p.Ignore, Rules: p.Rules}
	for _, entry := range spelling.SelectedLabels(withoutReminders) {
		known[strings.ToLower(entry)] = true
		if glob.IsPattern(entry) {
			patterns = append(patterns, entry)
		}
	}
	return func(label string) bool {
		label = strings.ToLower(label)
		if _, asked := known[label]; !asked {
			known[label] = glob.MatchAny(patterns, label)
		}
		return known[label]
	}
}
