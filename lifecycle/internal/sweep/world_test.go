package sweep_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/snapshot"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A subject is an item, and what a bystander has noted about it without the rules' help.
type subject struct {
	*lifecycle.Item
	posted []string // the reaper's comments

	lastSign      time.Time // of life, of a kind that counts
	noticed       time.Time
	wait          time.Duration
	askedOfAuthor bool
	askedToClose  bool
	frozen        bool
}

// A world is a tracker that lists only tails, as GitHub does, and shows each write to a witness.
type world struct {
	snapshot.Memory
	terms
	t        *rapid.T
	policy   *lifecycle.Policy
	now      time.Time
	tail     int
	subjects []*subject
	forProw  []func()

	// witness sees each write before it is made. An error takes the write's place.
	witness func(*subject, lifecycle.Write) error
	// aftermath may turn a write that was made into an error.
	aftermath func() error
	written   []string
}

func drawWorld(t *rapid.T) *world {
	w := &world{t: t, terms: drawTerms(t), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), tail: pick(t, "tail", 1, 3, 10)}
	w.Self, w.Now, w.policy = reaper, func() time.Time { return w.now }, w.drawPolicy(t)
	for range pick(t, "items", 1, 2, 3) {
		w.open(pick(t, "kind", lifecycle.Issue, lifecycle.PullRequest)).Upvotes = pick(t, "upvotes", 0, 0, 7)
	}
	return w
}

func (w *world) open(kind lifecycle.Kind) *subject {
	number := len(w.Items) + 1
	item := &lifecycle.Item{ID: strconv.Itoa(number), Repo: "acme/app", Number: number, Kind: kind, Author: author, CreatedAt: w.now, UpdatedAt: w.now}
	if kind == lifecycle.PullRequest {
		item.Head = "aaaaaaaaaaaa"
	}
	w.Items, w.subjects = append(w.Items, item), append(w.subjects, &subject{Item: item})
	return w.subjects[number-1]
}

func (w *world) clone() *world {
	c := *w
	c.Now, c.Items, c.subjects, c.forProw = func() time.Time { return c.now }, nil, nil, nil
	for _, s := range w.subjects {
		item, twin := *s.Item, *s
		item.Events, twin.Item, twin.posted = slices.Clone(item.Events), &item, slices.Clone(s.posted)
		c.Items, c.subjects = append(c.Items, &item), append(c.subjects, &twin)
	}
	return &c
}

// live draws a history. It calls run wherever the reaper is to run.
func (w *world) live(run func()) {
	for range rapid.IntRange(4, 16).Draw(w.t, "rounds") {
		for range pick(w.t, "deeds", 0, 0, 0, 1, 1, 3) {
			w.now = w.now.Add(pick(w.t, "pause", time.Minute, 2*time.Hour, day))
			w.someoneActs()
		}
		if pick(w.t, "new waits", false, false, false, false, false, true) {
			w.policy = w.drawPolicy(w.t)
		}
		w.now = w.now.Add(pick(w.t, "gap", 5*day, 12*day, time.Hour, 2*day, 5*day-time.Second, 10*day, 60*day))
		run()
		w.prowAnswers(pick(w.t, "Prow answers", true, true, true, false))
	}
}

func (w *world) someoneActs() {
	s := w.subjects[rapid.IntRange(0, len(w.subjects)-1).Draw(w.t, "item")]
	w.do(s, drawDeed(w.t, s))
}

func (w *world) do(s *subject, d deed) {
	w.t.Logf("%s #%d %s %s %q", w.now.Format(time.DateTime), s.Number, d.who, d.what, d.text)
	e := lifecycle.Event{Type: d.what, At: w.now, Actor: d.who, Name: d.text}
	speaks := d.kind == "comment" || d.kind == "review"
	if speaks {
		e.Name, e.Text = "", lifecycle.ParseText(d.text)
	}
	// A commit made long ago is invisible but for the head, which only a notice remembers.
	unseen := d.text == "made long ago"
	if d.kind == "push" {
		s.Head = fmt.Sprintf("%012d", len(s.Events))
	}
	if unseen {
		e.At, s.UpdatedAt = s.CreatedAt, w.now
	}
	s.Apply(e)

	if slices.Contains(w.activity, d.kind) && (d.kind == "push" || d.who != robot) || d.what == lifecycle.Reopened || d.what == lifecycle.Unlocked {
		s.lastSign = w.now
	}
	bare := strings.HasPrefix(d.text, "/")
	if d.kind == "push" && !unseen || speaks && (d.who == author || d.who == maintainer && !bare) {
		s.askedOfAuthor = d.kind != "push" && d.who == maintainer && d.what != lifecycle.Approved
	}
	switch {
	case d.text == "/close":
		s.askedToClose = true
	case d.text == "/lifecycle frozen" && !w.prow, d.text == lifecycle.FrozenLabel && d.what == lifecycle.Labeled:
		s.frozen = w.freeze
	case d.text == "/remove-lifecycle frozen", d.text == lifecycle.FrozenLabel:
		s.frozen = false
	}
}

