package policyfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// checkLabels refuses steps whose labels would derail the lifecycle.
func (f *file) checkLabels(root value) error {
	tested := testedLabels(f.policy)
	for _, rule := range allRules(f.policy) {
		if key, label, problem := labelFault(rule, f.policy.Prow, tested); problem != "" {
			return cmp.Or(f.labels[labelKey(key, label)], root).errorf("%q %s", label, problem)
		}
	}
	for _, reminder := range f.policy.Reminders {
		if key, label, problem := reminderLabelFault(f.policy, reminder); problem != "" {
			return cmp.Or(f.labels[labelKey(key, label)], root).errorf("%q %s", label, problem)
		}
	}
	return nil
}

func allRules(p *policy.Policy) []policy.Rule { return append(slices.Clone(p.Rules), p.Default) }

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

func reminderLabelFault(p *policy.Policy, r policy.Reminder) (key, label, problem string) {
	for _, label := range slices.Concat(r.AddLabels, r.RemoveLabels) {
		key := "remove-labels"
		if glob.Listed(r.AddLabels, label) {
			key = "add-labels"
		}
		switch {
		case p.Marks(label), strings.EqualFold(label, policy.FrozenLabel):
			return key, label, "is a lifecycle label, and a reminder stays outside the lifecycle"
		case glob.Listed(r.AddLabels, label) && glob.Listed(r.RemoveLabels, label):
			return key, label, "is both added and removed by one step"
		}
	}
	return "", "", ""
}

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
	for i, rule := range allRules(p) {
		subject := fmt.Sprintf("rule %q", rule.Name)
		if i < len(p.Rules) {
			warn(subject, unreachable(p, i))
		}
		warn(subject, selfExempting(p, rule))
		steps := []policy.Step{rule.Stale, rule.Rotten, rule.Close, rule.Revive}
		if p.Prow && (rule.DeleteBranch || relabelsBeyondProw(rule)) {
			warn(subject, "has add-labels, remove-labels or delete-branch, which do nothing with mode: prow")
		}
		for _, step := range steps {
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
	case ignoresAll(p, r.Match):
		return "is never given: all of its items are ignored"
	case len(p.Exempt) == 0 && staleFirst && r.After != when.Never:
		return "is never given: its items go stale first, and none is exempt"
	case p.Prow && (r.Unassign || relabels(r.Step)) && !anyCommand.MatchString(r.Message.String()):
		return "changes labels or assignees, which does nothing with mode: prow; put Prow's commands in its message"
	}
	return ""
}

// unreachable says why a rule never gets an item, or returns "".
func unreachable(p *policy.Policy, index int) string {
	match := p.Rules[index].Match
	if why := contradiction(match); why != "" {
		return "can never match: " + why
	}
	for _, earlier := range p.Rules[:index] {
		if Covers(earlier.Match, match) {
			return fmt.Sprintf("can never match: rule %q comes first and takes all of its items", earlier.Name)
		}
	}
	takesAll := func(s policy.Selector) bool { return Covers(s, match) }
	switch {
	case ignoresAll(p, match):
		return "can never match an item that ages: all of its items are ignored"
	case slices.ContainsFunc(p.Exempt, takesAll) && !locks(p.Rules[index]):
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
			if glob.Listed(s.Labels, label) && Covers(s, marked) {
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
