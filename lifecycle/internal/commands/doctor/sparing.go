package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// This check finds what is on its way to a close, and may be worth sparing.

// A candidate is an item on its way to a close.
type candidate struct {
	read.Support
	labels           []string
	approved, unread bool
	waitsOn          policy.Party // empty if that is not known
}

// mostAsked bounds the histories that are read only to learn whose move it is.
const mostAsked = 300

const waitingOnUs = "waiting on the maintainers"

// plainMove returns whose move it is if nobody can have asked anything, and otherwise "".
func plainMove(p *policy.Policy, it *item.Item) policy.Party {
	byOther := func(e item.Event) bool { return isWord(e) && !e.Actor.App && !e.Actor.Is(it.Author) }
	lacksStart := it.CreatedAt.IsZero() || it.Partial && !it.Horizon.IsZero()
	if lacksStart || it.Draft || new(p.NewSubject(*it)).HasNeedsInfo() || slices.ContainsFunc(it.Events, byOther) {
		return ""
	}
	return policy.TheMaintainers
}

// reasonsToSpare are what an owner seldom means to close, each with the entry of exempt that spares it.
var reasonsToSpare = []struct {
	says, entry string
	fits        func(*candidate) bool
}{
	{waitingOnUs, "waiting-on: maintainers", func(c *candidate) bool { return c.waitsOn == policy.TheMaintainers }},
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
	var keys, whole []tracker.Key
	for _, it := range e.plan.Report.Items {
		if key, listed := e.seen.keys[it.Name()]; listed && !it.ClosesAt.IsZero() {
			c := &candidate{labels: it.Labels, unread: true, waitsOn: e.seen.moves[key]}
			if policyfile.AnyCovers(e.policyOf(it.Repo).Exempt, policy.Selector{WaitingOn: policy.TheMaintainers}) {
				c.waitsOn = policy.TheAuthor // or it would not be closing
			}
			keys, e.candidates[key] = append(keys, key), c
		}
	}
	if need, left := read.SupportCost(len(keys)), e.client.Usage().PointsLeft; left != nil && need > *left {
		return fmt.Errorf("that takes %d points, and %d are left this hour", need, *left)
	}
	err := e.client.ReadSupport(ctx, keys, func(key tracker.Key, s read.Support) {
		e.candidates[key].Support, e.candidates[key].unread = s, s.MayBeApproved
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		if c := e.candidates[key]; c.MayBeApproved || c.waitsOn == "" && len(whole) < mostAsked {
			whole = append(whole, key)
		}
	}
	var mu sync.Mutex
	known := sweep.NewRoles(e.client)
	e.client.AlsoRead(policy.FactReviews | policy.FactAsks)
	return e.client.Read(ctx, whole, tracker.Reserve{}, func(key tracker.Key, it item.Item, err error) {
		mu.Lock()
		defer mu.Unlock()
		if c := e.candidates[key]; err == nil {
			c.unread = c.unread && !c.MayBeApproved
			e.judgeCandidate(ctx, known, key, it)
		}
	})
}

// judgeCandidate asks the rules, which know whose approval and whose question counts.
func (e *Examination) judgeCandidate(ctx context.Context, known *sweep.Roles, key tracker.Key, it item.Item) {
	p, now := *e.policyOf(it.Repo), e.client.Now()
	p.Self = e.seen.survey.Self
	type verdict struct {
		closes, approved bool
		waitsOn          policy.Party
	}
	judge := func(it item.Item) verdict {
		fate, _ := e.sweep.Foresee(&it, new(step.Decide(&p, it, now)), now)
		h := history.Read(&p, it, now)
		defer h.Release()
		talk := h.Talk()
		return verdict{!fate.ClosesAt.IsZero(), !talk.ApprovedAt.IsZero(), talk.WaitsOn()}
	}
	c, v := e.candidates[key], judge(sweep.Learn(ctx, known, it, step.Candidates(&p, &it), judge))
	if c.approved, c.waitsOn = v.approved, v.waitsOn; !v.closes {
		delete(e.candidates, key) // The plan had deferred it, and saw only its last events.
	}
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
			text := fmt.Sprint(count, " ", reason.says)
			if reason.says == waitingOnUs && e.countCandidates(func(c *candidate) bool { return c.waitsOn == "" }) > 0 {
				text = "at least " + text
			}
			counts = append(counts, text)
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
