// Package outcomes finds, in the items' histories, what really came of the reaper's steps.
package outcomes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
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
			acts := history.Read(policy, *it, r.At).Acts
			mayBeAStep := func(a *history.Act) bool {
				return !a.At.Before(r.Since) && (a.Own || a.Bot && a.Type == item.WasClosed)
			}
			if it.Partial && (!it.Horizon.Before(r.Since) || slices.ContainsFunc(acts, mayBeAStep)) {
				return false
			}
			outcomeOf := func(it item.Item) outcome { return follow(history.Read(policy, it, r.At), r.Since) }
			o := outcomeOf(*it)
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
			if p := o.protest; p != (protest{}) {
				people := strings.Split(p.people, "\n")
				r.Protests = append(r.Protests, result.Protest{
					Ref: result.RefTo(it), ClosedAt: p.closedAt, CommentedAt: p.commentedAt,
					By: people[0], People: people, Answered: p.answered, HoldsLock: p.holdsLock,
				})
			}
			for _, a := range acts {
				if !a.Own && !a.At.Before(r.Since) && a.Text.Marker != nil {
					strangers[a.Actor.String()] = true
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
			add(o.protest.commentedAt, func(c *counts) { c.Protested++ })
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
