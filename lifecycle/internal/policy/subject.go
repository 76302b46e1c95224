package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// A Subject is an item as selectors see it at one point of its history.
type Subject struct {
	item.Item
	OwnMarks []string  // the stale and rotten labels that the reaper was the last to put on
	WaitsOn  Party     // by the last word between the two sides
	LastWord time.Time // when that was said
	Approved bool      // by a maintainer since the last push, and none has asked for changes since
}

// NewSubject returns the item before any of its events is taken into account.
func NewSubject(it item.Item) Subject {
	return Subject{Item: it, WaitsOn: TheMaintainers, LastWord: it.CreatedAt}
}

// After returns the subject as a step's own labels leave it.
func (s Subject) After(step *Step) *Subject {
	for _, label := range step.AddLabels {
		item.Change(&s.Item, item.Labeled, label)
	}
	for _, label := range step.RemoveLabels {
		item.Change(&s.Item, item.Unlabeled, label)
	}
	return &s
}

// A Party is one side of the conversation on an item.
type Party string

// The parties that an item can be waiting on.
const (
	TheAuthor      Party = "author"
	TheMaintainers Party = "maintainers"
)

func (s *Subject) waitingOn() Party {
	if s.Draft {
		return TheAuthor
	}
	return s.WaitsOn
}

// hasLabel keeps a wildcard off a label with which the reaper marked the item.
// Otherwise `exempt: [{labels: ["*"]}]` would mark and revive it for ever.
func hasLabel(entry string, s *Subject) bool {
	return slices.ContainsFunc(s.Labels, func(label string) bool {
		return strings.EqualFold(entry, label) || glob.Match(entry, label) && !glob.Listed(s.OwnMarks, label)
	})
}
