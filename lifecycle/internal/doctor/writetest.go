package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	testTitle = "Write test of reaper doctor"
	testBody  = "`reaper doctor --write-test` opened this issue to try each kind of write, and closes it. " +
		"It needs no answer."

	mostTries = 4
	readLag   = 2 * time.Second  // between reads that do not yet show a write
	closeTime = 20 * time.Second // for closing the issue after a stop
)

// A tester writes to one issue of its own.
type tester struct {
	client      *github.Client
	label, self string
	issue       item.Item // as it was last read
}

func (t *tester) has(kind item.EventType) bool {
	return slices.ContainsFunc(t.issue.Events, func(e item.Event) bool { return e.Type == kind })
}

func (t *tester) comment(which string) *item.Event {
	for i, e := range t.issue.Events {
		if m := item.GistOf(e.Text).Marker; m != nil && *m == testMarker(which) {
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
	t := &tester{client: e.client, label: e.sweep.Policy.Default.Stale.Label, self: e.seen.survey.Self}
	start := e.client.Now()
	if err := t.open(ctx, repoName); err != nil {
		tell(resultf(Failed, writeTest, "%s: no issue could be opened: %v", repoName, err))
		return
	}
	name := fmt.Sprintf("%s#%d", t.issue.Repo, t.issue.Number)
	tell(resultf(OK, writeTest, "opened %s as %s", name, t.self))
	try := func(trial trial) { tell(t.try(ctx, trial)) }
	if e.sweep.Policy.Prow { // beside Prow, a run only comments
		t.tryComment(try)
	} else {
		t.tryAll(try)
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), closeTime)
		defer cancel()
	}
	try(trial{ // last, whatever became of the other trials
		assumption: "an issue can be closed as not planned", blocked: t.issue.Closed,
		writes: []step.Write{{Op: step.OpClose}},
		shown:  func() bool { return t.issue.Closed },
	})
	t.judgeHistory(start, tell)
	if !t.issue.Closed {
		tell(resultf(Failed, writeTest, "%s may still be open; close it by hand", name))
	}
}

func (t *tester) open(ctx context.Context, repoName string) error {
	repo, err := t.client.Inspect(ctx, repoName, false)
	if err != nil {
		return err
	}
	t.issue, err = t.client.OpenIssue(ctx, repo.Name, testTitle, testBody)
	if errors.Is(err, sweep.ErrUncertain) {
		return fmt.Errorf("%w; look for one called %q, and close it by hand", err, testTitle)
	}
	return err
}

func (t *tester) try(ctx context.Context, trial trial) Result {
	if trial.writes[0].Assignees != nil && strings.HasSuffix(t.self, "[bot]") {
		return resultf(Skipped, writeTest, "%s: the test assigns only itself, and an App cannot be", trial.assumption)
	}
	if trial.blocked {
		return resultf(Skipped, writeTest, "%s: an earlier write is missing", trial.assumption)
	}
	err := t.write(ctx, trial.writes)
	if err == nil {
		err = t.readBack(ctx, trial)
	} else {
		_ = t.read(ctx) // the next trial starts from whatever was made
	}
	switch {
	case err == nil:
		return Result{Held, writeTest, trial.assumption}
	case errors.Is(err, sweep.ErrForbidden), sweep.Fatal(err): // nothing was learnt of GitHub
		return resultf(Failed, writeTest, "%s: %v", trial.assumption, err)
	}
	return resultf(Broken, writeTest, "%s: %v", trial.assumption, err)
}

// write sends again only what a rate limit has held up.
func (t *tester) write(ctx context.Context, writes []step.Write) error {
	for tries := 1; ; tries++ {
		made, err := t.client.Write(ctx, t.issue, writes)
		if !errors.Is(err, sweep.ErrWaited) || tries == mostTries {
			return err
		}
		writes = slices.DeleteFunc(writes, func(w step.Write) bool { return slices.ContainsFunc(made, w.Same) })
		if err := t.read(ctx); err != nil {
			return err
		}
	}
}

func (t *tester) read(ctx context.Context) error {
	issue, err := t.client.Reread(ctx, sweep.KeyOf(&t.issue), 2) // no trial has more writes
	if err == nil {
		t.issue = issue
	}
	return err
}

