package sweep

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// urgency puts rescues first, since their wait costs a person; then what was promised soonest.
func urgency(action item.Action) int {
	if isRescue(action) {
		return 0
	}
	return cmp.Or(1+slices.Index(result.Actions, action), math.MaxInt) // no action comes last
}

func isRescue(a item.Action) bool {
	return a == item.Revive || a == item.Freeze || a == item.Reopen || a == item.Restore
}

// A turn is a step's place in the queue for the limit.
type turn struct {
	action item.Action
	idle   time.Time
	ref    *result.Ref
}

func (a turn) compare(b turn) int {
	return cmp.Or(urgency(a.action)-urgency(b.action), a.idle.Compare(b.idle),
		cmp.Compare(a.ref.Repo, b.ref.Repo), a.ref.Number-b.ref.Number)
}

func (e *entry) turn() turn {
	if !e.hasStep() {
		return turn{action: item.None, ref: &e.Ref}
	}
	return turn{e.Action, e.course.IdleSince(), &e.Ref}
}

// order sorts the entries and applies the limit.
func (p *Plan) order() {
	slices.SortFunc(p.entries, func(a, b *entry) int { return a.turn().compare(b.turn()) })
	limit := p.sweep.Policy.Limit
	if limit != policy.Unlimited {
		p.Report.Limit = &limit
	}
	p.Report.Items = make([]*result.Item, len(p.entries))
	for i, e := range p.entries {
		p.Report.Items[i] = &e.Item
		if e.hasStep() && i < limit {
			e.Status = result.Planned
		} else if e.hasStep() {
			e.Status = result.Deferred
		}
	}
}

const forecastWeeks = 26

// forecast plays a run a day from start on, with nobody acting, in the order
// and under the limit of a real one. It fills in each entry's next step and
// closing day, and counts the steps by week. Steps of the given status are the first run's.
func (p *Plan) forecast(start time.Time, taken result.Status) []result.Week {
	f := forecast{start: start, weeks: make([]result.Week, forecastWeeks), due: map[int][]*future{}}
	for i := range f.weeks {
		f.weeks[i].Start = start.Add(time.Duration(7*i) * when.Day)
	}
	for _, e := range p.entries {
		e.Next, e.ClosesAt = step.Due{}, time.Time{}
		it := &future{entry: e, course: e.course}
		if e.Status == taken {
			f.takeStep(it, step.Due{Action: e.Action, At: start}, 0)
		} else {
			f.schedule(it, 0)
		}
	}
	limit := p.sweep.Policy.Limit
	if limit == 0 {
		// Nothing ever happens. Items still say when they fall due.
		limit, f.weeks = policy.Unlimited, nil
	}
	var ready queue
	for run := 1; len(f.due) > 0 || len(ready) > 0; run++ {
		for _, it := range f.due[run] {
			heap.Push(&ready, it)
		}
		delete(f.due, run)
		ready.overtakeReminders(f.timeOf(run))
		for slots := limit; slots > 0 && len(ready) > 0; slots-- {
			it := heap.Pop(&ready).(*future)
			step := it.next
			if at := f.timeOf(run); at.Sub(step.At) >= when.Day {
				step.At = at // it had to wait for a slot
			}
			if it.Next.At.IsZero() {
				it.Next = step
			}
			f.takeStep(it, step, run)
		}
	}
	return f.weeks
}

type forecast struct {
	start time.Time
	weeks []result.Week
	due   map[int][]*future // by the first run that could take their next step
}

type future struct {
	*entry
	course step.Course
	next   step.Due
}

func (f *forecast) timeOf(run int) time.Time { return f.start.AddDate(0, 0, run) }

// schedule files an item under the first run after the given one at which it is due.
func (f *forecast) schedule(it *future, run int) {
	if next, comes := it.course.Next(f.timeOf(run)); comes {
		it.next = next
		first := run + max(1, int((it.next.At.Sub(f.timeOf(run))+when.Day-1)/when.Day))
		f.due[first] = append(f.due[first], it)
	}
}

func (f *forecast) takeStep(it *future, step step.Due, run int) {
	if run/7 < len(f.weeks) {
		week := &f.weeks[run/7]
		counts := map[item.Action]*int{
			item.MarkStale: &week.Stale, item.MarkRotten: &week.Rotten, item.Close: &week.Close,
			item.Remind: &week.Remind, item.Lock: &week.Lock,
		}
		if count := counts[step.Action]; count != nil {
			*count++
		}
	}
	if step.Action == item.Close {
		it.ClosesAt = step.At
	}
	it.course = it.course.After(f.timeOf(run))
	f.schedule(it, run)
}

// A queue is a heap of the items that are due, most urgent first.
type queue []*future

// overtakeReminders lets a step of the lifecycle go first, if it has fallen due while a reminder waited for a run.
func (q *queue) overtakeReminders(now time.Time) {
	overtaken := false
	for _, it := range *q {
		if it.next.Action != item.Remind {
			continue
		}
		if next, _ := it.course.Next(now); next.Action != item.Remind {
			it.next, overtaken = next, true
		}
	}
	if overtaken {
		heap.Init(q)
	}
}

func (f *future) turn() turn { return turn{f.next.Action, f.course.IdleSince(), &f.Ref} }

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].turn().compare(q[j].turn()) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(it any)       { *q = append(*q, it.(*future)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
