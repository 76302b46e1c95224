package policyfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// Warnings lists what is valid in a policy but probably not what its author meant.
func Warnings(p *policy.Policy) []string {
	var warnings []string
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
		if p.Prow && needsDirectWrites(rule) {
			warn(subject, "has add-labels, remove-labels or delete-branch, which do nothing with mode: prow")
		}
		for _, step := range []policy.Step{rule.Stale, rule.Rotten, rule.Close, rule.Revive} {
			warn(subject, deadCommand(p, rule, step.Message.String()))
		}
	}
	for _, r := range p.Reminders {
		warn(fmt.Sprintf("the reminder %q", r.Name), reminderFault(p, r))
	}
	if lock := p.Default; lock.Lock.After == 0 && (lock.LockReason != "" || lock.Lock.Message != nil) &&
		!slices.ContainsFunc(p.Rules, locks) {
		warn("lock", "has no after, so nothing is locked")
	}
	if p.Prow && p.HideOldNotices {
		warn("hide-old-notices", "does nothing with mode: prow")
	}
	return slices.Compact(warnings)
}

var anyCommand = regexp.MustCompile(`(?m)^/\w`)

func reminderFault(p *policy.Policy, r policy.Reminder) string {
	staleFirst := !slices.ContainsFunc(allRules(p), func(rule policy.Rule) bool {
		return rule.Stale.After > r.After
	})
	changes := r.Unassign || len(r.AddLabels)+len(r.RemoveLabels) > 0
	switch why := contradiction(r.Match); {
	case why != "":
		return "can never match: " + why
	case ignoresAll(p, r.Match):
		return "is never given: all of its items are ignored"
	case len(p.Exempt) == 0 && staleFirst && r.After != when.Never:
		return "is never given: its items go stale first, and none is exempt"
	case p.Prow && changes && !anyCommand.MatchString(r.Message.String()):
		return "changes labels or assignees, which does nothing with mode: prow; put Prow's commands in its message"
	}
	return ""
}

func unreachable(p *policy.Policy, index int) string {
	match := p.Rules[index].Match
	if why := contradiction(match); why != "" {
		return "can never match: " + why
	}
	for _, earlier := range p.Rules[:index] {
		if covers(earlier.Match, match) {
			return fmt.Sprintf("can never match: rule %q comes first and takes all of its items", earlier.Name)
		}
	}
	takesAll := func(s policy.Selector) bool { return covers(s, match) }
	switch {
	case ignoresAll(p, match):
		return "can never match an item that ages: all of its items are ignored"
	case slices.ContainsFunc(p.Exempt, takesAll) && !locks(p.Rules[index]):
		return "can never match an item that ages: all of its items are exempt"
	}
	return ""
}

func selfExempting(p *policy.Policy, rule policy.Rule) string {
	for _, s := range p.Exempt {
		for _, label := range []string{rule.Stale.Label, rule.Rotten.Label} {
			if glob.Listed(s.Labels, label) && covers(s, withLabel(rule.Match, label)) {
				return fmt.Sprintf("marks items with %q, which exempts them, so the label comes off again", label)
			}
		}
	}
	return ""
}

func withLabel(s policy.Selector, label string) policy.Selector {
	s.AllLabels = append(slices.Clone(s.AllLabels), label)
	return s
}

func needsDirectWrites(r policy.Rule) bool {
	return r.DeleteBranch || slices.ContainsFunc([]policy.Step{r.Stale, r.Rotten, r.Close, r.Revive},
		func(s policy.Step) bool { return len(s.AddLabels)+len(s.RemoveLabels) > 0 })
}

var namedCommand = regexp.MustCompile(
	`(?:^|[^\w/.])(/lifecycle (?:frozen|stale|rotten)|/remove-lifecycle(?: frozen)?|/reopen|/close)\b`)

func deadCommand(p *policy.Policy, rule policy.Rule, message string) string {
	for _, found := range namedCommand.FindAllStringSubmatch(strings.ToLower(message), -1) {
		command, who := found[1], p.Advance
		if slices.Contains([]string{"/lifecycle frozen", "/remove-lifecycle", "/reopen"}, command) {
			who = p.Save
		}
		if !p.Prow && who == (policy.Audience{}) || command == "/lifecycle frozen" && !rule.Freeze {
			return "has a message that tells people to use " + command + ", which is turned off"
		}
	}
	return ""
}
