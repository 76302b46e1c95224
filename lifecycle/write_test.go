package lifecycle_test

import (
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func notice(marker string) lifecycle.Write {
	return lifecycle.Write{Op: lifecycle.OpComment, Body: "Hello.\n\n<!-- reaper:v1 " + marker + " -->"}
}

func TestWritesAreTheSameOnlyIfTheyMakeTheSameChange(t *testing.T) {
	all := []lifecycle.Write{
		notice("step=stale"), notice("step=close"), notice("step=close head=3f2a1bc9e0d4"),
		notice("step=remind name=a"), notice("step=remind name=b"),
		{Op: lifecycle.OpClose}, {Op: lifecycle.OpClose, Completed: true}, {Op: lifecycle.OpLock},
		{Op: lifecycle.OpAddLabels, Labels: []string{"a"}}, {Op: lifecycle.OpAddLabels, Labels: []string{"b"}},
		{Op: lifecycle.OpUnassign, Assignees: []string{"a"}}, {Op: lifecycle.OpUnassign, Assignees: []string{"b"}},
		{Op: lifecycle.OpHideComment, CommentID: "1"}, {Op: lifecycle.OpHideComment, CommentID: "2"},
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
	policy := parsePolicy(t, "")
	policy.Self = "reaper[bot]"
	says := func(who, marker string) lifecycle.Event {
		e := comment(who, 1)
		e.Text = lifecycle.ParseText(notice(marker).Body)
		return e
	}
	does := func(who string, what lifecycle.EventType, name string) lifecycle.Event {
		return lifecycle.Event{Type: what, At: dayZero, Actor: actor(who), Name: name}
	}
	closing, closes := notice("step=close"), lifecycle.Write{Op: lifecycle.OpClose}
	labels := lifecycle.Write{Op: lifecycle.OpAddLabels, Labels: []string{"a", "b"}}
	for name, c := range map[string]struct {
		write lifecycle.Write
		event lifecycle.Event
		made  bool
	}{
		"its notice":             {closing, says("reaper[bot]", "step=close"), true},
		"another step's notice":  {closing, says("reaper[bot]", "step=rotten"), false},
		"only an earlier notice": {closing, comment("bo", 1), false},
		"a copy by someone else": {closing, says("bo", "step=close"), false},
		"its close":              {closes, does("reaper[bot]", lifecycle.WasClosed, ""), true},
		"a maintainer's close":   {closes, does("maint", lifecycle.WasClosed, ""), false},
		"one label of two":       {labels, does("reaper[bot]", lifecycle.Labeled, "a"), false},
	} {
		var before, after lifecycle.Item
		before.Apply(says("reaper[bot]", "step=close"))
		after.Apply(says("reaper[bot]", "step=close"))
		after.Apply(c.event)
		if made := policy.Made(c.write, &before, &after); made != c.made {
			t.Errorf("%s: Made is %v", name, made)
		}
	}
}

func TestABranchWhoseHeadIsUnknownIsKept(t *testing.T) {
	policy := parsePolicy(t, "close: {delete-branch: true}")
	policy.Self = "reaper[bot]"
	for head, marker := range map[string]string{"": "step=close", "3f2a1bc9e0d4": "step=close head=3f2a1bc9e0d4"} {
		item := lifecycle.Item{Kind: lifecycle.PullRequest, CreatedAt: dayZero, Head: head}
		e := comment("reaper[bot]", 150)
		e.Text = lifecycle.ParseText(notice(marker).Body)
		item.Apply(e)
		item.Apply(lifecycle.Event{Type: lifecycle.WasClosed, At: e.At, Actor: e.Actor})
		item.BranchID = "branch"
		if d := policy.Decide(item, e.At); (d.Writes != nil) != (head != "") {
			t.Errorf("with the head %q it writes %+v", head, d.Writes)
		}
	}
}
