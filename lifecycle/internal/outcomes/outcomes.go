// Package outcomes finds, in the items' histories, what really came of the reaper's steps.
package outcomes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// Find reads the items of the sweep's scope that have changed since some time, which
// it works out from the source's clock. It returns the report, and the error that cut it short, if one did.
func Find(
	ctx context.Context, s sweep.Sweep, source sweep.Source, since func(now time.Time) time.Time,
) (*result.Outcomes, error) {
	policies := sweep.NewPolicies(s.Policy)
	r := &result.Outcomes{Version: result.Version}
	setTimes := func() {
		r.At = s.Now().UTC().Truncate(time.Second)
		r.Since = since(r.At).UTC()
	}
	setTimes() // for a source that never answers
	var (
		mu        sync.Mutex
		byRepo    = map[string][]outcome{}
		strangers = map[string]bool{}
	)
	gathering := sweep.Gathering{
		Source: source, Progress: s.Progress,
		Query: sweep.Query{Scope: s.Scope, UpdatedSince: since}, Policies: []*sweep.Policies{policies},
		Begin: func(survey sweep.Survey) {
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
			o := follow(policy, it, history, r.Since)
			mu.Lock()
			defer mu.Unlock()
			if o != (outcome{}) {
				byRepo[it.Repo] = append(byRepo[it.Repo], o)
			}
			for _, m := range history {
				if !m.Own && !m.Event.At.Before(r.Since) && item.GistOf(m.Event.Text).Marker != nil {
					strangers[m.Event.Actor.String()] = true
				}
			}
			return true
		},
	}
	problems, stopped := gathering.Run(ctx)
	for _, account := range slices.Sorted(maps.Keys(strangers)) {
		r.Warnings = append(r.Warnings, "the notices of "+account+` are not counted; if that account ran the reaper, `+
			`list it under "reapers" in the policy`)
	}
	r.Errors, r.Complete, r.API = problems, len(problems) == 0, source.Usage()
	sumUp(r, byRepo)
	return r, stopped
}

func sumUp(r *result.Outcomes, byRepo map[string][]outcome) {
	weeks := map[time.Time]*result.OutcomeCounts{}
	weekOf := func(t time.Time) *result.OutcomeCounts {
		monday := t.UTC().Truncate(7 * 24 * time.Hour) // Go counts time from a Monday.
		weeks[monday] = cmp.Or(weeks[monday], &result.OutcomeCounts{})
		return weeks[monday]
	}
	for repo, outcomes := range byRepo {
		row := result.RepoOutcomes{Repo: repo}
		for _, o := range outcomes {
			o.count(func(time.Time) *result.OutcomeCounts { return &r.OutcomeCounts })
			o.count(func(time.Time) *result.OutcomeCounts { return &row.OutcomeCounts })
			o.count(weekOf)
			if o.protest != nil {
				r.Protests = append(r.Protests, *o.protest)
			}
		}
		r.ByRepo = append(r.ByRepo, row)
	}
	for _, monday := range slices.SortedFunc(maps.Keys(weeks), time.Time.Compare) {
		r.ByWeek = append(r.ByWeek, result.WeekOutcomes{Start: monday, OutcomeCounts: *weeks[monday]})
	}
	slices.SortFunc(r.ByRepo, func(a, b result.RepoOutcomes) int {
		return cmp.Or(b.Closed-a.Closed, b.Marked-a.Marked, cmp.Compare(a.Repo, b.Repo))
	})
	slices.SortFunc(r.Protests, func(a, b result.Protest) int {
		return cmp.Or(a.CommentedAt.Compare(b.CommentedAt), cmp.Compare(a.Repo, b.Repo), a.Number-b.Number)
	})
}
