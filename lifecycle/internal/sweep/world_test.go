package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// A world is a tracker that lists only tails, as GitHub does, and shows each write to a witness.
type world struct {
	memory.Tracker
	terms
	t        rapid.TB
	policy   *policy.Policy
	earlier  []terms // to roll back to
	scope    target.Scope
	now      time.Time
	tail     int
	subjects []*subject
	forProw  []prowCommand
	twists   twist
	echo     deed // what a robot does after each of the reaper's writes, if anything

	// witness sees each write that is made, and the subject as the reaper had to know it.
	witness func(*subject, step.Write)
	// meddle, if set, is called before each request about an item. What it returns becomes of a write.
	meddle func(s *subject, writing bool) fault
	// overtaken is set while a run goes on that others have passed since its read.
	overtaken  bool
	rolesFail  bool
	written    []written // by the latest run
	relabelled []string  // by another workflow during that run

	upsets  int   // how many rare things have happened: changes of policy, troubled runs and hidden notices
	excused *bool // the case has had a harmless difference
}

type written struct {
	number int
	step.Write
}

func (w written) String() string { return fmt.Sprint(w.number, w.Op, w.Labels, w.Assignees) }

// A fault is what becomes of a write. The zero fault makes it, and says so.
type fault struct {
	err  error
	made bool
}

var faults = []fault{
	{errors.New("it is refused"), false},
	{tracker.ErrUncertain, true},
	{tracker.ErrUncertain, false},
	{tracker.ErrWaited, false},
	{tracker.ErrStop, true},
	{tracker.ErrStop, false},
}

// passes reports whether the run itself goes on to finish the step.
func (f fault) passes() bool {
	return errors.Is(f.err, tracker.ErrUncertain) || errors.Is(f.err, tracker.ErrWaited)
}

func newWorld(t rapid.TB) *world {
	w := &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), tail: 10, twists: everyTwist}
	w.excused = new(false)
	w.Self, w.Now, w.Files = reaper, func() time.Time { return w.now }, map[string]string{}
	return w
}

func drawWorld(t *rapid.T) *world {
	w := newWorld(t)
	w.tail = pick(t, "tail", 1, 3, 10)
	w.adopt(drawTerms(t))
	for range pick(t, "items", 1, 2, 3) {
		s := w.open("acme/app", pick(t, "kind", item.Issue, item.PullRequest))
		s.Author = pick(t, "opened by", author, author, author, author, author, reporter, reporter, insider)
		s.Upvotes = pick(t, "upvotes", 0, 0, 7)
		s.AutoMerge = s.Kind == item.PullRequest && s.Upvotes == 0
		if oneIn(t, 3, "triaged") {
			w.do(s, pick(t, "triage",
				deed{maintainer, item.Labeled, "keep", "triage"},
				deed{maintainer, item.Labeled, "bug", "triage"},
				deed{maintainer, item.Assigned, "bo", "triage"}))
		}
	}
	return w
}

func (w *world) adopt(c terms) {
	central, own := c.yaml()
	w.t.Logf("policy %s %s", central, own)
	w.terms, w.policy, w.Files["acme/app"] = c, parsePolicy(w.t, central), own
	if w.policy.ForRepo != nil {
		w.policy.ForRepo = remembered(w.policy.ForRepo)
	}
	for _, s := range w.subjects {
		s.lastSaid = ""
	}
}

type forRepo = func(repo, fileName, text string) (*policy.Policy, error)

// remembered spares each run the parsing of layers that have not changed, which would take most of the time.
func remembered(parse forRepo) forRepo {
	known := map[[2]string]*policy.Policy{}
	return func(repo, fileName, text string) (_ *policy.Policy, err error) {
		key := [2]string{repo, text}
		if known[key] == nil {
			known[key], err = parse(repo, fileName, text)
		}
		return known[key], err
	}
}

func (w *world) open(repo string, kind item.Kind) *subject {
	number := len(w.Items) + 1
	s := &subject{lastSign: w.now, Item: item.Item{
		ID: strconv.Itoa(number), Repo: repo, Number: number, Kind: kind, Author: author,
		CreatedAt: w.now, UpdatedAt: w.now, Head: either(kind == item.PullRequest, "aaaaaaaaaaaa", ""),
	}}
	w.Items, w.subjects = append(w.Items, &s.Item), append(w.subjects, s)
	return s
}

