package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A candidate is an item on its way to a close.
type candidate struct {
	read.Support
	labels           []string
	approved, unread bool
}

// reasonsToSpare are what an owner seldom means to close, each with the entry of exempt that spares it.
var reasonsToSpare = []struct {
	says, entry string
	fits        func(*candidate) bool
}{
	{"pinned", "pinned: true", func(c *candidate) bool { return c.Pinned }},
	{"with ten or more 👍", "upvotes: 10", func(c *candidate) bool { return c.Upvotes >= 10 }},
	{"with security in a label", `labels: ["*security*"]`, func(c *candidate) bool {
		return slices.ContainsFunc(c.labels, func(label string) bool { return glob.Match("*security*", label) })
	}},
	{"approved", "approved: true", func(c *candidate) bool { return c.approved }},
}

// readCandidates reads after the plan, so that the plan costs just what a run's would.
func (e *Examination) readCandidates(ctx context.Context) error {
	e.candidates = map[tracker.Key]*candidate{}
	var keys, reviewed []tracker.Key
	for _, it := range e.plan.Report.Items {
		if key, listed := e.seen.keys[it.Name()]; listed && !it.ClosesAt.IsZero() {
			keys, e.candidates[key] = append(keys, key), &candidate{labels: it.Labels, unread: true}
		}
	}
	if need, left := read.SupportCost(len(keys)), e.client.Usage().PointsLeft; left != nil && need > *left {
		return fmt.Errorf("that takes %d points, and %d are left this hour", need, *left)
	}
	err := e.client.ReadSupport(ctx, keys, func(key tracker.Key, s read.Support) {
		e.candidates[key].Support, e.candidates[key].unread = s, s.MayBeApproved
		if s.MayBeApproved {
			reviewed = append(reviewed, key)
		}
	})
	if err != nil {
		return err
	}
	var mu sync.Mutex
	e.client.AlsoRead(policy.FactReviews)
	return e.client.Read(ctx, reviewed, tracker.Reserve{}, func(key tracker.Key, it item.Item, err error) {
		mu.Lock()
		defer mu.Unlock()
		e.candidates[key].approved, e.candidates[key].unread = err == nil && e.isApproved(it), err != nil
		if err == nil && !e.closes(it) {
			delete(e.candidates, key) // The plan had deferred it, and saw only its last events.
		}
	})
}

func (e *Examination) closes(it item.Item) bool {
	p, now := *e.policyOf(it.Repo), e.client.Now()
	p.Self = e.seen.survey.Self
	fate, _ := e.sweep.Foresee(&it, new(step.Decide(&p, it, now)), now)
	return !fate.ClosesAt.IsZero()
}

// isApproved asks the rules, since only a maintainer's approval since the last push counts.
func (e *Examination) isApproved(it item.Item) bool {
	p := *e.policyOf(it.Repo)
	p.Self, p.Exempt = e.seen.survey.Self, []policy.Selector{{Approved: new(true)}}
	h := history.Read(&p, it, e.client.Now())
	defer h.Release()
	return replay.Run(h).Exempt != nil
}

func (e *Examination) countCandidates(fits func(*candidate) bool) (count int) {
	for _, c := range e.candidates {
		if fits(c) {
			count++
		}
	}
	return count
}

func (e *Examination) checkSparing() (results []Result) {
	if unread := e.countCandidates(func(c *candidate) bool { return c.unread }); unread > 0 {
		why := "GitHub does not show them"
		if e.candidatesErr != nil {
			why = e.candidatesErr.Error()
		}
		results = one(Warning, sparing, "the pins, 👍 and approvals of %s are not counted: %s",
			plural(unread, "item"), why)
	}
	var counts []string
	lines := one(Verbatim, sparing, "exempt:")
	for _, reason := range reasonsToSpare {
		if count := e.countCandidates(reason.fits); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", reason.says))
			lines = append(lines, Result{Verbatim, sparing, "  - " + reason.entry})
		}
	}
	closing := "on the way to a close: " + plural(len(e.candidates), "item")
	if counts == nil {
		return append(results, Result{OK, sparing, closing + ", and none that looks worth sparing"})
	}
	const advice = "%s, among them %s; to spare those, add these entries to the policy"
	return slices.Concat(results, one(Warning, sparing, advice, closing, strings.Join(counts, ", ")), lines)
}
