package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// applyComment takes in a comment, a review or the description.
func (s *State) applyComment(a *history.Act) *effect {
	switch {
	case a.Spam && a.Marker == nil:
		return hiddenAsSpam
	case a.Own && a.Type != item.Opened:
		return s.applyOwnComment(a)
	case !a.Speaks, a.OnOwnItem && a.Type != item.Opened: // what a robot reports there is no command
		return s.applyWords(a)
	}
	s.noteAnotherBotsMarker(a)
	allowed, refusals := s.commandsToObey(a)
	if slices.ContainsFunc(allowed, item.Command.Marks) {
		s.cycle.markSetBy(a) // so that the comment does not revive what it marks
	}
	result := s.applyWords(a)
	for _, c := range allowed {
		s.commands = append(s.commands, string(c)+": "+s.applyCommand(c, a))
	}
	for _, refused := range refusals {
		s.commands = append(s.commands, string(refused.command)+": "+refused.why)
		s.note(a.Saying(refused.command) + ": " + refused.why)
		if refused.command.Closes() {
			s.requests.refused = a
		}
	}
	return result
}

// applyCommand carries out a command and says what came of it.
func (s *State) applyCommand(c item.Command, a *history.Act) string {
	frozen := s.cycle.Stage == item.Frozen
	switch {
	case c == item.CmdReopen, c.Closes():
		if c.Closes() && !s.closure.Closed {
			s.closure.forgetNotice()
		}
		s.closure.delayLock(a)
		return s.requests.add(c, a, s.closure.Closed)
	case c == item.CmdUnfreeze && !frozen:
		return "no effect, it is not frozen"
	case c == item.CmdUnfreeze:
		s.cycle.unfreeze(a)
		s.restartClock(a)
	case frozen:
		return "no effect, it is frozen"
	case c == item.CmdFreeze, c.Marks():
		s.enterStage(c.Stage(), a, a)
	case s.cycle.isMarked(), s.cycle.RevivedBy == a: // what is left is /remove-lifecycle
		s.revive(a, true)
	case s.WasOverdue(a.At.Add(history.CrossingTime)), s.cycle.offered.Recorded:
		s.restartClock(a)
		return "restarts the clock, since it was due to go stale"
	default:
		return "no effect, it is fresh"
	}
	return "makes it " + string(s.cycle.Stage)
}

// A refusal is a command that counts only as an ordinary comment.
type refusal struct {
	command item.Command
	why     string
}

// allowedCommands sorts an act's commands into those to obey and those to refuse.
func allowedCommands(s *State, a *history.Act) (allowed []item.Command, refusals []refusal) {
	said := a.Text
	if said.LooseReopen && s.closure.isReversible() && !a.Gives(item.CmdReopen) {
		said.Commands, said.Misspelt = append([]item.Command{item.CmdReopen}, said.Commands...), ""
	}
	for _, c := range said.Commands {
		// "/lifecycle rotten" and then "/remove-lifecycle stale" is a habit from Prow. It means rotten, not fresh.
		swapsLabel := c == item.CmdRemoveStale && slices.Contains(allowed, item.CmdRotten) ||
			c == item.CmdRemoveRotten && slices.Contains(allowed, item.CmdStale)
		switch why := cmp.Or(whyNotAllowed(s, c, a), judgeByItemAsItWas(s, c, a)); {
		case why != "":
			refusals = append(refusals, refusal{c, why})
			allowed = append(allowed, inPlaceOfFreeze(s, c, a)...)
		case !swapsLabel:
			allowed = append(allowed, c)
		}
	}
	if said.Misspelt != "" {
		refusals = append(refusals, refusal{item.Command(`"` + said.Misspelt + `"`), "not a command"})
	}
	return allowed, refusals
}

// inPlaceOfFreeze lets a freeze that a notice offered still revive the item, once the policy has turned freezing off.
func inPlaceOfFreeze(s *State, refused item.Command, a *history.Act) []item.Command {
	if refused == item.CmdFreeze && s.isOffered(refused, a) {
		return []item.Command{item.CmdRemove}
	}
	return nil
}

// whyNotAllowed returns why this account may not give the command, or "".
func whyNotAllowed(s *State, c item.Command, a *history.Act) string {
	switch who := s.Policy.AudienceOf(c); {
	case c == item.CmdReopen && s.closure.AskedBy != nil && !s.closure.ForInactivity:
		if !a.Actor.Is(s.closure.AskedBy.Actor) && !s.Policy.IsMaintainer(a.Actor) {
			return "refused, it was not closed for inactivity; only who asked for that, or a maintainer, may use it"
		}
	case s.isOffered(c, a):
	case who == policy.Audience{}:
		return "refused, the policy turns it off"
	case !s.Policy.Admits(who, a.Actor, s.Item):
		return "refused, only " + who.String() + " may use it"
	case !s.Policy.MayGive(c, a.Actor, s.Item):
		return "refused, closing another's item takes the role Triage"
	}
	return ""
}

// judgeByItemAsItWas returns why the command had no effect on the item when it was given, or "".
func judgeByItemAsItWas(s *State, c item.Command, a *history.Act) string {
	then, advances := s.Policy.Select(&s.past.Subject), c.Marks() || c.Closes()
	switch {
	case advances && a.Type == item.Opened && robotEditedDescription(s.History):
		return "refused, a robot has edited the description"
	case c == item.CmdFreeze && (!s.Rule.Freeze || !then.Rule.Freeze):
		return "refused, the policy turns freezing off"
	case c == item.CmdReopen && s.closure.Closed && !s.closure.isReversible():
		return "refused, it was not closed for inactivity"
	case advances && then.Ignored != nil:
		return "no effect, it is ignored"
	case c.Marks() && then.Exempt != nil:
		return "no effect, it is exempt"
	}
	return ""
}

// robotEditedDescription reports whether the description may hold a robot's words under the author's name.
func robotEditedDescription(h *history.History) bool {
	return slices.ContainsFunc(h.Acts, func(a *history.Act) bool {
		return a.Type == item.Edited && a.Bot && !h.Policy.Admits(h.Policy.Advance, a.Actor, h.Item)
	})
}

// markMayBeVoid reports whether the stage rests on an old command that no run has carried out. A fact that has no
// history may have kept the item exempt then, and a command that had no effect must not wake up.
func markMayBeVoid(s *State, at time.Time) bool {
	c := &s.cycle
	return c.isMarked() && !c.isMarkLabelOn() && c.EnteredBy.Type != item.Labeled &&
		at.Sub(c.EnteredBy.At) >= policy.CommandLife && s.Policy.Needs()&policy.FactsWithoutHistory != 0
}
