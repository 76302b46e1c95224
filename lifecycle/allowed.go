package lifecycle

import (
	"slices"
	"time"
)

// A refusal is a command that counts only as an ordinary comment.
type refusal struct {
	command command
	why     string
}

// allowedCommands sorts an event's commands into those to obey and those to refuse.
func allowedCommands(s *state, e *Event) (allowed []command, refusals []refusal) {
	commands, misspelt := e.Text.commands, e.Text.misspelt
	if e.Text.looseReopen && s.closure.forInactivity && !slices.Contains(commands, cmdReopen) {
		commands, misspelt = append([]command{cmdReopen}, commands...), ""
	}
	for _, c := range commands {
		// "/lifecycle rotten" and then "/remove-lifecycle stale" is a habit from Prow. It means rotten, not fresh.
		swapsLabel := c == cmdRemoveStale && slices.Contains(allowed, cmdRotten) ||
			c == cmdRemoveRotten && slices.Contains(allowed, cmdStale)
		if why := judgeCommand(s, c, e); why != "" {
			refusals = append(refusals, refusal{c, why})
		} else if !swapsLabel {
			allowed = append(allowed, c)
		}
	}
	if misspelt != "" {
		refusals = append(refusals, refusal{command(`"` + misspelt + `"`), "not a command"})
	}
	return allowed, refusals
}

// markMayBeVoid reports whether the stage rests on an old command that no run has carried out. A fact that has no
// history may have kept the item exempt then, and a command that had no effect must not wake up.
func markMayBeVoid(s *state, at time.Time) bool {
	const withoutHistory = FactType | FactPinned | FactLinkedPR | FactUpvotes | FactBase
	return s.stage.marked() && !slices.ContainsFunc(s.labelsOn, Stage.marked) &&
		s.enteredBy.Type != Labeled && at.Sub(s.enteredBy.At) >= commandLife && s.policy.Needs()&withoutHistory != 0
}

// audienceOf returns who may use the command.
func (p *Policy) audienceOf(c command) Audience {
	if slices.Contains(savingCommands, c) {
		return p.Save
	}
	return p.Advance
}

// judgeCommand goes by the item as it was when the command was given. It returns why it is refused, or "".
func judgeCommand(s *state, c command, e *Event) (whyRefused string) {
	who, then, advances := s.policy.audienceOf(c), s.policy.selectionOf(&s.past.subject), c.marks() || c.closes()
	switch {
	case who == Audience{}:
		return "refused, the policy turns it off"
	case !s.policy.admits(who, e.Actor, s.item):
		return "refused, only " + who.String() + " may use it"
	case advances && e.Type == Opened && s.robotEditedDescription():
		return "refused, a robot has edited the description"
	case c == cmdFreeze && (!s.rule.Freeze || !then.rule.Freeze):
		return "refused, the policy turns freezing off"
	case c == cmdReopen && s.closure.closed && !s.closure.forInactivity:
		return "refused, it was not closed for inactivity"
	case advances && then.ignored != nil:
		return "no effect, it is ignored"
	case c.marks() && then.exempt != nil:
		return "no effect, it is exempt"
	}
	return ""
}
