package sweep_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// latestNotice returns the reaper's last comment for one of the steps, and the events after it.
func (s *subject) latestNotice(steps ...string) (notice item.Event, since []item.Event) {
	posted := len(s.posted)
	for i, e := range slices.Backward(s.Events) {
		if e.ID == "" {
			continue
		}
		posted--
		if st, _ := announced(s.posted[posted]); slices.Contains(steps, st) {
			return e, s.Events[i+1:]
		}
	}
	return notice, nil
}

// groundsOf returns the steps whose latest comments a write rests on.
func (w *world) groundsOf(s *subject, write step.Write) [][]string {
	mark := []string{"stale", "rotten"}
	switch {
	case write.Op == step.OpAddLabels && slices.Contains(write.Labels, "lifecycle/rotten") && !s.movedByHand,
		stepOf(write) == "close":
		return [][]string{mark}
	case closesForInactivity(s, write), write.Op == step.OpDeleteBranch, slices.Contains(write.Labels, closeLabel) &&
		write.Op == step.OpAddLabels:
		return [][]string{mark, {"close"}}
	case write.Op == step.OpUnassign:
		return [][]string{{"remind"}}
	case write.Op == step.OpLock && w.extras:
		return [][]string{{"lock"}}
	}
	return nil
}

// whyBranchMustStay goes by what came between the closing notice and the close.
func (w *world) whyBranchMustStay(s *subject) string {
	_, since := s.latestNotice("close")
	for _, e := range since {
		switch {
		case e.Type == item.WasClosed:
			return either(e.Actor == w.Self, "", "another has closed it")
		case e.Type == item.Unlabeled && isMark(e.Name) && !slices.ContainsFunc(s.Labels, isMark):
			return "its close was called off"
		}
	}
	return "no close followed its notice"
}

func (w *world) checkGrounds(s *subject, write step.Write) {
	for _, steps := range w.groundsOf(s, write) {
		if notice, _ := w.subjects[s.Number-1].latestNotice(steps...); notice.Hidden && !w.overtaken {
			w.t.Fatalf("#%d gets %+v, though its notice of %v is hidden", s.Number, write, notice.At)
		}
	}
	if why := w.whyBranchMustStay(s); write.Op == step.OpDeleteBranch && why != "" {
		w.t.Fatalf("#%d loses its branch, though %s", s.Number, why)
	}
}

func TestP1AHiddenOrCalledOffNoticeIsNoGround(t *testing.T) {
	subjects := []string{"hidden: stale", "hidden: close", "hidden: lock", "hidden: remind", "closed by another"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.deletes, w.extras = true, !oneIn(t, 3, "plain")
		w.adopt(w.terms)
		w.witness = w.checkGrounds
		w.live(t, func() {
			before := w.clone()
			before.witness = before.checkGrounds
			w.run()
			if len(w.written) > 0 {
				before.breakOffAndDisown(t, rapid.IntRange(0, len(w.written)-1).Draw(t, "write"), reached)
			}
		})
	})
}

// breakOffAndDisown kills a run after the write of that index. Then the step's comment is hidden or its run is
// undone, and another robot may close the item.
func (w *world) breakOffAndDisown(t *rapid.T, at int, reached tally) {
	t.Logf("the same run again, to be killed")
	began, witness := w.now, w.witness
	w.breakWrite(at, fault{tracker.ErrStop, true})
	w.run()
	w.meddle = nil
	s := w.subjects[w.written[at].number-1]
	w.pass(time.Hour)
	if oneIn(t, 2, "undone") {
		w.witness = nil
		w.undoSince(began)
		w.witness = witness
	} else {
		w.someoneHides(t, s)
	}
	for _, st := range []string{"stale", "close", "lock", "remind"} {
		notice, _ := s.latestNotice(st)
		reached["hidden: "+st] += either(notice.Hidden && !notice.At.Before(began), 1, 0)
	}
	if !s.Closed && oneIn(t, 3, "another robot closes it") {
		reached["closed by another"]++
		w.pass(pick(t, "pause", time.Minute, day))
		w.do(s, deed{who: either(w.Self == workflows, workflows, robot), what: item.WasClosed})
	}
	for range 2 {
		w.prowAnswers(true)
		w.pass(pick(t, "gap", time.Hour, 6*day, 20*day))
		w.run()
	}
	t.Logf("back to the unbroken run")
}
