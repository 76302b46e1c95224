package lifecycle

import "time"

// Decide returns the one step that item is due at now, and why.
func (p *Policy) Decide(item Item, now time.Time) Decision {
	item.dropFutureCommits(now)
	present := p.subjectNow(&item)
	if before := beforeOwnLabels(p, present); before != nil {
		if d, s := p.decide(&item, before, now); finishesStep(s, &d) || d.Unsettled {
			return d
		}
	}
	d, _ := p.decide(&item, present, now)
	return d
}

// decide replays the item under the rule that fits the subject, and asks for a step unless it is never written to.
func (p *Policy) decide(item *Item, subject *subject, now time.Time) (Decision, *state) {
	selection := p.selectionOf(subject)
	s := replayHistory(history{p, selection.rule, item, now}, nil)
	d := whyNeverWritten(item, selection.ignored)
	skipped := d.Cause != ""
	if !skipped {
		d = writeOrAskProw(s, nextStep(s, subject, selection.exempt))
		d.Notes = append(d.Notes, noteOnRenamedLabel(s)...)
	} else if item.Closed {
		d.Reason = whyClosed(s) + "; " + d.Reason
	}
	d.Notes, d.Unsettled = lastNotes(append(s.notes, d.Notes...)...), !hasReadEnough(s, &d, skipped)
	return complete(s, d), s
}

// complete fills in what every decision says of its item.
func complete(s *state, d Decision) Decision {
	if len(d.Writes) == 0 {
		d.Action = None
	}
	d.Rule, d.Stage = s.rule.Name, shownStage(s)
	d.LastActivity, d.Course.idle = s.clock.start.At, s.clock.start.At
	return d
}

// shownStage returns the stage that the item's labels show.
func shownStage(s *state) Stage {
	if s.item.Closed {
		return Closed
	}
	for _, stage := range labelledStages {
		if s.hasLabelOf(stage) && (stage != Frozen || s.rule.Freeze) {
			return stage
		}
	}
	return Fresh
}

// whyNeverWritten returns the zero Decision for an item that can be written to.
func whyNeverWritten(item *Item, ignored *Selector) Decision {
	switch {
	case ignored != nil:
		return Decision{Cause: CauseIgnored, Reason: "the policy ignores " + ignored.String()}
	case item.Archived:
		return Decision{Cause: CauseArchived, Reason: "its repository is archived"}
	case item.Locked:
		return Decision{Cause: CauseLocked, Reason: "locked, so nobody could answer a notice"}
	case isFull(item) && !item.Closed: // a lock needs no comment
		return Decision{Cause: CauseFull, Reason: "it has 2,500 comments, and GitHub takes no more"}
	}
	return Decision{}
}
