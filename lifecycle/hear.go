package lifecycle

import (
	"fmt"
	"slices"
)

// hear takes in a comment, a review or the description.
func (r *replay) hear(e *Event) verdict {
	if e.Spam {
		return hiddenAsSpam
	}
	if e.Type != Opened && r.policy.wrote(e) {
		return r.recall(e)
	}
	if e.Text.marker != nil && r.policy.isBot(e.Actor) && !r.policy.isReaper(e.Actor) {
		r.note(fmt.Sprintf("a notice from %s does not count; if that was an earlier token, list it under reapers", e.Actor))
	}
	granted, refusals := r.vet(e)
	if slices.ContainsFunc(granted, command.marks) {
		r.setBy = e // so that the comment does not revive what it marks
	}
	v := restartsClock
	if e.Type != Opened {
		v = r.weigh(e)
		r.hearWhileClosed(e)
	}
	for _, c := range granted {
		v.commands = append(v.commands, string(c)+": "+r.obey(c, e))
	}
	for _, refusal := range refusals {
		v.commands = append(v.commands, refusal.text+": "+refusal.why)
		r.note(fmt.Sprintf("%s from %s on %s: %s", refusal.text, e.Actor, date(e.At), refusal.why))
	}
	return v
}

type refusal struct{ text, why string }

// vet sorts an event's commands into those to obey and those that are just a comment.
func (r *replay) vet(e *Event) (granted []command, refusals []refusal) {
	if r.policy.Prow {
		r.leaveToProw(e)
		return nil, nil
	}
	commands, misspelt := e.Text.commands, e.Text.misspelt
	if e.Text.looseReopen && r.reaped && !slices.Contains(commands, cmdReopen) {
		commands, misspelt = append([]command{cmdReopen}, commands...), ""
	}
	for _, c := range commands {
		if why := r.objection(c, e); why != "" {
			refusals = append(refusals, refusal{string(c), why})
		} else if !tidiesUp(c, granted) {
			granted = append(granted, c)
		}
	}
	if misspelt != "" {
		refusals = append(refusals, refusal{`"` + misspelt + `"`, "not a command"})
	}
	return granted, refusals
}

func (r *replay) leaveToProw(e *Event) {
	if slices.ContainsFunc(e.Text.commands, command.marks) && !r.policy.isBot(e.Actor) {
		r.prowAsked = e
	}
	if slices.ContainsFunc(e.Text.commands, command.closes) {
		r.closeNoticeAt = 0
	}
	r.awaitProwsReopening(e)
}

func (r *replay) objection(c command, e *Event) string {
	then := r.policy.selectionOf(&r.then)
	who := r.policy.audienceOf(c)
	switch {
	case who == Audience{}:
		return "refused, the policy turns it off"
	case !r.policy.admits(who, e.Actor, r.item):
		return "refused, only " + who.String() + " may use it"
	case e.Type == Opened && (c.marks() || c.closes()) && r.robotEdited():
		return "refused, a robot has edited the description"
	case c == cmdFreeze && (!r.rule.Freeze || !then.rule.Freeze):
		return "refused, the policy turns freezing off"
	case c == cmdReopen && r.closed && !r.reaped:
		return "refused, it was not closed for inactivity"
	case (c.marks() || c.closes()) && then.ignored != nil:
		return "no effect, it is ignored"
	case c.marks() && then.exempt != nil:
		return "no effect, it is exempt"
	}
	return ""
}

// robotEdited reports whether the description may hold a robot's words under the author's name.
func (r *replay) robotEdited() bool {
	return slices.ContainsFunc(r.item.Events, func(e Event) bool {
		return e.Type == Edited && r.policy.isBot(e.Actor) && !r.policy.admits(r.policy.Advance, e.Actor, r.item)
	})
}

// tidiesUp spots Prow's habit of "/lifecycle rotten" and then "/remove-lifecycle
// stale" in one comment, which means rotten and not fresh.
func tidiesUp(c command, earlier []command) bool {
	return c == cmdRemoveStale && slices.Contains(earlier, cmdRotten) ||
		c == cmdRemoveRotten && slices.Contains(earlier, cmdStale)
}

// obey carries out a command and says what came of it.
func (r *replay) obey(c command, e *Event) string {
	switch c {
	case cmdFreeze, cmdStale, cmdRotten:
		if r.stage == Frozen {
			return "no effect, it is frozen"
		}
		r.enter(c.stage(), e, e)
		return "makes it " + string(r.stage)
	case cmdUnfreeze:
		if r.stage != Frozen {
			return "no effect, it is not frozen"
		}
		r.refresh(e)
		r.entered = e
	case cmdClose, cmdCloseNotPlanned, cmdReopen:
		return r.ask(c, e)
	default:
		if r.stage == Fresh && r.revival != e && r.rule.overdue(r.clock.At, e.At.Add(crossing)) {
			r.restartClock(e)
			return "restarts the clock, since it was due to go stale"
		}
		if !r.stage.marked() && r.revival != e {
			return "no effect, it is " + string(r.stage)
		}
		r.revive(e, CauseCommand)
	}
	return "makes it fresh"
}
