package sweep

import (
	"container/heap"
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const forecastWeeks = 26

// forecast plays a run a day from start on, with nobody acting, in the order
// and under the limits of a real one. It fills in each entry's next step and
// closing day, and counts the steps by week. Steps of the given status are the first run's.
// The brake waits for a person, so the dates leave it out, and a warning names the first run that it would hold.
func (p *Plan) forecast(start time.Time, taken result.Status) (weeks []result.Week, warnings []string) {
	f := forecast{
		start: start, weeks: make([]result.Week, forecastWeeks),
		due: map[int][]*forecastItem{}, ready: map[lane]*queue{},
	}
	for i := range f.weeks {
		f.weeks[i].Start = start.Add(time.Duration(7*i) * when.Day)
	}
	f.quota = quota{all: p.quota.all, bySteps: p.quota.bySteps}
	if f.quota.all == 0 {
		// Nothing ever happens. Items still say when they fall due.
		f.quota.all, f.weeks = policy.Unlimited, nil
	}
	for _, e := range p.entries {
		e.Next, e.ClosesAt = step.Due{}, time.Time{}
		it := &forecastItem{entry: e, course: e.course, claim: e.claim()}
		it.claim.held = false // a later run asks again
		if e.Status == taken {
			f.takeStep(it, step.Due{Action: e.Action, At: start}, 0)
		} else {
			f.schedule(it, 0)
		}
	}
	for run := 1; len(f.due) > 0 || len(f.ready) > 0; run++ {
		f.queueDue(run)
		if due := f.countIdle(); p.brake != nil && due > *p.brake && warnings == nil && !p.quota.braked {
			warnings = []string{fmt.Sprintf("if nobody acts, the brake will hold back the run of %s: "+
				"%d due for idleness, and it allows %d", when.Date(f.timeOf(run)), due, *p.brake)}
		}
		f.play(run)
	}
	return f.weeks, warnings
}

type forecast struct {
	start time.Time
	quota quota
	weeks []result.Week
	due   map[int][]*forecastItem // by the first run that could take their next step
	ready map[lane]*queue         // due already; none is empty
	stuck int                     // due a step for idleness whose limit is 0
}

// A lane holds steps that the limits treat alike, so that a run need not look at each one that has to wait.
type lane struct {
	action      item.Action
	idle, asked bool
}

// A forecastItem is an entry as it will be at some later run.
type forecastItem struct {
	*entry
	course step.Course
	next   step.Due
	claim  claim // of the next step
	turn   turn
}

func (f *forecast) timeOf(run int) time.Time { return f.start.AddDate(0, 0, run) }

// schedule files an item under the first run after the given one at which it is due.
func (f *forecast) schedule(it *forecastItem, run int) {
	if next, comes := it.course.Next(f.timeOf(run)); comes {
		it.next = next
		first := run + max(1, int((it.next.At.Sub(f.timeOf(run))+when.Day-1)/when.Day))
		f.due[first] = append(f.due[first], it)
	}
}

// queueDue queues the items that are due at a run. Those whose turn may have changed while they waited queue anew.
func (f *forecast) queueDue(run int) {
	now, items := f.timeOf(run), f.due[run]
	delete(f.due, run)
	for l, waiting := range f.ready {
		if l.asked || l.action == item.Remind {
			items = append(items, *waiting...)
			delete(f.ready, l)
		}
	}
	for _, it := range items {
		if it.next.Action == item.Remind {
			if next, _ := it.course.Next(now); next.Action != item.Remind {
				it.next = next // a step of the lifecycle has fallen due meanwhile
			}
		}
		if it.claim.action != it.next.Action {
			it.claim = claim{action: it.next.Action, idle: true}
		}
		if !f.quota.allows(it.claim) {
			f.setAside(it, run)
			continue
		}
		it.turn = it.claim.turn(it.course, &it.Ref, now)
		l := lane{it.claim.action, it.claim.idle, !it.claim.askedAt.IsZero()}
		if f.ready[l] == nil {
			f.ready[l] = &queue{}
		}
		heap.Push(f.ready[l], it)
	}
}

// setAside is for a step whose limit is 0. It never comes, but a reminder can still be overtaken by the lifecycle.
func (f *forecast) setAside(it *forecastItem, run int) {
	if rest := it.course.WithoutReminders(); it.next.Action == item.Remind {
		if _, comes := rest.Next(f.timeOf(run)); comes {
			it.course = rest
			f.schedule(it, run)
			return
		}
	}
	if it.Next.At.IsZero() {
		it.Next = it.next
	}
	if it.claim.idle {
		f.stuck++
	}
}

func (f *forecast) countIdle() int {
	count := f.stuck
	for l, waiting := range f.ready {
		if l.idle {
			count += len(*waiting)
		}
	}
	return count
}

// play takes the steps of one run.
func (f *forecast) play(run int) {
	for q := f.quota.clone(); ; {
		var first *forecastItem
		var from lane
		for l, waiting := range f.ready {
			if it := (*waiting)[0]; q.allows(it.claim) && (first == nil || it.turn.compare(first.turn) < 0) {
				first, from = it, l
			}
		}
		if first == nil {
			return
		}
		q.take(first.claim)
		if heap.Pop(f.ready[from]); len(*f.ready[from]) == 0 {
			delete(f.ready, from)
		}
		step := first.next
		if at := f.timeOf(run); at.Sub(step.At) >= when.Day {
			step.At = at // it had to wait for a slot
		}
		if first.Next.At.IsZero() {
			first.Next = step
		}
		f.takeStep(first, step, run)
	}
}

func (f *forecast) takeStep(it *forecastItem, step step.Due, run int) {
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
	it.course, it.claim = it.course.After(f.timeOf(run)), claim{}
	f.schedule(it, run)
}

// A queue is a heap of the items that are due, most urgent first.
type queue []*forecastItem

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].turn.compare(q[j].turn) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(it any)       { *q = append(*q, it.(*forecastItem)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// Foresee returns what a plan with no limit says of an item that is so decided, and whether it lists the item.
func (s Sweep) Foresee(it *item.Item, d *step.Decision, at time.Time) (fate result.Fate, listed bool) {
	e := newEntry(it, d)
	if e.hasStep() {
		e.Status = result.Planned
	}
	alone := Plan{sweep: Sweep{Policy: &policy.Policy{Limit: policy.Unlimited}}, entries: []*entry{e}}
	alone.forecast(at, result.Planned)
	return result.Fate{Rule: e.Rule, Action: e.Action, Next: e.Next, ClosesAt: e.ClosesAt}, s.isReported(it, d)
}
