package sweep_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// markedWorld has one issue that a run has just marked stale, on 2030-04-01.
func markedWorld(t *testing.T) (*world, *subject) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "{}")
	s := w.open("acme/app", item.Issue)
	w.pass(90 * day)
	w.run()
	return w, s
}

func TestAScheduleThatHasStoppedIsNoticed(t *testing.T) {
	const stopped = "a step has been due for over 8 days, and the reaper last wrote to these items on 2030-04-01; " +
		"check that its schedule still runs"
	say := func(w *world, s *subject, who item.Actor) { s.enact(says(who, statement), w.now) }
	for name, c := range map[string]struct {
		then func(*world, *subject)
		want string
	}{
		"due for 8 days": {func(w *world, _ *subject) { w.pass(38 * day) }, ""},
		"due for 9 days": {func(w *world, _ *subject) { w.pass(39 * day) }, stopped},
		"a late rescue":  {func(w *world, s *subject) { w.pass(20 * day); say(w, s, author); w.pass(7 * day) }, ""},
		"an old rescue":  {func(w *world, s *subject) { w.pass(day); say(w, s, author); w.pass(9 * day) }, stopped},
		"a notice out of sight": {func(w *world, s *subject) {
			for range w.tail {
				w.pass(5 * day)
				say(w, s, robot)
			}
		}, stopped},
		"a write elsewhere": {func(w *world, _ *subject) {
			w.pass(39 * day)
			w.open("acme/app", item.Issue).enact(says(reaper, forgedMarker), w.now.Add(-7*day))
		}, ""},
		"only another workflow's label": {func(w *world, s *subject) {
			s.Events = slices.DeleteFunc(s.Events, func(e item.Event) bool { return e.Type == item.Commented })
			w.pass(100 * day)
		}, ""},
	} {
		w, s := markedWorld(t)
		c.then(w, s)
		for command, got := range map[string][]string{"plan": w.plan().Report.Warnings, "inbox": w.inbox(w).Warnings} {
			if strings.Join(got, "\n") != c.want {
				t.Errorf("%s: %s warns %q, want %q", name, command, got, c.want)
			}
		}
		run := w.sweep()
		if run.Writes = true; run.Plan(t.Context(), w).Report.Warnings != nil {
			t.Errorf("%s: a run warns of its own schedule", name)
		}
	}
}

func TestAChangeOfTokenGetsOneWarningWithItsRemedy(t *testing.T) {
	for _, earlier := range []item.Actor{reaper, {Login: "acme-helper"}} {
		w := newWorld(t)
		w.policy, w.Self = parsePolicy(t, "{}"), earlier
		w.open("acme/app", item.Issue)
		w.open("acme/app", item.Issue)
		w.pass(90 * day)
		w.run()
		w.pass(day)
		w.Self = item.Actor{Login: "new", App: true}
		got, line := w.plan().Report.Warnings, `reapers: ["`+earlier.String()+`"]`
		if len(got) != 1 || !strings.HasSuffix(got[0], line) {
			t.Fatalf("got %q, want one warning that ends in %s", got, line)
		}
		if w.policy = parsePolicy(t, line); w.plan().Report.HasSteps() || w.plan().Report.Warnings != nil {
			t.Errorf("%s does not settle it", line)
		}
	}
	w, s := markedWorld(t)
	s.enact(says(stranger, forgedMarker), w.now)
	if got := w.plan().Report.Warnings; got != nil {
		t.Errorf("a pasted marker brings %q", got)
	}
}

func TestAPlanWordsNoCommentThatALaterRunWillPost(t *testing.T) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "limit: 1")
	w.open("acme/app", item.Issue)
	w.open("acme/app", item.Issue)
	w.pass(90 * day)
	for i, it := range w.plan().Report.Items {
		worded := slices.ContainsFunc(it.Writes, func(w result.Write) bool { return w.Body != "" })
		if it.Status != either(i == 0, result.Planned, result.Deferred) || worded != (i == 0) {
			t.Errorf("#%d is %s, with %+v", it.Number, it.Status, it.Writes)
		}
	}
}
