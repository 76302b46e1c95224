package sweep_test

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A twist is an unusual turn that a history may take. Every property draws all that it does not leave out.
type twist uint8

const (
	undoneBreak   twist = 1 << iota // a step breaks off, and its run is undone
	robotBetween                    // a robot acts between any two writes of a step
	sharedAccount                   // another workflow writes under the reaper's login
	overlap                         // whole runs come between another's read and its write
	hiddenNotice                    // someone hides one of the reaper's comments

	everyTwist = 1<<iota - 1
)

// leaveOut comes before live.
func (w *world) leaveOut(twists twist) { w.twists &^= twists }

func (w *world) draws(t *rapid.T, which twist, n int, label string) bool {
	return w.twists&which != 0 && oneIn(t, n, label)
}

// workflows is the account that all of a repository's workflows share.
var workflows = item.Actor{Login: "github-actions", App: true}

// No policy names these labels.
const robotsLabel, workflowsLabel = "size/m", "docs"

// drawAccount may give the reaper the workflows' account, before its first write.
func (w *world) drawAccount(t *rapid.T) {
	if w.draws(t, sharedAccount, 3, "a shared account") {
		w.Self = workflows
	}
}

// drawEcho chooses what follows each of the reaper's writes, until the next draw.
func (w *world) drawEcho(t *rapid.T) {
	w.echo = deed{}
	if w.draws(t, robotBetween, 5, "a robot answers each write") {
		w.echo = pick(t, "echo", says(robot, "Build passed."), deed{robot, item.Labeled, robotsLabel, "triage"},
			either(w.Self == workflows, deed{workflows, item.Labeled, workflowsLabel, "triage"}, says(robot, "Seen.")))
	}
}

func (w *world) answerWrite(s *subject) {
	switch {
	case w.echo.what == "":
	case s.HasLabel(w.echo.text):
		w.do(s, says(w.echo.who, "Build passed."))
	default:
		w.do(s, w.echo)
	}
}

// workflowActs is another workflow at work under the reaper's login.
func (w *world) workflowActs(t *rapid.T, s *subject) {
	label := pick(t, "label", workflowsLabel, "keep", "area/ui", "bug")
	relabel := deed{workflows, either(s.HasLabel(label), item.Unlabeled, item.Labeled), label, "triage"}
	d := pick(t, "workflow", relabel, relabel, says(workflows, "Deployed."),
		deed{workflows, either(len(s.Assignees) > 0, item.Unassigned, item.Assigned), "bo", "triage"},
		deed{workflows, either(s.Locked, item.Unlocked, item.WasLocked), "", ""},
		deed{workflows, either(s.Closed, item.Reopened, item.WasClosed), "", ""})
	if d == relabel {
		op := either(s.HasLabel(label), step.OpRemoveLabels, step.OpAddLabels)
		write := step.Write{Op: op, Labels: []string{label}}
		w.relabelled = append(slices.Clip(w.relabelled), written{s.Number, write}.String())
	}
	w.do(s, d)
}

// someoneHides folds away one of the reaper's last comments, which leaves no event.
func (w *world) someoneHides(t *rapid.T, s *subject) {
	skip, asSpam := pick(t, "comments since", 0, 0, 0, 1), oneIn(t, 4, "as spam")
	for i, e := range slices.Backward(s.Events) {
		if e.ID == "" {
			continue
		}
		if skip--; skip < 0 {
			w.t.Logf("%s #%d %s is hidden; as spam: %v", stamp(w.now), s.Number, e.ID, asSpam)
			s.Events[i].Hidden, s.Events[i].Spam, s.lastSaid = true, asSpam, ""
			w.upsets++
			return
		}
	}
}

// breakAndUndo breaks a run off at one of its first writes, and then takes that run back.
func (w *world) breakAndUndo(t *rapid.T) {
	began := w.now
	w.breakWrite(pick(t, "write", 0, 1, 1, 2, 3), pick(t, "break", faults[0], fault{tracker.ErrStop, true}))
	w.run()
	w.meddle = nil
	w.prowAnswers(true)
	w.pass(pick(t, "pause", time.Minute, time.Hour, day))
	witness := w.witness // it judges runs
	w.witness = nil
	w.undoSince(began)
	w.witness = witness
}

// overlapping holds the write of that index back, after its read, for as long as meanwhile takes.
func (w *world) overlapping(at int, meanwhile func(*subject)) *result.Report {
	defer func() { w.meddle, w.overtaken = nil, false }()
	w.meddle = func(s *subject, writing bool) fault {
		w.pass(time.Second)
		if writing && len(w.written) == at {
			meddle, written, read, settled := w.meddle, w.written, s.read, s.settled
			w.meddle = nil
			w.t.Logf("a write is held back")
			w.upsets++
			meanwhile(s)
			w.t.Logf("and goes on")
			w.meddle, w.written, s.read, s.settled = meddle, written, read, settled
			w.overtaken = true
		}
		return fault{}
	}
	return w.run()
}

// overlap lets people act and other runs pass, all within a few minutes of a run's read.
func (w *world) overlap(t *rapid.T) {
	w.overlapping(pick(t, "write", 0, 0, 1, 1, 2, 3), func(s *subject) {
		for range pick(t, "other runs", 1, 1, 2) {
			if oneIn(t, 2, "someone acts") {
				w.someoneActs(t, s)
			}
			w.pass(20 * time.Second)
			w.run()
			w.prowAnswers(true)
			w.pass(20 * time.Second)
		}
	})
}