// clone returns a world that goes its own way from here, with no witness.
func (w *world) clone() *world {
	c := *w
	c.Now, c.Items, c.subjects, c.witness = func() time.Time { return c.now }, nil, nil, nil
	c.Files, c.forProw = maps.Clone(w.Files), slices.Clone(w.forProw)
	for _, s := range w.subjects {
		twin := s.twin()
		c.Items, c.subjects = append(c.Items, &twin.Item), append(c.subjects, twin)
	}
	return &c
}

func (w *world) pass(d time.Duration) { w.now = w.now.Add(d) }

// live draws a history. Some of its runs are rough, or take a twist. In place of each other one, it calls run.
func (w *world) live(t *rapid.T, run func()) {
	w.drawAccount(t)
	for range rapid.IntRange(6, 16).Draw(t, "rounds") + either(w.twists == 0, 0, 3) { // twists use up rounds
		for range pick(t, "deeds", 0, 0, 0, 1, 1, 3) {
			w.pass(pick(t, "pause", time.Minute, 2*time.Hour, day))
			w.someoneActs(t, pick(t, "item", w.subjects...))
			w.prowAnswers(!oneIn(t, 8, "Prow is down"))
		}
		if w.draws(t, hiddenNotice, 8, "a notice is hidden") {
			w.someoneHides(t, pick(t, "item", w.subjects...))
		}
		if oneIn(t, 6, "the policy changes") {
			w.earlier, w.upsets = append(w.earlier, w.terms), w.upsets+1
			w.adopt(either(oneIn(t, 3, "back"), pick(t, "to", w.earlier...), w.revised(t)))
		}
		w.pass(pick(t, "gap", 5*day, 12*day, time.Hour, 2*day, 5*day-time.Second, 10*day, 60*day))
		w.drawEcho(t)
		switch {
		case oneIn(t, 4, "rough"):
			w.roughly(t, w.run)
		case w.draws(t, undoneBreak, 10, "a run breaks off, and is undone"):
			w.breakAndUndo(t)
		case w.draws(t, overlap, 10, "runs overlap"):
			w.overlap(t)
		default:
			run()
		}
		w.prowAnswers(!oneIn(t, 8, "Prow is down"))
	}
}

func (w *world) someoneActs(t *rapid.T, s *subject) {
	if w.Self == workflows && oneIn(t, 4, "another workflow") {
		w.workflowActs(t, s)
	} else {
		w.do(s, w.drawDeed(t, s))
	}
}

// assignAndRemind gives the policy those reminders, or else all, and the first item an assignee.
func (w *world) assignAndRemind(names ...string) {
	unnamed := func(r reminder) bool { return names != nil && !slices.Contains(names, r.name) }
	w.reminders = slices.DeleteFunc(slices.Clone(reminders), unnamed)
	w.adopt(w.terms)
	if s := w.subjects[0]; s.Assignees == nil {
		w.do(s, deed{maintainer, item.Assigned, "bo", "triage"})
	}
}

// roughly runs while people act between any two requests, and writes fail in every way.
func (w *world) roughly(t *rapid.T, run func() *result.Report) *result.Report {
	defer func() { w.meddle, w.rolesFail = nil, false }()
	w.rolesFail, w.upsets = oneIn(t, 5, "roles cannot be read"), w.upsets+1
	w.meddle = func(s *subject, writing bool) (f fault) {
		if writing && oneIn(t, 4, "a write fails") {
			f = pick(t, "fault", faults...)
		}
		w.pass(either(errors.Is(f.err, tracker.ErrWaited), 10*time.Minute, time.Second))
		if oneIn(t, 5, "someone acts") {
			w.someoneActs(t, s)
			w.pass(time.Second)
		}
		return f
	}
	return run()
}

// breakWrite makes the write of that index fail.
func (w *world) breakWrite(at int, f fault) {
	w.upsets++
	w.meddle = func(_ *subject, writing bool) fault {
		at -= either(writing, 1, 0)
		return either(writing && at == -1, f, fault{})
	}
}

func (w *world) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	deliver := sink.Item
	sink.Item = func(it item.Item) {
		it.Events = slices.DeleteFunc(it.Events, func(e item.Event) bool {
			return e.Type == item.Replied || e.Type == item.Unblocked
		})
		if cut := len(it.Events) - w.tail; cut > 0 {
			it.Events, it.Horizon = it.Events[cut:], it.Events[cut].At
		}
		it.Partial = !it.Horizon.IsZero() || it.Kind == item.PullRequest || it.ClosedBlockers > 0
		deliver(it)
	}
	return w.Tracker.List(ctx, q, sink)
}

