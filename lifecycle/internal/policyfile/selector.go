package policyfile

import (
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

var selectorTable = policy.SelectorKeys()

func selectors(into *[]policy.Selector) reader {
	return each(func(v value) error {
		var s policy.Selector
		err := selectorKeys(&s).read(v)
		*into = append(*into, s)
		return err
	})
}

// entryParsers are for the lists that do not hold plain names.
var entryParsers = map[string]func(string) (string, error){
	"repos": target.ParsePattern, "authors": login, "assignees": login,
}

func selectorKeys(s *policy.Selector) keys {
	known := keys{}
	for _, key := range selectorTable {
		switch field := key.Field(s).(type) {
		case *[]string:
			known[key.Name] = list(field, name)
			if parse := entryParsers[key.Name]; parse != nil {
				known[key.Name] = list(field, parse)
			}
		case **bool:
			known[key.Name] = scalar(field, flag)
		case *int:
			known[key.Name] = scalar(field, func(text string) (int, error) { return count(text, "") })
		case *time.Time:
			known[key.Name] = scalar(field, date)
		case *item.Kind:
			known[key.Name] = scalar(field, oneOf(item.Issue, item.PullRequest))
		case *policy.Party:
			known[key.Name] = scalar(field, oneOf(policy.TheAuthor, policy.TheMaintainers))
		}
	}
	return known
}

func flag(text string) (*bool, error) {
	set, err := boolean(text)
	return &set, err
}

// date reads a day, which starts at midnight UTC, or an exact time.
func date(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date; write it as YYYY-MM-DD", quote(text))
}
