package lifecycle

import (
	"fmt"
	"time"
)

// commentCap is the number of comments at which GitHub takes no more.
const commentCap = 2500

// Decide returns the one step that item is due at now, and why.
func (p *Policy) Decide(item Item, now time.Time) Decision {
	item.dropFutureCommits(now)
	present := p.subjectNow(&item)
	if labels, interrupted := p.labelsBeforeStep(present); interrupted {
		before := *present
		before.Labels = labels
		finishes := false
		d := p.decide(&item, &before, now, func(r *replay, exempt *Selector) Decision {
			d := r.step(exempt)
			finishes = r.finishes(&d)
			return d
		})
		if finishes && d.Action != None || d.Unsettled {
			return d
		}
	}
	return p.decide(&item, present, now, (*replay).step)
}

// decide tests selectors against selected, which is the item but for an
// interrupted step, and asks for a step unless the item is never written to.
func (p *Policy) decide(item *Item, selected *subject, now time.Time, step func(*replay, *Selector) Decision) Decision {
	selection := p.selectionOf(selected)
	r := p.replay(item, selection.rule, now, nil)
	d, skipped := r.skip(selection.ignored)
	if !skipped {
		d = step(r, selection.exempt)
		if note := r.renamedLabel(); note != "" {
			r.note(note)
		}
	}
	if len(d.Writes) == 0 {
		d.Action = None
	}
	d.Rule, d.Stage, d.Notes = r.rule.Name, r.shownStage(), r.notes
	d.LastActivity, d.Course.idle = r.clock.At, r.clock.At
	d.Unsettled = !r.settles(&d, skipped)
	return d
}

func (r *replay) shownStage() Stage {
	if r.item.Closed {
		return Closed
	}
	for _, stage := range labelledStages {
		if r.item.HasLabel(r.rule.label(stage)) && (stage != Frozen || r.rule.Freeze) {
			return stage
		}
	}
	return Fresh
}

// skip says why an item is never written to, if it is not.
func (r *replay) skip(ignoredAs *Selector) (Decision, bool) {
	comments := 0
	for i := range r.item.Events {
		if r.item.Events[i].Type == Commented {
			comments++
		}
	}
	switch {
	case ignoredAs != nil:
		return Decision{Cause: CauseIgnored, Reason: "the policy ignores " + ignoredAs.String()}, true
	case r.item.Archived:
		return Decision{Cause: CauseArchived, Reason: "its repository is archived"}, true
	case r.item.Locked:
		return Decision{Cause: CauseLocked, Reason: "locked, so nobody could answer a notice"}, true
	case comments >= commentCap:
		return Decision{Cause: CauseFull, Reason: "it has 2,500 comments, and GitHub takes no more"}, true
	}
	return Decision{}, false
}

func (r *replay) step(exemptAs *Selector) Decision {
	course := Course{rule: r.rule, stage: r.stage, since: r.clock.At, closeBy: r.closeBy}
	if exemptAs != nil || r.stage == Frozen {
		course.rule = nil
	}
	switch {
	case r.item.Closed && r.standing(r.reopenAsked):
		return r.reopenStep(course)
	case r.item.Closed:
		return r.closedStep()
	case r.standing(r.closeAsked):
		return r.closeOnCommand()
	case r.stage == Frozen:
		return r.freezeStep()
	case r.pushedUnseen():
		return r.reviveStep(course, CauseActivity, "commits were pushed after the notice")
	case exemptAs != nil:
		return r.exemptStep(course, exemptAs)
	case r.stage == Fresh && len(r.strayLabels(Fresh)) > 0:
		return r.reviveFresh(course)
	case r.stage.marked():
		return r.markedStep(course)
	}
	return r.waitOrAdvance(course)
}

// markedStep gives a stale or rotten item the notice that its wait needs, if it has none.
func (r *replay) markedStep(course Course) Decision {
	if r.policy.Prow && !r.item.HasLabel(r.rule.label(r.stage)) {
		return unanswered()
	}
	if r.notice == nil {
		cause, reason := r.howMarked()
		return r.markStep(course, r.stage, cause, reason)
	}
	course.since, course.promise = later(r.notice.at, r.waitFrom), r.notice.promise
	if r.early != nil && max(r.early.promise.wait, r.early.promise.close) == Never {
		course.promise.close = Never // a later notice, under another rule, said so
	}
	switch {
	case r.early != nil && r.early.stage == Rotten:
		return r.markStep(course, Rotten, CauseIdle, r.idleness()+"; the rotten notice has come, but not its label")
	case course.outdated():
		return r.markStep(course, r.stage, CausePolicy, `its notice said "never", and the policy has changed since`)
	}
	return r.waitOrAdvance(course)
}

func (r *replay) howMarked() (Cause, string) {
	switch e := r.entered; {
	case e.Type == Labeled && r.policy.wrote(e) && (r.policy.isBot(e.Actor) || r.rule.overdue(r.clock.At, e.At)):
		return CauseIdle, r.idleness() + "; labelled, but the notice is still to come"
	case e.Type == Opened && e.Text.commands == nil:
		return CauseLabel, fmt.Sprintf("labelled %s, but has had no notice", r.stage)
	case e.Type == Labeled:
		return CauseLabel, fmt.Sprintf("labelled %s by %s on %s, and has had no notice", r.stage, e.Actor, date(e.At))
	default:
		return CauseCommand, asked("/lifecycle "+string(r.stage), e)
	}
}

func (r *replay) waitOrAdvance(course Course) Decision {
	next, comes := course.Next(r.now)
	reason := r.idleness()
	switch {
	case !comes:
		action, _ := course.upcoming()
		return r.tidyStep(course, CausePolicy, reason+"; the policy never "+neverDoes[action])
	case next.At.After(r.now):
		return r.tidyStep(course, CauseIdle, reason)
	case next.Action == Close:
		return r.closeStep(course, reason)
	case next.Action == MarkRotten:
		return r.markStep(course, Rotten, CauseIdle, reason)
	}
	return r.markStep(course, Stale, CauseIdle, reason)
}

var neverDoes = map[Action]string{MarkStale: "marks it stale", MarkRotten: "marks it rotten", Close: "closes it"}

func (r *replay) idleness() string {
	idle := "idle " + spell(r.now.Sub(r.clock.At)) + ", since " + r.clock.describe()
	if r.notice != nil {
		return idle + "; " + string(r.stage) + " notice on " + date(r.notice.at)
	}
	return idle
}

func asked(what string, e *Event) string {
	return fmt.Sprintf("%s from %s on %s", what, e.Actor, date(e.At))
}

func happened(e *Event) string { return e.describe() + " on " + date(e.At) }