// Role fails now and then in a rough run.
func (w *world) Role(_ context.Context, _, login string) (item.Role, error) {
	if w.rolesFail {
		return "", errors.New("the role cannot be read just now")
	}
	return roleOf(login), nil
}

// showRoles is for properties about later steps. A plan asks only the roles that could change today's.
func (w *world) showRoles() {
	for _, s := range w.subjects {
		s.Item = s.WithRoles(roleOf)
	}
}

func roleOf(login string) item.Role {
	return either(login == maintainer.Login || login == insider.Login || login == prow.Login, item.Triager, item.Reader)
}

func (w *world) Reread(ctx context.Context, key tracker.Key, writes int) (item.Item, error) {
	number, _ := strconv.Atoi(key.ID)
	s := w.subjects[number-1]
	if w.meddle != nil {
		w.meddle(s, false)
	}
	s.read, s.settled = s.copy(), s.copy()
	return w.Tracker.Reread(ctx, key, writes)
}

func (w *world) Write(ctx context.Context, it item.Item, writes []step.Write) ([]step.Write, error) {
	s := w.subjects[it.Number-1]
	for i, write := range writes {
		var f fault
		if w.meddle != nil {
			f = w.meddle(s, true)
		}
		if f.err == nil || f.made {
			w.perform(ctx, s, write)
		}
		if f.err != nil {
			w.t.Logf("#%d %s: %v", s.Number, write.Op, f.err)
			s.read, s.settled = s.copy(), s.copy()
			return writes[:i], f.err
		}
	}
	return writes, nil
}

func (w *world) perform(ctx context.Context, s *subject, write step.Write) {
	w.t.Logf("%s reaper: %v %s", stamp(w.now), written{s.Number, write}, lastLine(write.Body))
	if w.witness != nil {
		// These three get a read of their own, so they must know all that came before the last write.
		final := write.Op == step.OpClose || write.Op == step.OpDeleteBranch || write.Op == step.OpLock
		w.witness(either(final, s.settled, s.read), write)
	}
	before, made := s.copy(), write
	// GitHub shows no event for an unassigning that another run has made already.
	made.Assignees = slices.DeleteFunc(slices.Clone(write.Assignees), func(login string) bool {
		return slices.Contains(s.Assignees, login) == (write.Op == step.OpAssign)
	})
	if _, err := w.Tracker.Write(ctx, s.Item, []step.Write{made}); err != nil {
		w.t.Fatal(err)
	}
	w.noteWrite(before, s, write)
	w.answerWrite(s)
	s.settled = s.copy()
}

func (w *world) sweep() sweep.Sweep { return sweep.Sweep{Policy: w.policy, Scope: w.scope, Now: w.Now} }

func (w *world) plan() *sweep.Plan { return w.sweep().Plan(context.Background(), w) }

func (w *world) run() *result.Report { return w.apply(w.plan()) }

// apply also sees to it that the guard never fires, in any property.
func (w *world) apply(p *sweep.Plan) *result.Report {
	w.written, w.relabelled = nil, nil
	p.Apply(context.Background(), w)
	for _, it := range p.Report.Items {
		if strings.Contains(it.Error, "guard") {
			w.t.Fatalf("#%d: %s", it.Number, it.Error)
		}
	}
	return p.Report
}

// looks is what a list of items shows of one.
func (s *subject) looks() string {
	return fmt.Sprintf("#%d closed=%v locked=%v %v %v",
		s.Number, s.Closed, s.Locked, slices.Sorted(slices.Values(s.Labels)), s.Assignees)
}

// fingerprint keeps a comment short in a failure's message.
func fingerprint(body string) string {
	return fmt.Sprint(crc32.ChecksumIEEE([]byte(body)), lastLine(body))
}

// words returns how the item's comments are compared. A role is asked only where
// it could change a step, so the reason that a notice gives may differ.
func (s *subject) words() func(body string) string {
	hasInsider := slices.ContainsFunc(s.Events, func(e item.Event) bool { return e.Actor == insider })
	return either(hasInsider, lastLine, fingerprint)
}

// state is all that people can see of the items of acme/app.
func (w *world) state() (state string) {
	for _, s := range w.subjects {
		hidden := slices.DeleteFunc(slices.Clone(s.Events), func(e item.Event) bool { return !e.Hidden })
		if s.Repo == "acme/app" {
			state += fmt.Sprintln(s.looks(), s.BranchKept, len(hidden), list(s.posted, s.words()))
		}
	}
	return state
}
