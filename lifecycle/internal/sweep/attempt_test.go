package sweep_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// dueWorld returns a world with one pull request, after that many runs. It is due its next step.
func dueWorld(t *testing.T, runs int) (*world, *subject) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "{rotten: skip, close: {delete-branch: true}, lock: {after: 7d, message: Locked.}}")
	s := w.open("acme/app", item.PullRequest)
	for range runs {
		w.pass(100 * day)
		w.run()
	}
	w.pass(100 * day)
	return w, s
}

func (w *world) ops() string {
	var ops []string
	for _, write := range w.written {
		ops = append(ops, string(write.Op))
	}
	return strings.Join(ops, " ")
}

func TestAStepStopsAtItsNextFreshReadOnceSomeoneHasActed(t *testing.T) {
	for name, c := range map[string]struct {
		runs, actsAfter int // writes
		want            string
	}{
		"before the closing notice": {1, 0, ""},
		"before the close":          {1, 1, "comment"},
		"before the deletion":       {1, 2, "comment close"},
		"not before the end":        {1, 3, "comment close delete-branch"},
		"before the lock's message": {2, 0, ""},
		"before the lock":           {2, 1, "comment"},
		"not before the lock":       {2, 2, "comment lock"},
	} {
		w, s := dueWorld(t, c.runs)
		w.meddle = func(*subject, bool) fault {
			if len(w.written) == c.actsAfter && s.lastDeed.IsZero() {
				w.do(s, says(author, "Wait!"))
			}
			return fault{}
		}
		w.run()
		if got := w.ops(); got != c.want {
			t.Errorf("a comment %s: wrote %q, want %q", name, got, c.want)
		}
	}
}

func TestACloseStopsIfItsNoticeIsHiddenAsItLands(t *testing.T) {
	w, s := dueWorld(t, 1)
	w.meddle = func(*subject, bool) fault {
		if len(w.written) == 1 {
			s.Events[len(s.Events)-1].Hidden = true
		}
		return fault{}
	}
	if status := w.run().Items[0].Status; w.ops() != "comment" || status != result.Changed {
		t.Errorf("wrote %q, with the status %s", w.ops(), status)
	}
}

// misread is a world whose fresh reads go wrong from the second on.
type misread struct {
	*world
	spoil func(*item.Item) error
}

func (m misread) Reread(ctx context.Context, key tracker.Key, writes int) (item.Item, error) {
	it, err := m.world.Reread(ctx, key, writes)
	if len(m.written) > 0 {
		err = m.spoil(&it)
	}
	return it, err
}

func TestAStepGoesNoFurtherThanItsFreshReadsShow(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*item.Item) error
		want  string
	}{
		"the read fails": {func(*item.Item) error { return errors.New("no answer") }, "comment"},
		"the read does not show the close": {func(it *item.Item) error {
			it.Closed = false
			it.Events = slices.DeleteFunc(it.Events, func(e item.Event) bool {
				return e.Type == item.WasClosed
			})
			return nil
		}, "comment close"},
	} {
		w, _ := dueWorld(t, 1)
		w.written = nil
		w.plan().Apply(t.Context(), misread{w, c.spoil})
		if got := w.ops(); got != c.want {
			t.Errorf("%s: wrote %q, want %q", name, got, c.want)
		}
	}
}

func TestAStepIsLeftOnceItCallsForAnotherReminder(t *testing.T) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "reminders: [{name: a, match: {upvotes: 1}, after: 5d, message: A.}, "+
		"{name: b, after: 5d, message: B.}]")
	s := w.open("acme/app", item.Issue)
	w.pass(5 * day)
	plan := w.plan()
	s.Upvotes++
	w.apply(plan)
	if len(s.posted) > 0 {
		t.Errorf("the plan had the reminder b, and the run posted %q", s.posted)
	}
}

func TestARecentSweepAnswersAndLeavesIdlenessAlone(t *testing.T) {
	for name, c := range map[string]struct {
		deed deed
		want string
	}{
		"a robot's comment":   {says(robot, "Build passed."), ""},
		"a comment":           {says(author, "Here."), "remove-labels"},
		"a /close":            {says(author, "/close"), "close"},
		"a label":             {deed{maintainer, item.Labeled, "lifecycle/rotten", ""}, "remove-labels comment"},
		"the account's label": {deed{reaper, item.Labeled, "lifecycle/rotten", ""}, "remove-labels comment"},
	} {
		w, s := dueWorld(t, 1)
		w.do(s, c.deed)
		recent := w.sweep()
		recent.Recent = time.Hour
		w.apply(recent.Plan(t.Context(), w))
		if got := w.ops(); got != c.want {
			t.Errorf("after %s: wrote %q, want %q", name, got, c.want)
		}
	}
}
