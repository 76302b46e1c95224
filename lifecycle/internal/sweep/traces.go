package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// longestPause is how long a step may stay due. A weekly schedule takes it in time.
const longestPause = 8 * when.Day

// Traces is what the items show of earlier runs: that they have stopped, or that they used another account.
// It is safe for concurrent use. The zero Traces has seen nothing.
type Traces struct {
	mu        sync.Mutex
	lastWrite time.Time
	noticed   bool // a marker shows that it was the reaper, and not a workflow that shares its account
	items     map[tracker.Key]trace
}

// A trace is what one item gives cause to warn of.
type trace struct {
	overdue  bool
	stranger string // the account of its latest notice, if that does not count
}

// See takes in an item, in place of what was seen of it before.
func (t *Traces) See(p *policy.Policy, it *item.Item, now time.Time) {
	t.mu.Lock()
	paused := now.Sub(t.lastWrite) > longestPause // Once a recent write is seen, no step needs a second decision.
	t.mu.Unlock()
	found := trace{paused && IsOverdue(p, it, now), strangerOn(p, it)}
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range it.Events {
		if e := &it.Events[i]; isReaper(p, e.Actor) && (e.Text.Marker != nil || changesMark(p, e)) {
			t.lastWrite, t.noticed = when.Later(t.lastWrite, e.At), t.noticed || e.Text.Marker != nil
		}
	}
	if t.items == nil {
		t.items = map[tracker.Key]trace{}
	}
	if t.items[tracker.KeyOf(it)] = found; found == (trace{}) {
		delete(t.items, tracker.KeyOf(it))
	}
}

func isReaper(p *policy.Policy, a item.Actor) bool { return p.IsSelf(a) || p.IsListedReaper(a) }

func changesMark(p *policy.Policy, e *item.Event) bool {
	return (e.Type == item.Labeled || e.Type == item.Unlabeled) && p.Marks(e.Name)
}

func isMarked(p *policy.Policy, it *item.Item) bool {
	return !it.Closed && slices.ContainsFunc(it.Labels, p.Marks)
}

// TailShowsTraces reports whether a partial history is enough for [Traces.See].
func TailShowsTraces(p *policy.Policy, it *item.Item, now time.Time) bool {
	return now.Sub(it.Horizon) > longestPause && (!isMarked(p, it) || !step.Decide(p, *it, now).Unsettled)
}

// IsOverdue reports whether a marked item is due a step that it was due over 8 days ago too.
func IsOverdue(p *policy.Policy, it *item.Item, now time.Time) bool {
	if !isMarked(p, it) {
		return false
	}
	d, then := step.Decide(p, *it, now), now.Add(-longestPause-time.Second)
	if d.Action == item.None || d.Unsettled || it.CreatedAt.After(then) {
		return false
	}
	was := *it
	if n := slices.IndexFunc(it.Events, func(e item.Event) bool { return e.At.After(then) }); n >= 0 {
		was = it.Before(n)
	}
	if it.UpdatedAt.After(then) {
		was.Head = "" // it may have moved since
	}
	return isMarked(p, &was) && step.Decide(p, was, then).Action == d.Action
}

// strangerOn returns the account that posted the item's latest notice, if the reaper would have to post that again.
// Anyone can paste a marker, so it takes a robot, a member, or an account that marked the item too.
func strangerOn(p *policy.Policy, it *item.Item) string {
	for _, e := range slices.Backward(it.Events) {
		m := e.Text.Marker
		if m == nil {
			continue
		}
		matters := m.Step.LeadsToClose() && isMarked(p, it) || !it.Closed && p.ReminderNamed(m.Name) != nil
		marked := func(o item.Event) bool { return o.Actor.Is(e.Actor) && changesMark(p, &o) && o.TakesRole(it.Author) }
		if !matters || isReaper(p, e.Actor) || e.Actor.Login == "" {
			break
		}
		if p.IsBot(e.Actor) || e.Actor.Member || slices.ContainsFunc(it.Events, marked) {
			return e.Actor.String()
		}
	}
	return ""
}

// Warnings returns at most one [OtherAccounts], and one [StoppedSchedule].
func (t *Traces) Warnings(now time.Time) (warnings []error) {
	overdue, strangers := false, map[string]bool{}
	for _, found := range t.items {
		overdue, strangers[found.stranger] = overdue || found.overdue, true
	}
	if delete(strangers, ""); len(strangers) > 0 {
		warnings = append(warnings, OtherAccounts{slices.Sorted(maps.Keys(strangers))})
	}
	if overdue && t.noticed && now.Sub(t.lastWrite) > longestPause {
		warnings = append(warnings, StoppedSchedule{t.lastWrite})
	}
	return warnings
}

// A StoppedSchedule warns that no run seems to take the steps that are due.
type StoppedSchedule struct{ lastWrite time.Time }

func (s StoppedSchedule) Error() string {
	return "a step has been due for over 8 days, and the reaper last wrote to these items on " +
		when.Date(s.lastWrite) + "; check that its schedule still runs"
}

// OtherAccounts warns of notices that may come from an earlier token.
type OtherAccounts struct{ logins []string }

func (o OtherAccounts) Error() string {
	return fmt.Sprintf("the notices of %s do not count, so a run posts them again and their waits start anew; "+
		`if that was the reaper with an earlier token, list it in the policy: reapers: ["%s"]`,
		strings.Join(o.logins, " and "), strings.Join(o.logins, `", "`))
}
