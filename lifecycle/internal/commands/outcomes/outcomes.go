// Package outcomes finds, in the items' histories, what really came of the reaper's steps.
package outcomes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Find reads the items of the sweep's scope that have changed since some time, which
// it works out from the source's clock. It returns the report, and the error that cut it short, if one did.
func Find(
	ctx context.Context, s sweep.Sweep, source tracker.Source, since func(now time.Time) time.Time,
) (*result.Outcomes, error) {
	policies, roles := sweep.NewPolicies(s.Policy), sweep.NewRoles(source)
	r := &result.Outcomes{Version: result.Version}
	setTimes := func() {
		r.At = s.Now().UTC().Truncate(time.Second)
		r.Since = since(r.At).UTC()
	}
	setTimes() // for a source that never answers
	var mu sync.Mutex
	byRepo, strangers := map[string][]outcome{}, map[string]bool{}
	gathering := sweep.Gathering{
		Source: source, Progress: s.Progress,
		Query: tracker.Query{Scope: s.Scope, UpdatedSince: since}, Policies: []*sweep.Policies{policies},
		Begin: func(survey tracker.Survey) {
			r.Warnings = result.Texts(survey.Warnings)
			setTimes()
		},
		Take: func(it *item.Item) bool {
			policy := policies.For(it.Repo)
			history := replay.Explain(policy, *it, r.At)
			mayBeAStep := func(m replay.Moment) bool {
				return !m.Event.At.Before(r.Since) && (m.Own || m.Robot && m.Event.Type == item.WasClosed)
			}
			if it.Partial && (!it.Horizon.Before(r.Since) || slices.ContainsFunc(history, mayBeAStep)) {
				return false
			}
			outcomeOf := func(it item.Item) outcome {
				o := follow(policy, &it, replay.Explain(policy, it, r.At), r.Since)
				o.protest.HoldsLock = o.isProtested() && step.HoldsLock(policy, it, r.At)
				return o
			}
			o := follow(policy, it, history, r.Since)
			if o != (outcome{}) {
				o = outcomeOf(sweep.Learn(ctx, roles, *it, step.CandidatesFor(policy, it), outcomeOf))
			}
			mu.Lock()
			defer mu.Unlock()
			if o != (outcome{}) {
				byRepo[it.Repo] = append(byRepo[it.Repo], o)
				r.Items = append(r.Items, result.ItemOutcome{
					Ref:      result.RefTo(it),
					MarkedAt: o.marked, RescuedAt: o.rescued, ClosedAt: o.closed, ReopenedAt: o.reopened,
				})
			}
			for _, m := range history {
				if !m.Own && !m.Event.At.Before(r.Since) && m.Event.Text.Marker != nil {
					strangers[m.Event.Actor.String()] = true
				}
			}
			return true
		},
	}
	problems, stopped := gathering.Run(ctx)
	r.Warnings = append(r.Warnings, roles.Warnings()...)
	for _, account := range slices.Sorted(maps.Keys(strangers)) {
		r.Warnings = append(r.Warnings, "the notices of "+account+` are not counted; if that account ran the reaper, `+
			`list it under "reapers" in the policy`)
	}
	r.Errors, r.Complete, r.API = problems, len(problems) == 0, source.Usage()
	sumUp(r, byRepo)
	return r, stopped
}

func sumUp(r *result.Outcomes, byRepo map[string][]outcome) {
	type counts = result.OutcomeCounts
	weeks := map[time.Time]*counts{}
	for repo, outcomes := range byRepo {
		row := result.RepoOutcomes{Repo: repo}
		add := func(at time.Time, count func(*counts)) {
			if !at.IsZero() {
				monday := at.UTC().Truncate(7 * when.Day) // Go counts time from a Monday.
				weeks[monday] = cmp.Or(weeks[monday], &counts{})
				count(&r.OutcomeCounts)
				count(&row.OutcomeCounts)
				count(weeks[monday])
			}
		}
		for _, o := range outcomes {
			add(o.marked, func(c *counts) { c.Marked++ })
			add(o.rescued, func(c *counts) { c.Rescued++ })
			add(o.closed, func(c *counts) { c.Closed++ })
			add(o.reopened, func(c *counts) { c.Reopened++ })
			if o.isProtested() {
				add(o.protest.CommentedAt, func(c *counts) { c.Protested++ })
				r.Protests = append(r.Protests, o.protest)
			}
		}
		r.ByRepo = append(r.ByRepo, row)
	}
	for _, monday := range slices.SortedFunc(maps.Keys(weeks), time.Time.Compare) {
		r.ByWeek = append(r.ByWeek, result.WeekOutcomes{Start: monday, OutcomeCounts: *weeks[monday]})
	}
	slices.SortFunc(r.ByRepo, func(a, b result.RepoOutcomes) int {
		return cmp.Or(b.Closed-a.Closed, b.Marked-a.Marked, result.CompareNames(a.Repo, b.Repo))
	})
	slices.SortFunc(r.Items, func(a, b result.ItemOutcome) int {
		return cmp.Or(result.CompareNames(a.Repo, b.Repo), a.Number-b.Number)
	})
	slices.SortFunc(r.Protests, func(a, b result.Protest) int {
		return cmp.Or(a.CommentedAt.Compare(b.CommentedAt), result.CompareNames(a.Repo, b.Repo), a.Number-b.Number)
	})
}

