package sweep_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func (w *world) undoSince(since time.Time) {
	from, until := func(time.Time) time.Time { return since }, func(now time.Time) time.Time { return now }
	w.apply(w.sweep().PlanUndoSince(context.Background(), w, from, until, undo.Filter{}))
}

func TestUndoTakesBackARunThatWasKilledAnywhere(t *testing.T) {
	subjects := []string{"stale", "rotten", "close", "remind", "lock", "revive"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.leaveOut(everyTwist)
		w.live(t, func() {
			before := w.clone()
			r := w.run()
			if len(w.written) == 0 {
				return
			}
			t.Logf("the same run again, to be killed")
			killed := before.clone()
			killed.breakWrite(rapid.IntRange(0, len(w.written)).Draw(t, "write"), fault{tracker.ErrStop, true})
			killed.run()
			killed.meddle = nil
			killed.prowAnswers(true)
			after := killed.clone()
			killed.pass(pick(t, "pause", time.Minute, time.Hour, 3*day))
			killed.undoSince(before.now)
			killed.prowAnswers(true)
			for i, s := range killed.subjects {
				taken := stepOn(r, s)
				asked := taken.Cause == step.CauseCommand && taken.Action == item.Close
				action := either(asked, item.None, taken.Action)
				reached[string(action)]++
				if why := w.whyNotUndone(action, before.subjects[i], after.subjects[i], s); why != "" {
					killed.excuse(isHarmlessUndo(taken, before.subjects[i], after.subjects[i], s), reached,
						"%s after the undo of %s:\nbefore %s\nafter  %s\nundone %s",
						why, action, before.subjects[i].looks(), after.subjects[i].looks(), s.looks())
				}
			}
			killed.undoSince(before.now)
			if len(killed.written) > 0 {
				t.Fatalf("the second undo wrote %v", killed.written)
			}
			t.Logf("back to the unbroken run")
		})
	})
}

// whyNotUndone compares an item before a run, after it, and after the undo.
func (w *world) whyNotUndone(action item.Action, before, after, undone *subject) string {
	inCycle := action == item.MarkStale || action == item.MarkRotten || action == item.Close
	thawed := !w.freeze && before.HasLabel(policy.FrozenLabel) && !after.HasLabel(policy.FrozenLabel)
	switch {
	case len(after.Events) > len(before.Events) && action == item.Remind && len(after.posted) == len(before.posted):
		return whyNotFinishedAndUndone(before, after, undone)
	case len(after.Events) > len(before.Events) && action == item.Lock && len(after.posted) == len(before.posted):
		if undone.looks() == before.looks() {
			return "" // its label is from a lock that someone's act had put off
		}
		before = before.copy() // What an earlier run made of the lock goes too.
		before.Change(item.Unlabeled, "locked")
		fallthrough
	case len(after.Events) == len(before.Events), action == item.Remind, action == item.Lock,
		action == item.Close && before.Closed: // it only deleted the branch
		return either(undone.looks() == before.looks(), "", "it is not as it was")
	case thawed && !inCycle:
		prowRefuses := w.prow && undone.Kind == item.PullRequest
		return either(undone.HasLabel(policy.FrozenLabel) || prowRefuses, "", "it is still thawed")
	case !inCycle:
		return either(undone.looks() == after.looks(), "", "a rescue is taken back")
	case undone.Closed != before.Closed || undone.Locked != (before.Locked && after.Locked):
		return "its state has changed"
	}
	// A run that only took off a stray label has made no mark, so there is none to take back.
	isNotice := func(body string) bool { return step.Write{Body: body}.Marker().Step != item.Reply }
	marked := slices.ContainsFunc(after.posted[len(before.posted):], isNotice) || after.Closed ||
		slices.ContainsFunc(after.Labels, func(label string) bool { return !before.HasLabel(label) })
	own := w.ruleOf(w.selections(before)[0]).staleLabel
	if own != w.ruleOf(w.selections(before)[1]).staleLabel {
		own = "" // the label of an earlier close has moved it to another rule
	}
	for _, label := range slices.Concat(before.Labels, after.Labels, undone.Labels) {
		var right bool
		switch was, is := before.HasLabel(label), undone.HasLabel(label); {
		case label == needsInfoLabel:
			right = is == was // nobody has answered the question
		case (label == own || label == "lifecycle/rotten") && marked,
			label == "quiet" && marked && inSilence(after, own):
			right = !is
		case label == "quiet" && slices.ContainsFunc(before.posted, isClosingNotice):
			right = true // it was on before this cycle, or came with it
		case isMark(label), label == "quiet", label == closeLabel:
			right = was || !is // an earlier step of the cycle may have put it on
		case label == "locked":
			right = is == after.HasLabel(label) // an unlocking is a rescue
		case label == policy.FrozenLabel && !was && !w.freeze, label == "area/ui" && was:
			right = is == was || before.isUnfinished(label) // an earlier run began the step
		case label == policy.FrozenLabel && (w.freeze || w.prow && undone.Kind == item.PullRequest):
			right = was || !is // someone has unfrozen it, or Prow refuses to freeze a pull request again
		case label == "bug":
			right = is || !was // or taken it off
		default:
			right = is == was
		}
		if !right {
			return "the label " + label + " is wrong"
		}
	}
	return ""
}

// whyNotFinishedAndUndone is for a run that only finished a reminder. What an earlier run made of it goes too.
func whyNotFinishedAndUndone(before, after, undone *subject) string {
	for _, label := range slices.Concat(before.Labels, after.Labels, undone.Labels) {
		was := before.HasLabel(label)
		if undone.HasLabel(label) != was && (after.HasLabel(label) != was || label != "area/ui") {
			return "the label " + label + " is wrong"
		}
	}
	return either(slices.Equal(undone.Assignees, before.Assignees), "", "its assignees are wrong")
}

func isClosingNotice(body string) bool {
	st, _ := announced(body)
	return st == "close"
}

// isUnfinished reports whether the reaper made the label's last change, and has posted nothing since.
func (s *subject) isUnfinished(label string) bool {
	for _, e := range slices.Backward(s.Events) {
		if byReaper := e.Actor == reaper || e.Actor == workflows; e.Name == label || byReaper && e.Text.Marker != nil {
			return e.Name == label && byReaper
		}
	}
	return false
}

// inSilence reports whether the reaper put "quiet" on with that stale label, and has only moved the item on since.
func inSilence(s *subject, stale string) bool {
	for i, e := range slices.Backward(s.Events) {
		if e.Actor != reaper && e.Actor != workflows && e.Actor != robot ||
			isMark(e.Name) && (e.Actor == robot || e.Type == item.Labeled && e.Name != "lifecycle/rotten") {
			return false
		}
		if e.Type == item.Labeled && e.Name == "quiet" {
			return slices.ContainsFunc(s.Events[:i], func(with item.Event) bool {
				return with.Name == stale && with.At.Equal(e.At)
			})
		}
	}
	return false
}
