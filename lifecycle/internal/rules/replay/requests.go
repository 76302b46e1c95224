package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Requests are the /close or the /reopen that is still to be carried out. Each takes back the other.
type Requests struct {
	Close       *history.Act
	AsCompleted bool

	Reopen          *history.Act
	ReopenOnCommand bool // and not on an ordinary comment
	reopenTried     bool // the reaper has answered once since the close
}

// add takes in /close or /reopen, and says what came of it.
func (r *Requests) add(c item.Command, a *history.Act, closed bool) string {
	r.Close, r.Reopen = nil, nil
	switch {
	case c.Closes() && closed:
		return "no effect, it is closed"
	case c.Closes():
		r.Close, r.AsCompleted = a, c == item.CmdClose
		return "asks to close it; lapses after 7 days, or when someone else acts"
	case !closed:
		return "no effect, it is open"
	}
	r.Reopen, r.ReopenOnCommand = a, true
	return "asks to reopen it; lapses after 7 days"
}

// addComment lets an ordinary comment work as /reopen. After one refusal only
// the command does, so that a conversation is not answered line by line.
func (r *Requests) addComment(a *history.Act) {
	if !r.reopenTried {
		r.Reopen, r.ReopenOnCommand = a, false
	}
}

func (r *Requests) addReply() { r.Reopen, r.reopenTried = nil, true }

// personActed lets a /close lapse when someone else acts after it.
func (r *Requests) personActed(a *history.Act) {
	if r.Close != nil && !a.Actor.Is(r.Close.Actor) {
		r.Close = nil
	}
}

// personFroze takes back an earlier /close, whoever asked for it.
func (r *Requests) personFroze(a *history.Act) {
	if r.Close != a {
		r.Close = nil
	}
}
