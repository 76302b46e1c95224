package sweep

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

var (
	guardStart  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	guardPolicy = &policy.Policy{
		Self: "reaper[bot]", Reapers: []string{"old-bot", "maint"}, Bots: []string{"old-bot"}, Limit: 1,
		Default: policy.Rule{Stale: policy.Step{Label: "stale"}, Rotten: policy.Step{Label: "rotten"}},
	}
)

func said(days int, who, text string) item.Event {
	login, app := strings.CutSuffix(who, "[bot]")
	return item.Event{
		Type: item.Commented, At: guardStart.AddDate(0, 0, days),
		Actor: item.Actor{Login: login, App: app}, Text: item.ParseText(text),
	}
}

func TestWhatTheGuardLetsThroughOnDay60(t *testing.T) {
	const (
		stale  = "<!-- reaper:v1 step=stale wait=30d close=60d -->"
		rotten = "<!-- reaper:v1 step=rotten wait=9d close=9d -->"
		never  = "<!-- reaper:v1 step=stale wait=1d close=never -->"
		self   = "reaper[bot]"
	)
	spam := said(0, self, stale)
	spam.Spam = true
	review := said(0, self, stale)
	review.Type = item.Reviewed
	type history = []item.Event
	for name, c := range map[string]struct {
		events history
		passes bool
	}{
		"a notice whose time is up":      {history{said(0, self, stale)}, true},
		"a day short":                    {history{said(1, self, stale)}, false},
		"only the latest notice counts":  {history{said(1, self, stale), said(51, self, rotten)}, true},
		"and it does count":              {history{said(0, self, rotten), said(1, self, stale)}, false},
		"a promise of never":             {history{said(0, self, never)}, false},
		"no notice":                      {history{said(0, self, "<!-- reaper:v1 step=close -->")}, false},
		"a reopening since":              {history{said(0, self, stale), {Type: item.Reopened}}, false},
		"a user of the app's name":       {history{said(0, "reaper", stale)}, false},
		"hidden as spam":                 {history{spam}, false},
		"an earlier robot's command":     {history{said(59, "old-bot", "/lifecycle rotten")}, true},
		"a person's command":             {history{said(0, "maint", "/lifecycle rotten")}, false},
		"an unlisted robot's command":    {history{said(0, "ci[bot]", "/lifecycle rotten")}, false},
		"a marker in a review":           {history{review}, false},
		"an earlier token's notice":      {history{said(0, "maint", stale)}, true},
		"an earlier robot's other words": {history{said(0, "old-bot", "/retest")}, false},
	} {
		d := step.Decision{Action: item.Close, Cause: step.CauseIdle}
		err := guard(guardPolicy, &item.Item{Events: c.events}, &d, guardStart.AddDate(0, 0, 60))
		if errors.Is(err, errGuard) == c.passes {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheGuardRefusesWhatRestsOnAHiddenOrCalledOffNotice(t *testing.T) {
	const self = "reaper[bot]"
	notice := func(days int, st item.Action) item.Event {
		return said(days, self, item.Marker{Step: st}.String())
	}
	hidden := func(e item.Event) item.Event {
		e.Hidden = true
		return e
	}
	by := func(who string, what item.EventType, name string) item.Event {
		return item.Event{Type: what, At: guardStart.AddDate(0, 0, 59), Actor: said(0, who, "").Actor, Name: name}
	}
	decision := func(action item.Action, ops ...step.Op) step.Decision {
		d := step.Decision{Action: action, Cause: step.CauseIdle, Stage: item.Stale}
		for _, op := range ops {
			d.Writes = append(d.Writes, step.Write{Op: op})
		}
		return d
	}
	stale, closing, closed := notice(0, item.MarkStale), notice(59, item.Close), by(self, item.WasClosed, "")
	on, off := by("maint", item.Labeled, "stale"), by("maint", item.Unlabeled, "Stale")
	closes, deletes := decision(item.Close, step.OpClose), decision(item.Close, step.OpDeleteBranch)
	announces := decision(item.Close, step.OpComment, step.OpClose)
	finishes, robotsClose := decision(item.Close, step.OpClose, step.OpDeleteBranch), by("ci[bot]", item.WasClosed, "")
	rots, locks := decision(item.MarkRotten, step.OpAddLabels), decision(item.Lock, step.OpLock)
	unassigns := decision(item.Remind, step.OpUnassign)
	asked := step.Decision{Action: item.Close, Cause: step.CauseCommand, Writes: closes.Writes}
	type history = []item.Event
	for name, c := range map[string]struct {
		events history
		step   step.Decision
		passes bool
	}{
		"both notices shown":               {history{stale, closing}, closes, true},
		"a hidden mark":                    {history{stale, hidden(stale)}, announces, false},
		"a hidden closing notice":          {history{stale, hidden(closing)}, closes, false},
		"which is posted again":            {history{stale, hidden(closing)}, announces, true},
		"a /close":                         {history{hidden(stale), hidden(closing)}, asked, true},
		"the label is off":                 {history{stale, off}, announces, false},
		"and on again":                     {history{stale, off, on}, announces, false},
		"it was off earlier":               {history{off, stale}, announces, true},
		"another stage's is off":           {history{stale, by(self, item.Unlabeled, "rotten")}, announces, true},
		"a deletion":                       {history{stale, closing, closed, off}, deletes, true},
		"after a hidden notice":            {history{stale, hidden(closing), closed}, deletes, false},
		"after an undo":                    {history{stale, closing, off, closed}, deletes, false},
		"after another's close":            {history{stale, closing, robotsClose}, deletes, false},
		"after an earlier token's close":   {history{stale, closing, by("maint", item.WasClosed, "")}, deletes, true},
		"before the close":                 {history{stale, closing}, finishes, true},
		"a lock after another's close":     {history{robotsClose}, locks, true},
		"a label that is only put on":      {history{stale, on}, announces, true},
		"a hidden notice posted again":     {history{hidden(stale)}, decision(item.MarkStale, step.OpComment), true},
		"a rotten label":                   {history{stale}, rots, true},
		"with no notice in sight":          {history{hidden(stale)}, rots, false},
		"a lock":                           {history{notice(60, item.Lock)}, locks, true},
		"its message hidden":               {history{hidden(notice(60, item.Lock))}, locks, false},
		"a whole wait ago":                 {history{hidden(notice(59, item.Lock))}, locks, true},
		"an unassigning":                   {history{notice(0, item.Remind)}, unassigns, true},
		"its reminder hidden":              {history{hidden(notice(0, item.Remind))}, unassigns, false},
		"an earlier robot's hidden /close": {history{stale, hidden(said(1, "old-bot", "/close"))}, closes, false},
	} {
		var it item.Item
		for _, e := range c.events {
			it.Events = append(it.Events, e)
			it.Change(e.Type, e.Name)
		}
		if err := guard(guardPolicy, &it, &c.step, guardStart.AddDate(0, 0, 60)); errors.Is(err, errGuard) == c.passes {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// unwarned holds one item without a notice. It has no Write, so a write would panic.
type unwarned struct{ tracker.Tracker }

func (unwarned) List(_ context.Context, _ tracker.Query, sink tracker.Sink) error {
	sink.Begin(tracker.Survey{Self: guardPolicy.Self})
	sink.Item(item.Item{ID: "1"})
	return nil
}

func (unwarned) Reread(context.Context, tracker.Key, int) (item.Item, error) {
	return item.Item{ID: "1"}, nil
}

func (unwarned) Usage() result.Usage { return result.Usage{} }

func TestTheGuardFailsACloseThatFaultyRulesAskFor(t *testing.T) {
	faulty := func(*policy.Policy, item.Item, time.Time) step.Decision {
		writes := []step.Write{{Op: step.OpComment}, {Op: step.OpClose}}
		return step.Decision{Action: item.Close, Cause: step.CauseIdle, Writes: writes}
	}
	s := Sweep{Policy: guardPolicy, Now: func() time.Time { return guardStart }}
	plan := s.plan(t.Context(), unwarned{}, task{decide: faulty, reports: s.isReported})
	plan.Apply(t.Context(), unwarned{})
	it := plan.Report.Items[0]
	if it.Status != result.Failed || !strings.Contains(it.Error, "guard") || plan.Report.Complete {
		t.Errorf("got %+v", it)
	}
}

func TestTheGuardHoldsANoticeToItsWaysOut(t *testing.T) {
	const (
		self   = "reaper[bot]"
		stale  = "<!-- reaper:v1 step=stale wait=30d close=30d "
		narrow = stale + "by=author,assignees acts=comment revive=author save=anyone -->"
		closed = "<!-- reaper:v1 step=close wait=30d by=author acts=comment save=anyone -->"
		asked  = "<!-- reaper:v1 step=remind name=ask by=author acts=comment -->"
	)
	closes := step.Decision{Action: item.Close, Cause: step.CauseIdle}
	locks := step.Decision{Action: item.Lock, Writes: []step.Write{{Op: step.OpLock}}}
	frees := step.Decision{Action: item.Remind, Writes: []step.Write{
		step.Comment(item.Marker{Step: item.Remind, Name: "free"}), {Op: step.OpUnassign, Assignees: []string{"bo"}},
	}}
	p := *guardPolicy
	p.Reminders = []policy.Reminder{{Name: "ask"}, {Name: "free", Follows: "ask"}}
	assigned, closing := item.Event{Type: item.Assigned, Name: "bo"}, said(0, self, "")
	closing.Type = item.WasClosed
	notice, farewell, ask := said(0, self, narrow), said(0, self, closed), said(0, self, asked)
	stray, reopen := item.Event{Type: item.Unlabeled, Name: "rotten"}, said(59, "bo", "/reopen")
	type history = []item.Event
	for name, c := range map[string]struct {
		step   step.Decision
		events history
		passes bool
	}{
		"the author's answer":            {closes, history{notice, said(1, "ana", "Yes.")}, false},
		"under an earlier release":       {closes, history{said(0, self, stale+"-->"), said(1, "ana", "")}, true},
		"a stranger's":                   {closes, history{notice, said(59, "bo", "Yes.")}, true},
		"a stranger's command":           {closes, history{notice, said(1, "bo", "/remove-lifecycle")}, false},
		"a freeze that was not offered":  {closes, history{notice, said(1, "bo", "/lifecycle frozen")}, true},
		"an assignee's, within the wait": {closes, history{assigned, notice, said(31, "bo", "Yes.")}, false},
		"an assignee's, a wait ago":      {closes, history{assigned, notice, said(30, "bo", "Yes.")}, true},
		"a /reopen before the lock":      {locks, history{farewell, closing, reopen}, false},
		"though a stray label came off":  {locks, history{notice, farewell, stray, closing, reopen}, false},
		"a stranger's word before it":    {locks, history{farewell, closing, said(59, "bo", "Oh.")}, true},
		"the assignee's answer":          {frees, history{ask, said(1, "bo", "On it.")}, false},
		"one to an earlier reminder":     {frees, history{ask, said(0, "bo", "On it."), ask}, true},
	} {
		it := item.Item{Author: item.Actor{Login: "ana"}, Labels: []string{"stale"}, Events: c.events}
		if err := guard(&p, &it, &c.step, guardStart.AddDate(0, 0, 60)); errors.Is(err, errGuard) == c.passes {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
