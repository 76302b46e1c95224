package sweep

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const (
	pointsOfUsualStep = 4
	pointsToSpare     = 3 // for a further page of labels, or a request that is sent again
	historiesAPoint   = 5
)

// pointsOf returns what a step costs at most, if all goes well: a point for each request.
func pointsOf(it *item.Item, writes []step.Write) (points int) {
	const eventsAPage = 100
	for i, w := range writes {
		points++
		if i == 0 || needsOwnRead(w) {
			points += 1 + len(it.Events)/eventsAPage
		}
		if len(w.Assignees) > 0 || w.Op == step.OpDeleteBranch {
			points++ // a look at the accounts, or at the branch
		}
	}
	return points
}

// needs returns the points that it takes to read and write those of the steps found that the limits allow.
func (r *reading) needs() (points int, full bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	slices.SortFunc(r.found, r.plan.inTurn)
	q := r.quota.clone()
	// A step that is crowded out now stays so, as more are found.
	r.found = slices.DeleteFunc(r.found, func(e *entry) bool { return !q.take(e.claim()) })
	unread, repos := 0, map[string]bool{}
	for _, e := range r.found {
		points, repos[e.Repo] = points+e.points, true
		if e.estimated {
			unread++
		}
	}
	if points += len(repos) + pointsToSpare + unread/2; !r.plan.sweep.Writes || len(r.found) == 0 {
		points = 0 // Otherwise each repository may need a label, and an unread history may be long.
	}
	return points + (unread+len(r.touched)+historiesAPoint-1)/historiesAPoint, q.all == 0
}

func (r *reading) reserve() tracker.Reserve {
	reserve := tracker.Reserve{Needed: r.needs}
	if r.plan.sweep.Writes {
		const more = 1 << 20 // than any account has points for
		reserve.Most = pointsOfUsualStep*min(r.quota.all, more) + pointsToSpare
	}
	return reserve
}