func (w *world) List(ctx context.Context, q sweep.Query, sink sweep.Sink) error {
	deliver := sink.Item
	sink.Item = func(item lifecycle.Item) {
		item.Events = slices.DeleteFunc(item.Events, func(e lifecycle.Event) bool { return e.Type == lifecycle.Replied })
		if cut := len(item.Events) - w.tail; cut > 0 {
			item.Events, item.Horizon = item.Events[cut:], item.Events[cut].At
		}
		item.Partial = !item.Horizon.IsZero() || item.Kind == lifecycle.PullRequest
		deliver(item)
	}
	return w.Memory.List(ctx, q, sink)
}

var markerLine = regexp.MustCompile(`<!-- reaper:v1 step=(\w+)(?: wait=(\w+) close=(\w+))?.* -->$`)

// stepOf returns the step that a write announces, or "".
func stepOf(write lifecycle.Write) string {
	if m := markerLine.FindStringSubmatch(write.Body); m != nil && write.Op == lifecycle.OpComment {
		return m[1]
	}
	return ""
}

func (w *world) Write(ctx context.Context, item lifecycle.Item, writes []lifecycle.Write) (made []lifecycle.Write, err error) {
	s := w.subjects[item.Number-1]
	for _, write := range writes {
		if w.witness != nil {
			if err := w.witness(s, write); err != nil {
				return made, err
			}
		}
		w.t.Logf("%s #%d reaper: %s %v %s", w.now.Format(time.DateTime), s.Number, write.Op, write.Labels, markerLine.FindString(write.Body))
		if _, err := w.Memory.Write(ctx, item, []lifecycle.Write{write}); err != nil {
			return made, err
		}
		w.note(s, write)
		if w.aftermath != nil {
			if err := w.aftermath(); err != nil {
				return made, err
			}
		}
		made = append(made, write)
	}
	return made, nil
}

func (w *world) note(s *subject, write lifecycle.Write) {
	w.written = append(w.written, fmt.Sprint(s.Number, write.Op, write.Labels))
	if write.Op != lifecycle.OpComment {
		return
	}
	s.posted = append(s.posted, write.Body)
	if m := markerLine.FindStringSubmatch(write.Body); m[2] != "" {
		closes, _ := lifecycle.ParseWait(m[3])
		s.noticed, s.wait = w.now, time.Duration(closes)
	}
	for line := range strings.SplitSeq(write.Body, "\n") {
		if w.prow && strings.HasPrefix(line, "/") {
			w.forProw = append(w.forProw, func() { w.obeyAsProw(s, line) })
		}
	}
}

func (w *world) prowAnswers(does bool) {
	for _, answer := range w.forProw {
		if does {
			answer()
		}
	}
	w.forProw = nil
}

func (w *world) obeyAsProw(s *subject, line string) {
	act := func(what lifecycle.EventType, label string) {
		if label == "" || s.HasLabel(label) == (what == lifecycle.Unlabeled) {
			w.t.Logf("#%d Prow: %s %s", s.Number, what, label)
			s.Apply(lifecycle.Event{Type: what, At: w.now, Actor: prow, Name: label})
		}
	}
	switch command, stage, _ := strings.Cut(line, " "); command {
	case "/lifecycle":
		act(lifecycle.Unlabeled, "lifecycle/"+map[string]string{"stale": "rotten", "rotten": "stale"}[stage])
		act(lifecycle.Labeled, "lifecycle/"+stage)
	case "/remove-lifecycle":
		act(lifecycle.Unlabeled, "lifecycle/"+stage)
	case "/close":
		act(lifecycle.WasClosed, "")
	case "/reopen":
		act(lifecycle.Reopened, "")
	}
}

func (w *world) plan() *sweep.Plan {
	return sweep.Sweep{Policy: w.policy, Now: w.Now}.Plan(context.Background(), w)
}

func (w *world) run() *report.Report {
	w.written = nil
	p := w.plan()
	p.Apply(context.Background(), w)
	return p.Report
}

// state is all that people can see of the items.
func (w *world) state() string {
	var state strings.Builder
	for _, s := range w.subjects {
		fmt.Fprintf(&state, "#%d closed=%v %v %q\n", s.Number, s.Closed, slices.Sorted(slices.Values(s.Labels)), s.posted)
	}
	return state.String()
}
