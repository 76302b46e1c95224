package read

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// This file keeps one long history, and one recent sweep, to a share of the hour's points.

// ErrTooLong is why an item is left whose history would take more than its share.
var ErrTooLong = errors.New("the history is too long for the points that are left this hour; pass --max-wait 1h")

// A paging counts the further pages of one item's history. Each costs a point.
type paging struct {
	key   tracker.Key
	pages int
}

// countPage refuses a page that would take a history past its share of the points that no step needs.
// The share shrinks with each history that is given up, so that many of them cannot use up the points either.
// One page more than last time is always allowed, so a step that is begun can read its item again.
func (r *Reader) countPage() error {
	const shares = 4
	if r.paging == nil || r.reserve.Needed == nil {
		return nil
	}
	r.paging.pages++
	left, last := r.conn.LastPoints(r.paging.key.Repo)
	if !last || r.paging.pages <= r.PointsToRead(r.paging.key) {
		return nil
	}
	if kept, _ := r.reserve.Needed(); r.paging.pages*shares*int(1+r.tooLong.Load()) > left-kept {
		r.tooLong.Add(1)
		return ErrTooLong
	}
	return nil
}

// PointsToRead returns what it costs to read an item whole, as far as earlier reads have shown.
func (r *Reader) PointsToRead(key tracker.Key) int {
	if extra, known := r.extraPoints.Load(key); known {
		return 1 + extra.(int)
	}
	return 1
}

func (r *Reader) noteExtraPoints(key tracker.Key, points int) {
	if points > 0 {
		r.extraPoints.Store(key, points)
	}
}

// pointsToReadWhole leaves out further pages.
func (r *Reader) pointsToReadWhole(items int) int {
	return items * (fetchesOfTail(r.facts) + fetchesOfWhole) / fetchesAPoint
}

// rationAnswers keeps a recent sweep from spending the points of the next full one. Every comment may start a recent
// sweep, so below a mark it reads only the items that were named, and those on which people spoke last.
func (s *survey) rationAnswers() {
	const (
		mark       = 900 // of a workflow's 1,000 points, which leaves half of them after thirty comments
		alwaysRead = 20
	)
	keys := slices.SortedFunc(maps.Keys(s.picked), func(a, b tracker.Key) int {
		return cmp.Or(s.picked[b].spokenAt.Compare(s.picked[a].spokenAt), cmp.Compare(a.ID, b.ID))
	})
	keys = slices.DeleteFunc(keys, func(key tracker.Key) bool { return s.picked[key].named })
	for _, keys := range byAccount(s.Reader, keys, repoOfKey) {
		left, limited := s.conn.PointsLeft(keys[0].Repo)
		most := max(alwaysRead, (left-mark)*fetchesAPoint/s.pointsToReadWhole(fetchesAPoint))
		if !limited || len(keys) <= most {
			continue
		}
		for _, key := range keys[most:] {
			delete(s.picked, key)
		}
		s.warn("%d items have changed, and only the %d with the latest comments are read, "+
			"to leave this hour's %d points to a full sweep", len(keys), most, left)
	}
}

// withNeed adds the remedy to a rate limit that ends a reading with no reserve, which has to be whole to be of use.
func (r *Reader) withNeed(err error, points int) error {
	if r.reserve.Needed != nil || !errors.Is(err, transport.RateLimited) {
		return err
	}
	return fmt.Errorf("%w. This command starts afresh each time, and needs about %d points in all: "+
		"pass --max-wait 1h, %s", err, points, morePoints)
}
