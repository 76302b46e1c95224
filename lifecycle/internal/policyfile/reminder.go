package policyfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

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
			return selectorKeys(&r.Match).read(v)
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
