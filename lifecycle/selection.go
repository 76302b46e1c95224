package lifecycle

import "slices"

// A selection is what a policy's selectors make of a subject.
type selection struct {
	rule            *Rule
	exempt, ignored *Selector // the first that fits, or nil
}

func (s selection) spared() bool { return s.exempt != nil || s.ignored != nil }

// restarts reports whether the move to next ends an exemption or an ignore, or changes the rule.
func (s selection) restarts(next selection) bool {
	return s.rule != next.rule || s.exempt != nil && next.exempt == nil || s.ignored != nil && next.ignored == nil
}

func (p *Policy) selectionOf(s *subject) selection {
	found := selection{rule: &p.Default, exempt: firstFit(p.Exempt, s)}
	for i := range p.Rules {
		if p.Rules[i].Match.fits(s) {
			found.rule = &p.Rules[i]
			break
		}
	}
	if len(p.Ignore) > 0 {
		// A wildcard fits the reaper's own labels too, since leaving an item alone is always safe.
		plain := *s
		plain.ownMarks = nil
		found.ignored = firstFit(p.Ignore, &plain)
	}
	return found
}

func firstFit(selectors []Selector, s *subject) *Selector {
	for i := range selectors {
		if selectors[i].fits(s) {
			return &selectors[i]
		}
	}
	return nil
}

func (p *Policy) anySelector(test func(Selector) bool) bool {
	return slices.ContainsFunc(p.Exempt, test) || slices.ContainsFunc(p.Ignore, test) ||
		p.anyRule(func(r *Rule) bool { return test(r.Match) }) ||
		slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return test(r.Match) })
}

// Needs returns the facts that the policy's selectors and messages use.
func (p *Policy) Needs() Facts {
	var needs Facts
	for _, key := range selectorKeys {
		if p.anySelector(func(s Selector) bool { return key.isSet(&s) }) {
			needs |= key.Needs
		}
	}
	if p.anyRule(func(r *Rule) bool {
		messages := []*Message{r.Stale.Message, r.Rotten.Message, r.Close.Message, r.Revive.Message, r.Lock.Message}
		return slices.ContainsFunc(messages, (*Message).namesAssignees)
	}) || slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return r.Unassign || r.Message.namesAssignees() }) {
		needs |= FactAssignees
	}
	return needs
}
