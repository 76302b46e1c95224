package read

import (
	"fmt"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const fetchesAPoint = 100

// fetchesOfTail counts the connections that GitHub charges for in a listed item.
func fetchesOfTail(facts policy.Facts) int {
	fetches := 2 // its labels and its timeline
	for _, optional := range optionalFacts {
		if facts&optional.fact != 0 {
			fetches += optional.fetches
		}
	}
	return fetches
}

// fetchesOfWhole are those that a whole history adds: its edits, its repository's labels, and its threads.
const fetchesOfWhole = 13

// points returns about what GitHub charges for the query. Only those for many items cost more than one.
func (q query) points() int { return max(1, (q.fetches+fetchesAPoint/2)/fetchesAPoint) }

// keepReserve refuses a query that would spend points that the run's steps need. The caller calls done after it.
func (r *Reader) keepReserve(q query) (done func(), err error) {
	const near = 100 // more than all the requests that may be under way can cost
	done = func() {}
	left, last := r.conn.LastPoints(q.Repo)
	if r.reserve.Needed == nil || !last {
		return done, nil
	}
	kept, _ := r.reserve.Needed()
	if left < kept+near {
		r.oneByOne.Lock()
		done = r.oneByOne.Unlock
		left, _ = r.conn.LastPoints(q.Repo)
		kept, _ = r.reserve.Needed()
	}
	if kept > 0 && left < kept+q.points() {
		done()
		return nil, tracker.Classed(tracker.ErrStop, tracker.ErrReserve)
	}
	return done, nil
}

// An OverBudget is the warning that a listing needs more points than are left.
type OverBudget struct{ items, need, left int }

const morePoints = "sign in as a GitHub App, which gets more, or split the work with --shard"

func (o OverBudget) Error() string {
	return fmt.Sprintf("listing %d items takes about %d points of the API budget, and %d are left this hour; %s",
		o.items, o.need, o.left, morePoints)
}

func (s *survey) pointsToList(items int) int { return items * fetchesOfTail(s.facts) / fetchesAPoint }

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	for _, repos := range byAccount(s.Reader, listing.progress, (*repoProgress).name) {
		items := itemsLeft(repos)
		if left, limited := s.conn.PointsLeft(repos[0].name()); limited && s.pointsToList(items) > left {
			over := OverBudget{items, s.pointsToList(items), left}
			s.found.Warnings = append(s.found.Warnings, over)
			s.conn.Log.Warn(over.Error())
		}
	}
}
