package policy

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Selection is what a policy's selectors make of a subject.
type Selection struct {
	Rule            *Rule
	Exempt, Ignored *Selector // the first that fits, or nil
}

// Spared reports whether the item is exempt or ignored.
func (s Selection) Spared() bool { return s.Exempt != nil || s.Ignored != nil }

// Restarts reports whether the move to next ends an exemption or an ignore, or changes the rule.
func (s Selection) Restarts(next Selection) bool {
	return s.Rule != next.Rule || s.Exempt != nil && next.Exempt == nil || s.Ignored != nil && next.Ignored == nil
}

// Select returns the first rule, exemption and ignore that fit.
func (p *Policy) Select(s *Subject) Selection {
	found := Selection{Rule: &p.Default, Exempt: firstFit(p.Exempt, s)}
	for i := range p.Rules {
		if s.Fits(&p.Rules[i].Match) {
			found.Rule = &p.Rules[i]
			break
		}
	}
	if found.Exempt != nil && found.Rule.IfExempt != nil {
		found.Rule, found.Exempt = found.Rule.IfExempt, nil
	}
	if len(p.Ignore) > 0 {
		// A wildcard fits the reaper's own labels too, since leaving an item alone is always safe.
		plain := *s
		plain.OwnMarks = nil
		found.Ignored = firstFit(p.Ignore, &plain)
	}
	return found
}

func firstFit(selectors []Selector, s *Subject) *Selector {
	for i := range selectors {
		if s.Fits(&selectors[i]) {
			return &selectors[i]
		}
	}
	return nil
}

// AnySelector reports whether any selector of the policy passes the test.
func (p *Policy) AnySelector(test func(Selector) bool) bool {
	return slices.ContainsFunc(p.Exempt, test) || slices.ContainsFunc(p.Ignore, test) ||
		p.AnyRule(func(r *Rule) bool { return test(r.Match) }) ||
		slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return test(r.Match) })
}

// TestsState reports whether closing an item can change which selectors fit it.
func (p *Policy) TestsState() bool {
	return p.AnySelector(func(s Selector) bool { return s.State != "" })
}

// Needs returns the facts that the policy's selectors and messages use.
func (p *Policy) Needs() Facts {
	var needs Facts
	p.AnySelector(func(s Selector) bool {
		for i := range selectorKeys {
			if key := &selectorKeys[i]; key.Needs != 0 && key.isSet(&s) {
				needs |= key.Needs
			}
		}
		return false // so that it sees every one
	})
	if p.anyMessageHas(".Assignees") ||
		p.AnyRule(func(r *Rule) bool { return slices.Contains(r.ActivityBy, Assignees) }) ||
		slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return r.Unassign }) {
		needs |= FactAssignees
	}
	if p.anyMessageHas(".AskedURL") {
		needs |= FactAsks
	}
	return needs
}

// A Subject is an item as selectors see it at one point of its history.
type Subject struct {
	item.Item
	OwnMarks []string // the stale and rotten labels that the reaper was the last to put on
	Talk

	ByMaintainer bool // its author is one
	needsInfo    []string
}

// NewSubject returns the item before any of its events is taken into account.
func (p *Policy) NewSubject(it item.Item) Subject {
	opened := it.CreatedAt
	talk := Talk{Labelled: Ask{How: ByLabel, At: opened}, DraftedAt: opened, Settled: opened, LastWord: opened}
	return Subject{Item: it, Talk: talk, ByMaintainer: p.IsMaintainer(it.Author), needsInfo: p.NeedsInfo.Labels}
}

// After returns the subject as a step's own labels leave it.
func (s Subject) After(step *Step) *Subject {
	for _, label := range step.AddLabels {
		s.Change(item.Labeled, label)
	}
	for _, label := range step.RemoveLabels {
		s.Change(item.Unlabeled, label)
	}
	return &s
}

// NeedsOwnLabel reports whether the rule selects items by its own stale label, which someone else must then set.
func (r *Rule) NeedsOwnLabel() bool {
	return glob.Listed(slices.Concat(r.Match.Labels, r.Match.AllLabels), r.Stale.Label)
}

// hasLabel keeps a wildcard off a label with which the reaper marked the item.
// Otherwise `exempt: [{labels: ["*"]}]` would mark and revive it for ever.
func hasLabel(entry string, s *Subject) bool {
	return slices.ContainsFunc(s.Labels, func(label string) bool {
		return strings.EqualFold(entry, label) || glob.Match(entry, label) && !glob.Listed(s.OwnMarks, label)
	})
}
