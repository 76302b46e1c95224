package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const (
	testTitle = "Write test of reaper doctor"
	testBody  = "`reaper doctor --write-test` opened this issue to try each kind of write, and closes it. " +
		"It needs no answer."

	mostReads = 4
	mostSends = 8
	readLag   = 2 * time.Second  // between reads that do not yet show a write
	closeTime = 20 * time.Second // for opening or closing the issue after a stop
)

// A tester writes to one issue of its own.
type tester struct {
	client      *github.Client
	label, self string
	tell        func(Result)
	issue       item.Item // as it was last read
}

func (t *tester) has(kind item.EventType) bool {
	return slices.ContainsFunc(t.issue.Events, func(e item.Event) bool { return e.Type == kind })
}

func (t *tester) comment(which string) *item.Event {
	for i, e := range t.issue.Events {
		if m := e.Text.Marker; m != nil && *m == testMarker(which) {
			return &t.issue.Events[i]
		}
	}
	return nil
}

// WriteTest opens an issue in the repository, tries each kind of write on it, and leaves it closed.
func (e *Examination) WriteTest(ctx context.Context, repoName string, tell func(Result)) {
	if e.seen.survey.Self == "" || e.plan.Stopped != nil {
		tell(Result{Skipped, writeTest, "another failure is in the way"})
		return
	}
	t := &tester{client: e.client, label: e.sweep.Policy.Default.Stale.Label, self: e.seen.survey.Self, tell: tell}
	start := e.client.Now()
	if err := t.open(ctx, repoName); err != nil {
		tell(resultf(Failed, writeTest, "%s: no issue could be opened: %v", repoName, err))
		return
	}
	name := fmt.Sprintf("%s#%d", t.issue.Repo, t.issue.Number)
	tell(resultf(OK, writeTest, "opened %s as %s", name, t.self))
	if e.sweep.Policy.Prow { // beside Prow, a run only comments
		t.tryComment(ctx)
	} else {
		t.tryAll(ctx)
	}
	closing, cancel := outlasting(ctx)
	defer cancel()
	t.try(closing, trial{ // last, whatever became of the other trials
		assumption: "an issue can be closed as not planned", blocked: t.issue.Closed,
		writes: []step.Write{{Op: step.OpClose}},
		shown:  func() bool { return t.issue.Closed },
	})
	t.judgeHistory(start)
	if !t.issue.Closed {
		tell(resultf(Failed, writeTest, "%s may still be open; close it by hand", name))
	}
}

// outlasting returns a context that ends only some time after a stop.
func outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	lasting, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(closeTime, func() { cancel(context.Cause(ctx)) }) })
	return lasting, func() {
		stop()
		cancel(nil)
	}
}

func (t *tester) open(ctx context.Context, repoName string) error {
	repo, err := t.client.Inspect(ctx, repoName, false)
	if err = cmp.Or(err, tracker.Stopped(ctx)); err != nil {
		return err
	}
	opening, cancel := outlasting(ctx) // only GitHub's answer says which issue to close
	defer cancel()
	t.issue, err = t.client.OpenIssue(opening, repo.Name, testTitle, testBody)
	if errors.Is(err, tracker.ErrUncertain) {
		return fmt.Errorf("%w; look for one called %q, and close it by hand", err, testTitle)
	}
	return err
}

func (t *tester) try(ctx context.Context, trial trial) { t.tell(t.resultOf(ctx, trial)) }

func (t *tester) resultOf(ctx context.Context, trial trial) Result {
	reopens := trial.writes[0].Op == step.OpReopen
	if reopens && ctx.Err() == nil { // A reopening that was cut off could land after the last close.
		var cancel context.CancelFunc
		ctx, cancel = outlasting(ctx)
		defer cancel()
	}
	if trial.writes[0].Assignees != nil && strings.HasSuffix(t.self, "[bot]") {
		return resultf(Skipped, writeTest, "%s: the test assigns only itself, and an App cannot be", trial.assumption)
	}
	if trial.blocked {
		return resultf(Skipped, writeTest, "%s: an earlier write is missing", trial.assumption)
	}
	err := t.write(ctx, trial)
	if err == nil {
		err = t.readBack(ctx, trial)
	} else {
		_ = t.read(ctx) // the next trial starts from whatever was made
	}
	if reopens && (tracker.Fatal(err) || errors.Is(err, errUnseen)) {
		t.issue.Closed = false // whatever the last read showed
	}
	switch {
	case err == nil:
		return Result{Held, writeTest, trial.assumption}
	case errors.Is(err, tracker.ErrForbidden), tracker.Fatal(err): // nothing was learnt of GitHub
		return resultf(Failed, writeTest, "%s: %v", trial.assumption, err)
	}
	return resultf(Broken, writeTest, "%s: %v", trial.assumption, err)
}

// write sends again only what a rate limit or a stray 401 has held up.
func (t *tester) write(ctx context.Context, trial trial) error {
	writes := trial.writes
	for tries := 1; ; tries++ {
		made, err := t.client.Write(ctx, t.issue, writes)
		if !errors.Is(err, tracker.ErrWaited) || tries == mostSends {
			return err
		}
		writes = slices.DeleteFunc(writes, func(w step.Write) bool { return slices.ContainsFunc(made, w.Same) })
		if err := t.read(ctx); err != nil || trial.shown() {
			return err
		}
	}
}

