package outcomes

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// An outcome says when each thing first happened to one item. A time is zero if it did not.
type outcome struct {
	marked, rescued, closed, reopened time.Time
	protest                           *result.Protest
}

// follow works out what came of the steps that the reaper took on an item at or after since.
func follow(p *policy.Policy, it *item.Item, history []replay.Moment, since time.Time) (o outcome) {
	var (
		stage     item.Stage
		markHolds bool      // no close has come after the latest mark
		takenBack bool      // the latest mark's notice is hidden, as an undo leaves it
		answered  time.Time // a rescue that the labels do not show yet
		closedAt  time.Time // zero unless it is closed for inactivity
	)
	for _, m := range history {
		e := m.Event
		switch {
		case e.At.Before(since):
		case m.Announces == item.MarkStale || m.Announces == item.MarkRotten:
			o.marked, markHolds, takenBack = cmp.Or(o.marked, e.At), true, e.Hidden
		case m.ForInactivity:
			o.closed, closedAt = cmp.Or(o.closed, e.At), e.At
		case closedAt.IsZero():
		case e.Type == item.Reopened:
			o.reopened, o.protest, closedAt = cmp.Or(o.reopened, e.At), nil, time.Time{}
		case isPersonsComment(m):
			if o.protest == nil {
				o.protest = &result.Protest{
					Ref: result.RefTo(it), ClosedAt: closedAt, CommentedAt: e.At, By: e.Actor.String(),
				}
			}
			o.protest.Answered = e.Actor.Member || glob.Listed(p.Maintainers, e.Actor.Login)
		}
		wasMarked := stage == item.Stale || stage == item.Rotten
		saved := (m.Stage == item.Fresh || m.Stage == item.Frozen) && (!m.Own || !takenBack)
		if markHolds && wasMarked && saved {
			answered = e.At
		}
		// Someone who comes to close a marked item leaves its label on, and has not rescued it.
		if m.Stage == item.Closed {
			answered = time.Time{}
		} else if e.Type == item.Unlabeled && p.Marks(e.Name) || m.Stage == item.Frozen {
			o.rescued = cmp.Or(o.rescued, answered)
		}
		stage, markHolds = m.Stage, markHolds && m.Stage != item.Closed
	}
	o.rescued = cmp.Or(o.rescued, answered)
	return o
}

func isPersonsComment(m replay.Moment) bool {
	comments := []item.EventType{item.Commented, item.Reviewed, item.Replied}
	return slices.Contains(comments, m.Event.Type) && !m.Own && !m.Robot && !m.Event.Spam
}

// count adds the outcome to the counts that at returns for each of its times.
func (o outcome) count(at func(time.Time) *result.OutcomeCounts) {
	if !o.marked.IsZero() {
		at(o.marked).Marked++
	}
	if !o.rescued.IsZero() {
		at(o.rescued).Rescued++
	}
	if !o.closed.IsZero() {
		at(o.closed).Closed++
	}
	if !o.reopened.IsZero() {
		at(o.reopened).Reopened++
	}
	if o.protest != nil {
		at(o.protest.CommentedAt).Protested++
	}
}
