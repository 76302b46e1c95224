package policy

import "slices"

// A Selection is what a policy's selectors make of a subject.
type Selection struct {
	Rule            Terms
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
	found := Selection{Rule: Terms{&p.Default}, Exempt: firstFit(p.Exempt, s)}
	for i := range p.Rules {
		if s.Fits(&p.Rules[i].Match) {
			found.Rule = Terms{&p.Rules[i]}
			break
		}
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
		p.AnyRule(func(r Terms) bool { return test(r.Match) }) ||
		slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return test(r.Match) })
}

// Needs returns the facts that the policy's selectors and messages use.
func (p *Policy) Needs() Facts {
	var needs Facts
	for _, key := range selectorKeys {
		if p.AnySelector(func(s Selector) bool { return key.isSet(&s) }) {
			needs |= key.Needs
		}
	}
	if p.AnyRule(func(r Terms) bool {
		messages := []*Message{r.Stale.Message, r.Rotten.Message, r.Close.Message, r.Revive.Message, r.Lock.Message}
		return slices.ContainsFunc(messages, (*Message).namesAssignees)
	}) || slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return r.Unassign || r.Message.namesAssignees() }) {
		needs |= FactAssignees
	}
	return needs
}
