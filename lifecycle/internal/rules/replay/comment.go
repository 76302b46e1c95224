package replay

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// applyComment takes in a comment, a review or the description.
func (s *State) applyComment(a *history.Act) *effect {
	switch {
	case a.Spam && a.Marker == nil:
		return hiddenAsSpam
	case a.Own && a.Type != item.Opened:
		return s.applyOwnComment(a)
	case !a.Speaks:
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
	}
	return result
}

func (s *State) noteAnotherBotsMarker(a *history.Act) {
	if a.Bot && !a.OwnAccount && a.Text.Marker != nil {
		s.note("a notice from " + a.Actor.String() + " does not count; " +
			"if that was an earlier token, list it under reapers")
	}
}

// applyWords takes in a comment apart from its commands.
func (s *State) applyWords(a *history.Act) *effect {
	if a.Type == item.Opened {
		return restartsClock
	}
	s.closure.applyProtest(s.History, a)
	if s.closure.ForInactivity && a.Type == item.Commented && !a.Bot &&
		s.Policy.Admits(s.Policy.ReopenOnComment, a.Actor, s.Item) {
		s.requests.addComment(a)
	}
	return s.applyActivity(a)
}

func (s *State) applyOwnComment(a *history.Act) *effect {
	s.restartUndoneWait(a)
	if s.Policy.Prow {
		s.prow.observe(a, s.closure.ForInactivity)
	}
	switch a.Step() {
	case item.MarkStale, item.MarkRotten:
		s.cycle.addNotice(a)
		s.closure.forgetNotice()
		return startsWait
	case item.Close:
		s.closure.addNotice(a)
		return closingNotice
	case item.Revive:
		s.cycle.addReviveMessage()
	case item.Remind:
		s.reminders.add(a)
		if history.JustBefore(s.clock.Start.At, a.At) {
			s.reminders.endSilence() // the act counts as if it came after the reminder
		}
	case item.Lock:
		s.closure.addLockMessage(a)
	case item.Reply:
		s.requests.addReply()
	default:
	}
	return ownWork
}

// applyCommand carries out a command and says what came of it.
func (s *State) applyCommand(c item.Command, a *history.Act) string {
	frozen := s.cycle.Stage == item.Frozen
	switch {
	case c == item.CmdReopen, c.Closes():
		if c.Closes() && !s.closure.Closed {
			s.closure.forgetNotice()
		}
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
	case s.WasOverdue(a.At.Add(history.CrossingTime)):
		s.restartClock(a)
		return "restarts the clock, since it was due to go stale"
	default:
		return "no effect, it is fresh"
	}
	return "makes it " + string(s.cycle.Stage)
}

func (s *State) note(text string) { s.notes = s.Notes(text) }
