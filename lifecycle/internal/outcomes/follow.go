package outcomes

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// An outcome says when each thing first happened to one item. A time is zero if it did not.
type outcome struct {
	marked, rescued, closed, reopened time.Time
	protest                           *result.Protest
}

// follow works out what came of the steps that the reaper took on an item at or after since.
func follow(policy *lifecycle.Policy, item *lifecycle.Item, history []lifecycle.Moment, since time.Time) (o outcome) {
	var (
		stage     lifecycle.Stage
		markHolds bool      // no close has come after the latest mark
		takenBack bool      // the latest mark's notice is hidden, as an undo leaves it
		answered  time.Time // a rescue that the labels do not show yet
		closedAt  time.Time // zero unless it is closed for inactivity
	)
	for _, m := range history {
		e := m.Event
		switch {
		case e.At.Before(since):
		case m.Announces == lifecycle.MarkStale || m.Announces == lifecycle.MarkRotten:
			o.marked, markHolds, takenBack = cmp.Or(o.marked, e.At), true, e.Hidden
		case m.ForInactivity:
			o.closed, closedAt = cmp.Or(o.closed, e.At), e.At
		case closedAt.IsZero():
		case e.Type == lifecycle.Reopened:
			o.reopened, o.protest, closedAt = cmp.Or(o.reopened, e.At), nil, time.Time{}
		case isPersonsComment(m):
			if o.protest == nil {
				o.protest = &result.Protest{
					Ref: result.RefTo(item), ClosedAt: closedAt, CommentedAt: e.At, By: e.Actor.String(),
				}
			}
			o.protest.Answered = e.Actor.Member || glob.Listed(policy.Maintainers, e.Actor.Login)
		}
		wasMarked := stage == lifecycle.Stale || stage == lifecycle.Rotten
		saved := (m.Stage == lifecycle.Fresh || m.Stage == lifecycle.Frozen) && (!m.Own || !takenBack)
		if markHolds && wasMarked && saved {
			answered = e.At
		}
		// Someone who comes to close a marked item leaves its label on, and has not rescued it.
		if m.Stage == lifecycle.Closed {
			answered = time.Time{}
		} else if e.Type == lifecycle.Unlabeled && policy.Marks(e.Name) || m.Stage == lifecycle.Frozen {
			o.rescued = cmp.Or(o.rescued, answered)
		}
		stage, markHolds = m.Stage, markHolds && m.Stage != lifecycle.Closed
	}
	o.rescued = cmp.Or(o.rescued, answered)
	return o
}

func isPersonsComment(m lifecycle.Moment) bool {
	comments := []lifecycle.EventType{lifecycle.Commented, lifecycle.Reviewed, lifecycle.Replied}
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
