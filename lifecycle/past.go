package lifecycle

// A past is the item as it was at the point that a replay has reached.
// It stays at the opening under a policy that has no selectors.
type past struct {
	subject
	lastChange *Event // of a field that selectors can test, but for the reaper's own marks
}

// apply moves on by Events[at]. If that changes a field, it returns the selections before and after.
func (p *past) apply(h *history, at int) (before, after selection, changed bool) {
	e := &h.item.Events[at]
	if e.Type.opposite() == "" || h.item.replacesMilestone(at) {
		p.observe(h.policy, e)
		return before, after, false
	}
	if e.Type == Demilestoned && e.Name != "" {
		p.Milestone = e.Name // it may have been renamed since it was set
	}
	before = h.policy.selectionOf(&p.subject)
	p.change(e.Type, e.Name)
	p.observe(h.policy, e)
	if !h.policy.isOwnMark(e) {
		p.lastChange = e
	}
	return before, h.policy.selectionOf(&p.subject), true
}
