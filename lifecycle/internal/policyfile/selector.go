package policyfile

import (
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

func selectors(into *[]lifecycle.Selector) reader {
	return each(func(v value) error {
		var s lifecycle.Selector
		err := selectorKeys(&s).read(v)
		*into = append(*into, s)
		return err
	})
}

func selectorKeys(s *lifecycle.Selector) keys {
	return keys{
		"kind":           scalar(&s.Kind, oneOf(lifecycle.Issue, lifecycle.PullRequest)),
		"repos":          list(&s.Repos, target.ParsePattern),
		"labels":         list(&s.Labels, name),
		"all-labels":     list(&s.AllLabels, name),
		"without-labels": list(&s.WithoutLabels, name),
		"authors":        list(&s.Authors, login),
		"assignees":      list(&s.Assignees, login),
		"milestones":     list(&s.Milestones, name),
		"types":          list(&s.Types, name),
		"draft":          scalar(&s.Draft, flag),
		"pinned":         scalar(&s.Pinned, flag),
		"linked-pr":      scalar(&s.LinkedPR, flag),
		"upvotes":        scalar(&s.Upvotes, func(text string) (int, error) { return count(text, "") }),
		"created-before": scalar(&s.CreatedBefore, date),
		"created-after":  scalar(&s.CreatedAfter, date),
		"waiting-on":     scalar(&s.WaitingOn, oneOf(lifecycle.TheAuthor, lifecycle.TheMaintainers)),
	}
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
