package sweep_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// closedByOneRun returns a world in which a run has closed app#1, app#2 and lib#1, and the report of that run.
func closedByOneRun(t *testing.T) (*world, *result.Report) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "rotten: skip")
	for _, repo := range []string{"acme/app", "acme/app", "acme/lib"} {
		w.open(repo, item.Issue)
	}
	w.Items[2].Number = 1
	run := func(after time.Duration) *result.Report {
		w.pass(after)
		p := w.sweep().Plan(t.Context(), &w.Tracker)
		p.Apply(t.Context(), &w.Tracker)
		return p.Report
	}
	run(90 * day)
	closes := run(30 * day)
	w.pass(time.Hour)
	return w, closes
}

func TestWhichClosesOfAReportAnUndoReopens(t *testing.T) {
	const all, allButFirst = "app#1 app#2 lib#1", "app#2 lib#1"
	first := func(change func(*result.Item)) func(*world, *result.Report) {
		return func(_ *world, r *result.Report) { change(r.Items[0]) }
	}
	status := func(s result.Status) func(*world, *result.Report) {
		return first(func(it *result.Item) { it.Status, it.Writes = s, nil })
	}
	onCommand := first(func(it *result.Item) { it.Cause = step.CauseCommand })
	limited := func(w *world, _ *result.Report) { w.policy = parsePolicy(t, "{rotten: skip, limit: 1, brake: 0}") }
	locksLib := func(_ *world, r *result.Report) { r.Items[2].Action = item.Lock }
	timed := func(account string, early time.Duration) func(*world, *result.Report) {
		return func(_ *world, r *result.Report) { r.Account, r.Finished = account, r.At.Add(-early) }
	}
	// The report's run wrote nothing on app#1, and another closed it a minute earlier.
	later := func(s result.Status, writes ...result.Write) func(*world, *result.Report) {
		return func(_ *world, r *result.Report) {
			r.At, r.Finished, r.Items = r.At.Add(time.Minute), r.At.Add(time.Minute), r.Items[:1]
			r.Items[0].Status, r.Items[0].Writes = s, writes
		}
	}
	for name, c := range map[string]struct {
		change   func(*world, *result.Report)
		target   string
		only     undo.Filter
		reopened string
		says     string
	}{
		"all of them":               {reopened: all, says: "mail that GitHub has already sent"},
		"past the limit":            {change: limited, reopened: all},
		"one repository":            {target: "acme/lib", reopened: "lib#1"},
		"one item":                  {target: "acme/app#2", reopened: "app#2"},
		"an item with no step":      {target: "acme/app#7", says: "no step to take back in acme/app#7"},
		"a step that was put off":   {change: status(result.Deferred), reopened: allButFirst},
		"a write of unknown fate":   {change: status(result.Failed), reopened: all},
		"a step that changed":       {change: status(result.Changed), reopened: all},
		"no list of writes":         {change: status(result.Done), reopened: all},
		"another run's close":       {change: later(result.Failed)},
		"which this one tidied":     {change: later(result.Done, result.Write{Op: step.OpAddLabels})},
		"a close on command":        {change: onCommand, reopened: allButFirst},
		"another kind of step":      {only: undo.Filter{Actions: []item.Action{item.Lock}}, says: "no step that fits"},
		"another rule":              {only: undo.Filter{Names: []string{"docs"}}, says: "no step that fits"},
		"a clock that was slow":     {change: timed("", time.Minute), reopened: all},
		"GitHub's clock":            {change: timed("reaper[bot]", time.Minute), says: "shows no such step"},
		"the same number elsewhere": {change: locksLib, reopened: "app#1 app#2"},
	} {
		t.Run(name, func(t *testing.T) {
			w, report := closedByOneRun(t)
			if c.change != nil {
				c.change(w, report)
			}
			if narrow, err := target.Parse(c.target); err == nil {
				w.scope.Targets = []target.Target{narrow}
			}
			undoing, err := sweep.NewUndoing(c.only, report)
			if err != nil {
				t.Fatal(err)
			}
			p := w.sweep().PlanUndo(t.Context(), &w.Tracker, undoing)
			p.Apply(t.Context(), &w.Tracker)
			var open []string
			for _, it := range w.Items {
				if !it.Closed {
					open = append(open, fmt.Sprint(strings.TrimPrefix(it.Repo, "acme/"), "#", it.Number))
				}
			}
			said := fmt.Sprint(p.Report.Warnings, p.Report.Errors)
			if got := strings.Join(open, " "); got != c.reopened || !strings.Contains(said, c.says) {
				t.Errorf("reopened %q and said %s", got, said)
			}
		})
	}
}

func TestAReportShowsAThawThatCameWithAReopening(t *testing.T) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "{rotten: skip, freeze: false}")
	s := w.open("acme/app", item.Issue)
	w.runAfter(90 * day)
	w.runAfter(30 * day)
	w.pass(day)
	w.do(s, deed{maintainer, item.Labeled, policy.FrozenLabel, ""})
	w.do(s, says(author, "/reopen"))
	w.pass(day)
	thaws := w.run()
	w.pass(day)
	if w.undoReports([]*result.Report{thaws}); s.Closed || !s.HasLabel(policy.FrozenLabel) || len(w.written) != 1 {
		t.Errorf("the undo wrote %v, and left %s", w.written, s.looks())
	}
}
