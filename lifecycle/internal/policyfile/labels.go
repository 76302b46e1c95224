package policyfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
)

// checkLabels refuses steps whose labels would derail the lifecycle.
func (f *file) checkLabels(root value) error {
	tested := testedLabels(f.policy)
	located := func(key, label, problem string) error {
		if problem == "" {
			return nil
		}
		return cmp.Or(f.labels[labelKey(key, label)], root).errorf("%q %s", label, problem)
	}
	for _, rule := range allRules(f.policy) {
		if err := located(labelFault(rule, f.policy.Prow, tested)); err != nil {
			return err
		}
	}
	for _, reminder := range f.policy.Reminders {
		if err := located(reminderLabelFault(f.policy, reminder)); err != nil {
			return err
		}
	}
	return nil
}

func allRules(p *policy.Policy) []policy.Rule { return append(slices.Clone(p.Rules), p.Default) }

// labelFault returns the first fault in a rule's labels: under which key, which label, and why.
func labelFault(rule policy.Rule, prow bool, tested func(string) bool) (key, label, problem string) {
	stale, rotten := rule.Stale.Label, rule.Rotten.Label
	stageLabels := []string{stale, rotten, policy.FrozenLabel}
	for _, own := range [][2]string{{stale, staleLabel}, {rotten, rottenLabel}} {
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
		{rule.Close, []string{stale, rotten}, false}, {rule.Revive, nil, false},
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
			case step.midCycle && tested(label):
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
		if strings.Contains(entry, "*") {
			patterns = append(patterns, entry)
		}
	}
	return func(label string) bool {
		label = strings.ToLower(label)
		if _, asked := known[label]; !asked {
			known[label] = within([]string{label}, patterns)
		}
		return known[label]
	}
}
