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

const mostReminders = 100

// reminderName fits in a marker as one word.
var reminderName = regexp.MustCompile(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)

func (f *file) reminderKeys(r *policy.Reminder) keys {
	known := f.stepKeys(&r.Step)
	known["name"] = scalar(&r.Name, func(text string) (string, error) {
		if !reminderName.MatchString(text) || len(text) > longestLabel {
			return "", fmt.Errorf(`%s is not a reminder's name; use up to %d letters and digits, joined by . - or _`,
				quote(text), longestLabel)
		}
		return text, nil
	})
	known["match"] = selectorKeys(&r.Match).read
	known["after"] = scalar(&r.After, when.ParseWait)
	known["unassign"] = scalar(&r.Unassign, boolean)
	return known
}

func (f *file) readReminder(v value) error {
	var r policy.Reminder
	err := f.reminderKeys(&r).read(v)
	sameName := func(other policy.Reminder) bool { return strings.EqualFold(other.Name, r.Name) }
	switch {
	case err != nil:
		return err
	case r.Name == "":
		return v.errorf("a reminder needs a name, by which the reaper knows that it has been given")
	case r.After == 0:
		return v.errorf("the reminder %s needs after, such as after: 30d", r.Name)
	case r.Message == nil:
		return v.errorf("the reminder %s needs a message", r.Name)
	case slices.ContainsFunc(f.policy.Reminders, sameName):
		return v.errorf("the name %q is taken by another reminder", r.Name)
	case len(f.policy.Reminders) == mostReminders:
		return v.errorf("a policy holds at most %d reminders", mostReminders)
	}
	f.policy.Reminders = append(f.policy.Reminders, r)
	return nil
}

// reminderLabelFault is labelFault for a reminder.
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
