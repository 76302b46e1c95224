package lifecycle

// requests are the /close or the /reopen that is still to be carried out. Each takes back the other.
type requests struct {
	close       *Event
	asCompleted bool

	reopen      *Event
	reopenFor   Cause
	reopenTried bool // the reaper has answered once since the close
}

// add takes in /close or /reopen, and says what came of it.
func (r *requests) add(c command, e *Event, closed bool) string {
	r.close, r.reopen = nil, nil
	switch {
	case c.closes() && closed:
		return "no effect, it is closed"
	case c.closes():
		r.close, r.asCompleted = e, c == cmdClose
		return "asks to close it; lapses after 7 days, or when someone else acts"
	case !closed:
		return "no effect, it is open"
	}
	r.reopen, r.reopenFor = e, CauseCommand
	return "asks to reopen it; lapses after 7 days"
}

// addComment lets an ordinary comment work as /reopen. After one refusal only
// the command does, so that a conversation is not answered line by line.
func (r *requests) addComment(e *Event) {
	if !r.reopenTried {
		r.reopen, r.reopenFor = e, CauseActivity
	}
}

func (r *requests) addReply() { r.reopen, r.reopenTried = nil, true }

// personActed lets a /close lapse when someone else acts after it.
func (r *requests) personActed(e *Event) {
	if r.close != nil && !e.Actor.is(r.close.Actor) {
		r.close = nil
	}
}

// personFroze takes back an earlier /close, whoever asked for it.
func (r *requests) personFroze(e *Event) {
	if r.close != e {
		r.close = nil
	}
}
