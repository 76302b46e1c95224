package schedule

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// behind holds the owners, repositories and items that answering sweeps have failed on. They get sweeps of
// their own, which look back to before the failure, so that the look-back can move on for all the others.
type behind struct {
	places map[target.Target]gap
	next   time.Time // the earliest start of their next sweep
}

// A gap is a time in which people may have gone unanswered.
type gap struct{ from, to time.Time }

// failedPlaces returns where a sweep failed, and whether it dealt with everything else.
func failedPlaces(r *result.Report) (places []target.Target, restDone bool) {
	for _, problem := range r.Errors {
		place, err := target.Parse(problem.Target)
		switch {
		case errors.Is(problem.Err, sweep.ErrBrake): // it holds back no answer
		case err != nil:
			return nil, false
		default:
			places = append(places, place)
		}
	}
	// What a step's own limit or the brake defers is nobody's request, and waits for a full sweep.
	statuses := r.Totals().Statuses
	taken := statuses[result.Planned] + statuses[result.Done] + statuses[result.Failed] + statuses[result.Changed]
	return places, statuses[result.Deferred] == 0 || r.Limit != nil && taken < *r.Limit || r.Limit == nil
}

func (b *behind) add(places []target.Target, g gap) {
	if b.places == nil {
		b.places = map[target.Target]gap{}
	}
	for _, place := range places {
		wider := g
		if known, has := b.places[place]; has {
			wider.to = when.Later(known.to, g.to)
			if known.from.Before(g.from) {
				wider.from = known.from
			}
		}
		b.places[place] = wider
	}
}

// due returns the places to sweep now, and the time that covers all their gaps.
func (b *behind) due(now time.Time) (places []target.Target, all gap) {
	// By then a command has lapsed. So an item that has been deleted is not tried for ever.
	maps.DeleteFunc(b.places, func(_ target.Target, g gap) bool { return now.Sub(g.to) > firstLookBack })
	if now.Before(b.next) {
		return nil, all
	}
	all.from = now
	for place, g := range b.places {
		places, all.to = append(places, place), when.Later(all.to, g.to)
		if g.from.Before(all.from) {
			all.from = when.Later(g.from, now.Add(-firstLookBack))
		}
	}
	slices.SortFunc(places, func(a, b target.Target) int { return strings.Compare(a.String(), b.String()) })
	return places, all
}

// record takes in the sweep of the places that were due.
func (b *behind) record(r *result.Report, start time.Time, all gap) {
	const share = 50 // These sweeps spend at most a fiftieth of the points, however long a failure lasts.
	if r.API.HourlyPoints > 0 {
		b.next = start.Add(share * time.Hour / time.Duration(r.API.HourlyPoints) * time.Duration(r.API.Points))
	}
	if places, restDone := failedPlaces(r); restDone {
		earlier := b.places
		b.places = nil
		for _, place := range places {
			if g, has := earlier[place]; has {
				b.add([]target.Target{place}, g)
			} else {
				b.add([]target.Target{place}, all)
			}
		}
	}
}
