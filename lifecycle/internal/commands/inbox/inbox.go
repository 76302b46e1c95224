// Package inbox lists what waits on the maintainers. It reads the same ask and the same protest as a sweep does.
package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Find reads the open items of the sweep's scope, and those closed since some time, which it works
// out from the source's clock. It returns the inbox, and the error that cut it short, if one did.
func Find(
	ctx context.Context, s sweep.Sweep, source tracker.Source, since func(now time.Time) time.Time,
) (*result.Inbox, error) {
	f := &finder{policies: sweep.NewPolicies(s.Policy), roles: sweep.NewRoles(source), Inbox: result.Inbox{
		Version: result.Version, Counts: noCounts(), ByRepo: map[string]map[result.Why]int{},
	}}
	setTimes := func() {
		f.At = s.Now().UTC().Truncate(time.Second)
		f.Since, f.now = since(f.At).UTC(), s.Now()
	}
	setTimes()
	gathering := sweep.Gathering{
		Source: withoutLocks{source}, Progress: s.Progress, Policies: []*sweep.Policies{f.policies},
		Query: tracker.Query{
			Scope: s.Scope, Facts: policy.FactAsks | policy.FactReviews,
			ClosedWithin: max(f.At.Sub(f.Since), 0) + when.Day, // the source's clock may be ahead of this one
		},
		Begin: func(survey tracker.Survey) {
			f.Warnings = result.Texts(survey.Warnings)
			setTimes()
		},
		Take: func(it *item.Item) bool { return f.take(ctx, it) },
	}
	problems, stopped := gathering.Run(ctx)
	f.Warnings = slices.Concat(result.Texts(f.traces.Warnings(f.now)), f.Warnings, f.roles.Warnings())
	f.Errors, f.Complete, f.API = problems, len(problems) == 0, source.Usage()
	slices.SortFunc(f.Items, func(a, b result.Waiting) int {
		return cmp.Or(slices.Index(result.Whys, a.Why)-slices.Index(result.Whys, b.Why),
			a.Since.Compare(b.Since), result.CompareNames(a.Repo, b.Repo), a.Number-b.Number)
	})
	return &f.Inbox, stopped
}

func noCounts() map[result.Why]int {
	counts := map[result.Why]int{}
	for _, why := range result.Whys {
		counts[why] = 0
	}
	return counts
}

// withoutLocks is a source that does not search for the items that are due a lock.
type withoutLocks struct{ tracker.Source }

func (w withoutLocks) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	if forRepo := q.ForRepo; forRepo != nil {
		q.ForRepo = func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
			needs := forRepo(repo, file)
			needs.Locks = nil
			return needs
		}
	}
	return w.Source.List(ctx, q, sink)
}

type finder struct {
	policies *sweep.Policies
	roles    *sweep.Roles
	traces   sweep.Traces
	now      time.Time

	mu sync.Mutex
	result.Inbox
}

// A wait says why an item is in the inbox, and since when. The zero wait leaves it out.
type wait struct {
	why   result.Why
	since time.Time
}

func (f *finder) take(ctx context.Context, read *item.Item) (enough bool) {
	p := f.policies.For(read.Repo)
	if read.Partial && (!tailTells(p, read, f.now) || !sweep.TailShowsTraces(p, read, f.now)) {
		return false
	}
	type answer struct {
		wait
		overdue bool
	}
	isAuthor := func(c step.Candidate) bool { return strings.EqualFold(c.Login, read.Author.Login) }
	it := sweep.Learn(ctx, f.roles, *read, slices.DeleteFunc(step.Candidates(p, read), isAuthor),
		func(it item.Item) answer { return answer{f.waitOf(p, it), sweep.IsOverdue(p, &it, f.now)} })
	f.traces.See(p, &it, f.now)
	w := f.waitOf(p, it)
	if w.why == "" {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ByRepo[it.Repo] == nil {
		f.ByRepo[it.Repo] = noCounts()
	}
	f.Counts[w.why]++
	f.ByRepo[it.Repo][w.why]++
	if w.why != result.WhyBacklog {
		f.Items = append(f.Items,
			result.Waiting{Ref: result.RefTo(&it), Author: it.Author.String(), Why: w.why, Since: w.since.UTC()})
	}
	return true
}

func (f *finder) waitOf(p *policy.Policy, it item.Item) wait {
	h := history.Read(p, withoutRoleOfAuthor(it), f.now)
	defer h.Release()
	switch talk := h.Talk(); {
	case h.Ignored != nil:
		return wait{}
	case it.Closed:
		return protestIn(replay.Run(h), f.Since)
	case isSetAside(h), talk.WaitsOn() == policy.TheAuthor:
		return wait{}
	case isProjectsOwn(h):
	case !talk.AnsweredAt.IsZero():
		return wait{result.WhyAnswered, talk.AnsweredAt}
	case !talk.ApprovedAt.IsZero():
		return wait{result.WhyApproved, talk.ApprovedAt}
	case !talk.MaintainerSpoke:
		return wait{result.WhyUnanswered, it.CreatedAt}
	case it.Kind == item.PullRequest:
		return wait{result.WhyReview, talk.LastWord}
	}
	return wait{why: result.WhyBacklog}
}

// withoutRoleOfAuthor lets the author go by membership. That role is never asked for the
// item itself, so its row would otherwise depend on which items were read before it.
func withoutRoleOfAuthor(it item.Item) item.Item {
	if it.Author.Role != item.Triager {
		return it
	}
	return it.WithRoles(func(login string) item.Role {
		if strings.EqualFold(login, it.Author.Login) {
			return item.Reader
		}
		return ""
	})
}

func protestIn(s *replay.State, since time.Time) wait {
	c := s.Closure()
	if len(c.Unanswered()) == 0 || c.By.At.Before(since) || s.Stage() == item.Frozen {
		return wait{}
	}
	return wait{result.WhyProtest, c.Unanswered()[0].At}
}

func isSetAside(h *history.History) bool {
	return h.Item.Draft || h.Rule.Freeze && h.HasLabelOf(item.Frozen)
}

// isProjectsOwn reports whether a robot opened the item, or a maintainer the issue. Nobody waits there for a word.
func isProjectsOwn(h *history.History) bool { return !h.HeedsWords() }

// tailTells reports whether a partial history gives the same row as the whole one.
func tailTells(p *policy.Policy, it *item.Item, now time.Time) bool {
	h := history.Read(p, withoutRoleOfAuthor(*it), now)
	defer h.Release()
	talk := h.Talk()
	changesQuestionLabel := func(a *history.Act) bool {
		return a.ChangesLabel() && glob.Listed(p.NeedsInfo.Labels, a.Name)
	}
	switch {
	case it.Closed:
		return false
	case it.Draft, h.Ignored != nil && h.Ignored.WaitingOn == "" && h.Ignored.Approved == nil,
		isSetAside(h) && !p.AnyRule(func(r *policy.Rule) bool { return !r.Freeze }):
		return true
	case it.Kind == item.PullRequest: // no timeline shows its review threads
		return false
	case talk.HasNeedsInfo(), slices.ContainsFunc(h.Acts, changesQuestionLabel):
		return false
	case isProjectsOwn(h):
		return true
	}
	// A maintainer's word leaves nothing before it that matters. Only the last edit of the description is in sight.
	return (talk.MaintainerSpoke || it.Horizon.IsZero()) && !slices.ContainsFunc(h.Acts, history.Is(item.Edited))
}
