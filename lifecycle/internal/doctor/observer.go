package doctor

import (
	"context"
	"errors"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// An observer is a source that notes what a plan reads through it.
type observer struct {
	sweep.Source
	stop context.CancelCauseFunc

	query  sweep.Query
	survey sweep.Survey
	layers layerBook

	mu       sync.Mutex
	open     map[item.Kind]int
	repos    map[string]int // open items, by repository
	labels   map[string]bool
	accounts accountBook
}

// List goes on where the server lacks a field, so that all such fields can be named.
// It does not go on if that would spend the last of the hour's points.
func (o *observer) List(ctx context.Context, query sweep.Query, sink sweep.Sink) error {
	query.OptionalFacts = true
	o.query = query
	if forRepo := query.ForRepo; forRepo != nil {
		query.ForRepo = func(repo string, file sweep.RepoFile) sweep.RepoNeeds {
			o.layers.note(repo, file)
			return forRepo(repo, file)
		}
	}
	observed := sink
	observed.Begin = func(survey sweep.Survey) {
		o.survey = survey
		for _, warning := range survey.Warnings {
			if errors.As(warning, new(read.OverBudget)) {
				o.stop(warning)
			}
		}
		sink.Begin(survey)
	}
	observed.Item = func(it item.Item) {
		o.note(&it, true)
		sink.Item(it)
	}
	return o.Source.List(ctx, query, observed)
}

// Read notes each whole history.
func (o *observer) Read(ctx context.Context, keys []sweep.Key, found func(sweep.Key, item.Item, error)) error {
	return o.Source.Read(ctx, keys, func(key sweep.Key, it item.Item, err error) {
		if err == nil {
			o.note(&it, false)
		}
		found(key, it, err)
	})
}

func (o *observer) note(it *item.Item, listed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if listed && !it.Closed {
		o.open[it.Kind]++
		o.repos[it.Repo]++
	}
	for _, label := range it.Labels {
		o.labels[label] = true
	}
	o.accounts.note(it)
}