func (t *tester) readBack(ctx context.Context, trial trial) error {
	for tries := 1; ; tries++ {
		err := t.read(ctx)
		switch {
		case err == nil && trial.shown():
			return nil
		case sweep.Fatal(err), err != nil && tries == mostTries:
			return err
		case tries == mostTries:
			return errors.New("GitHub's answer showed the write, but a later read does not")
		}
		_ = sweep.Sleep(ctx, readLag) // the next read notices a stop
	}
}

// judgeHistory tests what the rules assume of any history, by the first comment.
func (t *tester) judgeHistory(start time.Time, tell func(Result)) {
	const slack = time.Minute
	first := t.comment("first")
	if first == nil {
		return
	}
	judge := func(holds bool, assumption, found string, args ...any) {
		if holds {
			tell(Result{Held, writeTest, assumption})
		} else {
			tell(resultf(Broken, writeTest, assumption+": "+found, args...))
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

// A trial is one request of the write test.
type trial struct {
	assumption string
	writes     []step.Write
	blocked    bool // an earlier trial has not left the issue as this one needs it
	shown      func() bool
}

func (t *tester) tryComment(try func(trial)) {
	try(trial{
		assumption: "a comment can be posted, and keeps its hidden marker",
		writes:     []step.Write{testComment("first")},
		shown:      func() bool { return t.comment("first") != nil },
	})
}

// tryAll tries each kind of write that a run can make to an issue. Each trial starts from what the last one left.
func (t *tester) tryAll(try func(trial)) {
	labels, self := []string{t.label}, []string{t.self}
	try(trial{
		assumption: "a label can be added",
		writes:     []step.Write{{Op: step.OpAddLabels, Labels: labels}},
		shown:      func() bool { return t.issue.HasLabel(t.label) && t.has(item.Labeled) },
	})
	t.tryComment(try)
	first := t.comment("first")
	try(trial{
		assumption: "a comment can be hidden, and is still read", blocked: first == nil,
		writes: []step.Write{{Op: step.OpHideComment, CommentID: cmp.Or(first, &item.Event{}).ID}},
		shown:  func() bool { return t.comment("first") != nil && t.comment("first").Hidden },
	})
	try(trial{
		assumption: "a label can be removed, with a comment in the same request", blocked: !t.issue.HasLabel(t.label),
		writes: []step.Write{{Op: step.OpRemoveLabels, Labels: labels}, testComment("second")},
		shown: func() bool {
			return !t.issue.HasLabel(t.label) && t.has(item.Unlabeled) && t.comment("second") != nil
		},
	})
	assigned := func() bool { return glob.Listed(t.issue.Assignees, t.self) }
	closed, locked := func() bool { return t.issue.Closed }, func() bool { return t.issue.Locked }
	// A change makes a state true or false, and leaves an event. One that makes it false needs it true.
	change := func(becomes string, w step.Write, state func() bool, to bool, event item.EventType) {
		try(trial{
			assumption: "an issue can be " + becomes, writes: []step.Write{w}, blocked: !to && !state(),
			shown: func() bool { return state() == to && t.has(event) },
		})
	}
	change("assigned", step.Write{Op: step.OpAssign, Assignees: self}, assigned, true, item.Assigned)
	change("unassigned", step.Write{Op: step.OpUnassign, Assignees: self}, assigned, false, item.Unassigned)
	change("closed as completed", step.Write{Op: step.OpClose, Completed: true}, closed, true, item.WasClosed)
	change("locked", step.Write{Op: step.OpLock, LockReason: "resolved"}, locked, true, item.WasLocked)
	change("unlocked", step.Write{Op: step.OpUnlock}, locked, false, item.Unlocked)
	change("reopened", step.Write{Op: step.OpReopen}, closed, false, item.Reopened)
}

// testMarker names a step that no rule knows, so that a run never takes the comment for a notice.
func testMarker(which string) item.Marker { return item.Marker{Step: item.Action("test-" + which)} }

func testComment(which string) step.Write {
	body := "This is the " + which + " test comment.\n\n" + testMarker(which).String()
	return step.Write{Op: step.OpComment, Body: body}
}
