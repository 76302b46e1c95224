package sweep_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestP10AnUndoTakesBackAllThatAStepChangedAndNothingElse(t *testing.T) {
	subjects := []string{
		"stale", "rotten", "close", "remind", "lock", "a close on command", "broken off", "finished later",
		"overlapping", "by report", "a robot's label", "a workflow's label", "a workflow's lock",
	}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.leaveOut(hiddenNotice)
		if oneIn(t, 8, "the author asks for a close") {
			w.pass(day)
			w.do(w.subjects[0], says(author, "/close"))
			w.prowAnswers(true)
			w.checkUndo(t, w.clone().run(), 1, reached)
		}
		w.live(t, func() {
			before := w.clone()
			r := w.run()
			if len(w.written) > 0 {
				t.Logf("the same run again, to be undone")
				before.checkUndo(t, r, len(w.written), reached)
				t.Logf("back to the first run")
			}
		})
	})
}

// checkUndo takes the steps of the report in some troubled way, on a copy of the world, and undoes them.
func (w *world) checkUndo(t *rapid.T, plain *result.Report, writes int, reached tally) {
	trial := w.clone()
	trial.pass(2 * time.Second)
	began, way := trial.now, pick(t, "way", "broken off", "finished later", "overlapping")
	if trial.Self == workflows && oneIn(t, 2, "a workflow answers each write") {
		trial.echo = deed{workflows, item.Labeled, workflowsLabel, "triage"}
	}
	killed := oneIn(t, 2, "killed")
	reports := trial.runTroubled(way, rapid.IntRange(0, writes).Draw(t, "write"), killed)
	trial.echo = deed{}
	for _, s := range trial.subjects {
		if trial.Self == workflows && s.Closed && !s.Locked && len(s.Events) == len(w.subjects[s.Number-1].Events) {
			trial.do(s, deed{workflows, item.WasLocked, "too-heated", ""})
			reached["a workflow's lock"]++
		}
	}
	after := trial.clone()
	trial.pass(pick(t, "pause", time.Minute, time.Hour, 3*day))
	takeBack := func() { trial.undoSince(began) }
	if way != "overlapping" && !killed { // a run that is killed leaves no report
		reached["by report"]++
		takeBack = func() { trial.undoReports(reports) }
	}
	takeBack()
	trial.prowAnswers(true)
	reached[way]++
	for i, s := range trial.subjects {
		taken := stepOn(plain, s)
		if slices.ContainsFunc(reports, func(r *result.Report) bool { return isOtherStep(stepOn(r, s), taken) }) {
			continue // a further step fell due meanwhile
		}
		if why := w.whyP10Fails(taken, w.subjects[i], after.subjects[i], s, reached); why != "" {
			trial.excuse(isHarmlessUndo(taken, w.subjects[i], after.subjects[i], s), reached,
				"%s after the undo of %s:\nbefore %s\nafter  %s\nundone %s",
				why, taken.Action, w.subjects[i].looks(), after.subjects[i].looks(), s.looks())
		}
	}
	if takeBack(); len(trial.written) > 0 {
		t.Fatalf("the second undo wrote %v", trial.written)
	}
}

func (w *world) runTroubled(way string, write int, killed bool) (reports []*result.Report) {
	run := func() {
		reports = append(reports, w.run())
		w.meddle = nil
		w.prowAnswers(true)
	}
	if way == "overlapping" {
		outer := w.overlapping(write, func(*subject) { run() })
		w.prowAnswers(true)
		return append(reports, outer)
	}
	w.breakWrite(write, either(killed, fault{tracker.ErrStop, true}, faults[0]))
	if run(); way == "finished later" {
		w.pass(20 * time.Minute)
		run()
	}
	return reports
}

func (w *world) undoReports(reports []*result.Report) {
	u, err := sweep.NewUndoing(undo.Filter{}, reports...)
	if err != nil {
		w.t.Fatal(err)
	}
	w.apply(w.sweep().PlanUndo(context.Background(), w, u))
}

func stepOn(r *result.Report, s *subject) *result.Item {
	for _, it := range r.Items {
		if it.Number == s.Number {
			return it
		}
	}
	return &result.Item{Action: item.None}
}

func isOtherStep(a, b *result.Item) bool { return a.Action != item.None && a.Action != b.Action }

// whyP10Fails wants others' changes to stay, and judges the rest as if they had not been made.
func (w *world) whyP10Fails(taken *result.Item, before, after, undone *subject, reached tally) string {
	before, after, undone = before.copy(), after.copy(), undone.copy()
	for label, whose := range map[string]string{robotsLabel: "a robot's label", workflowsLabel: "a workflow's label"} {
		if undone.HasLabel(label) != after.HasLabel(label) {
			return whose + " is gone"
		}
		reached[whose] += either(after.HasLabel(label) && !before.HasLabel(label), 1, 0)
		for _, s := range []*subject{before, after, undone} {
			s.Change(item.Unlabeled, label)
		}
	}
	heated := len(after.Events) > len(before.Events) && after.Events[len(after.Events)-1].Name == "too-heated"
	onCommand := taken.Action == item.Close && taken.Cause == step.CauseCommand
	if heated || onCommand {
		reached["a close on command"] += either(onCommand, 1, 0)
		return either(undone.looks() == after.looks(), "", "what a person or a workflow wanted is taken back")
	}
	reached[string(taken.Action)]++
	return w.whyNotUndone(taken.Action, before, after, undone)
}
