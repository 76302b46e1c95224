package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A past is the item as it was at the point that a replay has reached.
// It stays at the opening under a policy that has no selectors.
type past struct {
	policy.Subject
	lastChange *history.Act
}

func newPast(h *history.History) past {
	opened := h.Item.Before(0)
	opened.Closed = false
	return past{Subject: h.Policy.NewSubject(opened)}
}

// apply moves on by one act. If that changes a field, it returns the selections before and after.
func (p *past) apply(h *history.History, a *history.Act) (before, after policy.Selection, changed bool) {
	if a.Type.Opposite() == "" || h.Item.ReplacesMilestone(a.Index) {
		p.Closed = a.Type == item.WasClosed || a.Type == item.Merged || p.Closed && a.Type != item.Reopened
		h.Observe(&p.Subject, a)
		return before, after, false
	}
	if a.Type == item.Demilestoned && a.Name != "" {
		p.Milestone = a.Name // it may have been renamed since it was set
	}
	before = h.Policy.Select(&p.Subject)
	p.Item.Change(a.Type, a.Name)
	h.Observe(&p.Subject, a)
	if !a.IsOwnMark() {
		p.lastChange = a
	}
	return before, h.Policy.Select(&p.Subject), true
}

// RuleThen returns the rule that fitted the item at the point which a [Watch] has reached.
func (s *State) RuleThen() *policy.Rule { return s.Policy.Select(&s.past.Subject).Rule }