func (t *tester) read(ctx context.Context) error {
	issue, err := t.client.Reread(ctx, tracker.KeyOf(&t.issue), 2) // no trial has more writes
	if err == nil {
		t.issue = issue
	}
	return err
}

var errUnseen = errors.New("GitHub's answer showed the write, but a later read does not")

func (t *tester) readBack(ctx context.Context, trial trial) error {
	for tries := 1; ; tries++ {
		err := t.read(ctx)
		switch {
		case err == nil && trial.shown():
			return nil
		case tracker.Fatal(err), err != nil && tries == mostReads:
			return err
		case tries == mostReads:
			return errUnseen
		}
		_ = tracker.Sleep(ctx, readLag) // the next read notices a stop
	}
}

// judgeHistory tests what the rules assume of any history, by the first comment.
func (t *tester) judgeHistory(start time.Time) {
	const slack = time.Minute
	first := t.comment("first")
	if first == nil {
		return
	}
	judge := func(holds bool, assumption, found string, args ...any) {
		if holds {
			t.tell(Result{Held, writeTest, assumption})
		} else {
			t.tell(resultf(Broken, writeTest, assumption+": "+found, args...))
		}
	}
	// A robot may have added events of the same type.
	ours := func(kind item.EventType) bool {
		return !t.has(kind) || slices.ContainsFunc(t.issue.Events, func(e item.Event) bool {
			return e.Type == kind && strings.EqualFold(e.Actor.String(), t.self)
		})
	}
	judge(strings.EqualFold(first.Actor.String(), t.self) && ours(item.Labeled) && ours(item.WasClosed),
		"the history shows each write under the token's name", "the token is %s, and the comment is by %s",
		t.self, first.Actor)
	judge(first.At.After(start.Add(-slack)) && first.At.Before(t.client.Now().Add(slack)),
		"the history's times agree with the Date of replies", "the test began at %s, and the comment is dated %s",
		start.UTC().Format(time.RFC3339), first.At.UTC().Format(time.RFC3339))
	judge(!t.issue.UpdatedAt.Before(first.At.Add(-2*time.Second)),
		"a write moves the issue's time of update", "that time is %s",
		t.issue.UpdatedAt.UTC().Format(time.RFC3339))
}

// A trial tests one assumption: it makes its writes, and reads them back.
type trial struct {
	assumption string
	writes     []step.Write
	blocked    bool // an earlier trial has not left the issue as this one needs it
	shown      func() bool
}

func (t *tester) tryComment(ctx context.Context) {
	t.try(ctx, trial{
		assumption: "a comment can be posted, and keeps its hidden marker",
		writes:     []step.Write{testComment("first")},
		shown:      func() bool { return t.comment("first") != nil },
	})
}

// tryAll tries each kind of write that a run can make to an issue. Each trial starts from what the last one left.
func (t *tester) tryAll(ctx context.Context) {
	labels, self := []string{t.label}, []string{t.self}
	labelled := func() bool { return t.issue.HasLabel(t.label) }
	// A change makes a state true or false, and leaves an event. One that makes it false needs it true.
	change := func(assumption string, w step.Write, state func() bool, to bool, event item.EventType) {
		t.try(ctx, trial{
			assumption: assumption, writes: []step.Write{w}, blocked: !to && !state(),
			shown: func() bool { return state() == to && t.has(event) },
		})
	}
	change("a label can be added", step.Write{Op: step.OpAddLabels, Labels: labels}, labelled, true, item.Labeled)
	t.tryComment(ctx)
	first := t.comment("first")
	t.try(ctx, trial{
		assumption: "a comment can be hidden, and is still read", blocked: first == nil,
		writes: []step.Write{{Op: step.OpHideComment, CommentID: cmp.Or(first, &item.Event{}).ID}},
		shown:  func() bool { return t.comment("first") != nil && t.comment("first").Hidden },
	})
	t.try(ctx, trial{
		assumption: "a label can be removed, and a second comment posted", blocked: !labelled(),
		writes: []step.Write{{Op: step.OpRemoveLabels, Labels: labels}, testComment("second")},
		shown:  func() bool { return !labelled() && t.has(item.Unlabeled) && t.comment("second") != nil },
	})
	assigned := func() bool { return glob.Listed(t.issue.Assignees, t.self) }
	closed, locked := func() bool { return t.issue.Closed }, func() bool { return t.issue.Locked }
	const can = "an issue can be "
	change(can+"assigned", step.Write{Op: step.OpAssign, Assignees: self}, assigned, true, item.Assigned)
	change(can+"unassigned", step.Write{Op: step.OpUnassign, Assignees: self}, assigned, false, item.Unassigned)
	change(can+"closed as completed", step.Write{Op: step.OpClose, Completed: true}, closed, true, item.WasClosed)
	change(can+"locked", step.Write{Op: step.OpLock, LockReason: "resolved"}, locked, true, item.WasLocked)
	change(can+"unlocked", step.Write{Op: step.OpUnlock}, locked, false, item.Unlocked)
	change(can+"reopened", step.Write{Op: step.OpReopen}, closed, false, item.Reopened)
}

// testMarker names a step that no rule knows, so that a run never takes the comment for a notice.
func testMarker(which string) item.Marker { return item.Marker{Step: item.Action("test-" + which)} }

func testComment(which string) step.Write {
	body := "This is the " + which + " test comment.\n\n" + testMarker(which).String()
	return step.Write{Op: step.OpComment, Body: body}
}