// An outcome says when each thing first happened to one item. A time is zero if it did not.
type outcome struct {
	marked, rescued, closed, reopened time.Time
	protest                           result.Protest
}

func (o outcome) isProtested() bool { return !o.protest.CommentedAt.IsZero() }

var comments = []item.EventType{item.Commented, item.Reviewed, item.Replied}

// follow works out what came of the steps that the reaper took on an item at or after since.
func follow(p *policy.Policy, it *item.Item, history []replay.Moment, since time.Time) (o outcome) {
	var (
		stage     item.Stage
		markHolds bool      // no close has come after the latest mark
		answered  time.Time // a rescue that the labels do not show yet
		closedAt  time.Time // zero unless it is closed for inactivity
	)
	for n, m := range history {
		e := m.Event
		switch {
		case e.At.Before(since):
		case m.Announces.IsMark():
			o.marked, markHolds = cmp.Or(o.marked, e.At), true
		case m.ForInactivity:
			o.closed, closedAt = cmp.Or(o.closed, e.At), e.At
		case closedAt.IsZero():
		case e.Type == item.Reopened:
			o.reopened, o.protest, closedAt = cmp.Or(o.reopened, e.At), result.Protest{}, time.Time{}
		case slices.Contains(comments, e.Type) && !m.Own && !m.Robot && !e.Spam:
			if !o.isProtested() {
				o.protest = result.Protest{
					Ref: result.RefTo(it), ClosedAt: closedAt, CommentedAt: e.At, By: e.Actor.String(),
				}
			}
			o.protest.Answered = p.IsMaintainer(e.Actor)
		}
		markHolds = markHolds && (!stage.IsMark() || !beginsUndo(p, it, history, n))
		if markHolds && stage.IsMark() && (m.Stage == item.Fresh || m.Stage == item.Frozen) {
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

// beginsUndo reports whether history[n], which comes while the item is marked, is the first write of an undo.
// That may be made with another token than the run's. The first moment is the item's opening.
func beginsUndo(p *policy.Policy, it *item.Item, history []replay.Moment, n int) bool {
	m := history[n]
	marker := m.Event.Text.Marker
	switch {
	case marker != nil && *marker == undo.Marker:
		return true
	case m.Announces == item.Revive && m.Event.Text.Commands != nil,
		m.Own && m.Event.Type.Opposite() != "" && !m.Stage.IsMark():
		// The reaper ends a cycle by itself only for an exemption or a push.
		d := step.Decide(p, it.Before(n-1), m.Event.At)
		return d.Action != item.Revive || !p.HideOldNotices && lastNoticeIsHidden(history[:n])
	}
	return !p.HideOldNotices && !m.Stage.IsMark() && takesMarkOff(p, history[n:]) && lastNoticeIsHidden(history[:n])
}

func lastNoticeIsHidden(history []replay.Moment) bool {
	for _, m := range slices.Backward(history) {
		if m.Announces.LeadsToClose() {
			return m.Event.Hidden
		}
	}
	return false
}

// takesMarkOff reports whether one account changes only labels and assignees until a stale or rotten label is off.
func takesMarkOff(p *policy.Policy, history []replay.Moment) bool {
	for _, m := range history {
		if e := m.Event; e.Type.Opposite() == "" || e.Actor != history[0].Event.Actor {
			break
		} else if e.Type == item.Unlabeled && p.Marks(e.Name) {
			return true
		}
	}
	return false
}
