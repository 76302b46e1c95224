package sweep

import (
	"container/heap"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const (
	day           = 24 * time.Hour
	forecastWeeks = 26
)

// forecast plays a run a day from start on, with nobody acting, in the order
// and under the limit of a real one. It fills in each entry's next step and
// closing day, and counts the steps by week. Steps of the given status are the first run's.
func (p *Plan) forecast(start time.Time, taken result.Status) []result.Week {
	f := forecast{start: start, weeks: make([]result.Week, forecastWeeks), due: map[int][]*future{}}
	for i := range f.weeks {
		f.weeks[i].Start = start.Add(time.Duration(7*i) * day)
	}
	futures := make([]future, len(p.entries))
	for i, e := range p.entries {
		e.Next, e.ClosesAt = lifecycle.Due{}, time.Time{}
		futures[i] = future{entry: e, course: e.course}
		if e.Status == taken {
			f.takeStep(&futures[i], lifecycle.Due{Action: e.Action, At: start}, 0)
		} else {
			f.schedule(&futures[i], 0)
		}
	}
	limit := p.sweep.Policy.Limit
	if limit == 0 {
		// Nothing ever happens. Items still say when they fall due.
		limit, f.weeks = lifecycle.Unlimited, nil
	}
	var ready queue
	for run := 1; len(f.due) > 0 || len(ready) > 0; run++ {
		for _, item := range f.due[run] {
			heap.Push(&ready, item)
		}
		delete(f.due, run)
		ready.overtakeReminders(f.timeOf(run))
		for slots := limit; slots > 0 && len(ready) > 0; slots-- {
			item := heap.Pop(&ready).(*future)
			step := item.next
			if at := f.timeOf(run); at.Sub(step.At) >= day {
				step.At = at // it had to wait for a slot
			}
			if item.Next.Action == "" {
				item.Next = step
			}
			f.takeStep(item, step, run)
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
	course lifecycle.Course
	next   lifecycle.Due
}

func (f *forecast) timeOf(run int) time.Time { return f.start.AddDate(0, 0, run) }

// schedule files an item under the first run after the given one at which it is due.
func (f *forecast) schedule(item *future, run int) {
	if next, comes := item.course.Next(f.timeOf(run)); comes {
		item.next = next
		first := run + max(1, int((item.next.At.Sub(f.timeOf(run))+day-1)/day))
		f.due[first] = append(f.due[first], item)
	}
}

func (f *forecast) takeStep(item *future, step lifecycle.Due, run int) {
	week := &result.Week{}
	if run/7 < len(f.weeks) {
		week = &f.weeks[run/7]
	}
	switch step.Action {
	case lifecycle.MarkStale:
		week.Stale++
	case lifecycle.MarkRotten:
		week.Rotten++
	case lifecycle.Close:
		week.Close++
		item.ClosesAt = step.At
	case lifecycle.Remind:
		week.Remind++
	case lifecycle.Lock:
		week.Lock++
	default:
	}
	item.course = item.course.After(f.timeOf(run))
	f.schedule(item, run)
}

// A queue is a heap of the items that are due, most urgent first.
type queue []*future

// overtakeReminders lets a step of the lifecycle go first, if it has fallen due while a reminder waited for a run.
func (q *queue) overtakeReminders(now time.Time) {
	overtaken := false
	for _, item := range *q {
		if item.next.Action != lifecycle.Remind {
			continue
		}
		if next, _ := item.course.Next(now); next.Action != lifecycle.Remind {
			item.next, overtaken = next, true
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
func (q *queue) Push(item any)     { *q = append(*q, item.(*future)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
