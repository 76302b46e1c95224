package lifecycle

import "slices"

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
		if why := whyRefused(s, c, e); why != "" {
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

// whyRefused judges a command by the item as it was then. It returns "" if the command is allowed.
func whyRefused(s *state, c command, e *Event) string {
	who, then, advances := s.policy.Advance, s.policy.selectionOf(&s.past.subject), c.marks() || c.closes()
	if slices.Contains(savingCommands, c) {
		who = s.policy.Save
	}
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
