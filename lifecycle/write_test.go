package lifecycle_test

import (
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func notice(marker string) step.Write {
	return step.Write{Op: step.OpComment, Body: "Hello.\n\n<!-- reaper:v1 " + marker + " -->"}
}

func TestWritesAreTheSameOnlyIfTheyMakeTheSameChange(t *testing.T) {
	all := []step.Write{
		notice("step=stale"), notice("step=close"), notice("step=close head=3f2a1bc9e0d4"),
		notice("step=remind name=a"), notice("step=remind name=b"),
		{Op: step.OpClose}, {Op: step.OpClose, Completed: true}, {Op: step.OpLock},
		{Op: step.OpAddLabels, Labels: []string{"a"}}, {Op: step.OpAddLabels, Labels: []string{"b"}},
		{Op: step.OpUnassign, Assignees: []string{"a"}}, {Op: step.OpUnassign, Assignees: []string{"b"}},
		{Op: step.OpHideComment, CommentID: "1"}, {Op: step.OpHideComment, CommentID: "2"},
	}
	for i, a := range all {
		for j, b := range all {
			if a.Same(b) != (i == j) {
				t.Errorf("Same is %v for %+v and %+v", a.Same(b), a, b)
			}
		}
	}
	if !notice("step=stale wait=30d").Same(notice("step=stale wait=29d")) {
		t.Error("a notice differs by its wait alone")
	}
}

func TestAnUnansweredWriteIsMadeOnlyIfTheReaperLeftItsTrace(t *testing.T) {
	p := storyPolicy(t, "")
	p.Self = "reaper[bot]"
	says := func(who, marker string) item.Event {
		e := comment(who, 1)
		e.Text = item.ParseText(notice(marker).Body)
		return e
	}
	does := func(who string, what item.EventType, name string) item.Event {
		return item.Event{Type: what, At: dayZero, Actor: actor(who), Name: name}
	}
	closing, closes := notice("step=close"), step.Write{Op: step.OpClose}
	labels := step.Write{Op: step.OpAddLabels, Labels: []string{"a", "b"}}
	var changedBack item.Item
	changedBack.Apply(does("reaper[bot]", item.Labeled, "a"))
	changedBack.Apply(does("bo", item.Unlabeled, "a"))
	if !step.Made(p, step.Write{Op: step.OpAddLabels, Labels: []string{"a"}}, &item.Item{}, &changedBack) {
		t.Error("a label that someone has taken off again would be put on a second time")
	}
	for name, c := range map[string]struct {
		write step.Write
		event item.Event
		made  bool
	}{
		"its notice":             {closing, says("reaper[bot]", "step=close"), true},
		"another step's notice":  {closing, says("reaper[bot]", "step=rotten"), false},
		"only an earlier notice": {closing, comment("bo", 1), false},
		"a copy by someone else": {closing, says("bo", "step=close"), false},
		"its close":              {closes, does("reaper[bot]", item.WasClosed, ""), true},
		"a maintainer's close":   {closes, does("maint", item.WasClosed, ""), false},
		"one label of two":       {labels, does("reaper[bot]", item.Labeled, "a"), false},
	} {
		var before, after item.Item
		before.Apply(says("reaper[bot]", "step=close"))
		after.Apply(says("reaper[bot]", "step=close"))
		after.Apply(c.event)
		if made := step.Made(p, c.write, &before, &after); made != c.made {
			t.Errorf("%s: Made is %v", name, made)
		}
	}
}

func TestABranchWhoseHeadIsUnknownIsKept(t *testing.T) {
	p := storyPolicy(t, "close: {delete-branch: true}")
	p.Self = "reaper[bot]"
	for head, marker := range map[string]string{"": "step=close", "3f2a1bc9e0d4": "step=close head=3f2a1bc9e0d4"} {
		it := item.Item{Kind: item.PullRequest, CreatedAt: dayZero, Head: head}
		e := comment("reaper[bot]", 150)
		e.Text = item.ParseText(notice(marker).Body)
		it.Apply(e)
		it.Apply(item.Event{Type: item.WasClosed, At: e.At, Actor: e.Actor})
		it.BranchID = "branch"
		if d := step.Decide(p, it, e.At); (d.Writes != nil) != (head != "") {
			t.Errorf("with the head %q it writes %+v", head, d.Writes)
		}
	}
}

func TestTheCourseOfAnItemThatIsUnlockedIsIdleFromThen(t *testing.T) {
	s := newStory(t)
	for _, s.line = range []string{
		"policy {rotten: skip, lock: 10d}", "day 0 ana opens issue", "day 90 run -> stale", "day 120 run -> close",
		"day 130 run -> lock", "day 140 ana reopens",
	} {
		s.play()
	}
	s.policy.Self = s.Self.String()
	now := dayZero.Add(150 * day)
	if idle := step.Decide(s.policy, *s.item, now).Course.After(now).IdleSince(); !idle.Equal(now) {
		t.Errorf("it is idle since %v, so a forecast would give it too early a place under a limit", idle)
	}
}
