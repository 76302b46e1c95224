package backtest

import (
	"context"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

func says(days int, who item.Actor) item.Event {
	return on(days, who, item.Commented, "")
}

func closedBy(days int, who item.Actor) item.Event {
	return on(days, who, item.WasClosed, "")
}

// The policy closes each of these items on day 150.
func TestAClosingVisitIsNoReturn(t *testing.T) {
	type events = []item.Event
	listed, triager := item.Actor{Login: "listed"}, item.Actor{Login: "triager"}
	for name, c := range map[string]struct {
		events events
		back   int // the day; 0 if nobody came back
	}{
		"the closer":           {events{says(200, reporter), closedBy(200, reporter)}, 0},
		"a maintainer":         {events{says(199, maintainer), closedBy(200, reporter)}, 0},
		"a listed maintainer":  {events{says(200, listed), closedBy(200, reporter)}, 0},
		"one who may label":    {events{on(200, triager, item.Labeled, "wontfix"), closedBy(200, maintainer)}, 0},
		"by a robot's hand":    {events{on(200, reporter, item.Commented, "/close"), closedBy(200, robot)}, 0},
		"someone else":         {events{says(200, passerby), closedBy(200, maintainer)}, 200},
		"over 24 hours before": {events{says(198, maintainer), closedBy(200, maintainer)}, 198},
		"a later reopening":    {events{closedBy(200, maintainer), on(250, reporter, item.Reopened, "")}, 250},
		"before a merge": {
			events{says(200, maintainer), closedBy(200, maintainer), on(200, maintainer, item.Merged, "")}, 200,
		},
	} {
		got := backtest(t, []*item.Item{lived(1, c.events...)}, 300, "maintainers: [listed]").Closes[0]
		if got.Regretted != (c.back > 0) || got.Regretted && !got.BackAt.Equal(dayZero.AddDate(0, 0, c.back)) {
			t.Errorf("%s: got %+v, want a return on day %d", name, got, c.back)
		}
	}
}

func TestOnlyOldClosesAreJudged(t *testing.T) {
	issue := lived(1, says(515, reporter))
	issue.Kind = item.Issue
	r := backtest(t, []*item.Item{
		issue, // regretted after exactly a year
		lived(2, says(516, reporter)),
		lived(3, says(100, reporter)), // closed exactly a year ago
		lived(4, says(101, reporter), says(300, reporter)),
		lived(5, on(400, maintainer, item.Merged, "")),
	}, 615, "")
	want := result.Tallies{
		Tally:        result.Tally{Closed: 5, Regretted: 4, Merged: 1, Judged: 4, RegrettedInYear: 2},
		Issues:       result.Tally{Closed: 1, Regretted: 1, Judged: 1, RegrettedInYear: 1},
		PullRequests: result.Tally{Closed: 4, Regretted: 3, Merged: 1, Judged: 3, RegrettedInYear: 1},
	}
	if r.Tallies != want {
		t.Errorf("got %+v, want %+v", r.Tallies, want)
	}
}

func TestRegretsDoNotDependOnThePolicies(t *testing.T) {
	items := []*item.Item{lived(1, says(200, passerby)), lived(2, on(200, maintainer, item.Labeled, "quiet"))}
	const narrow, plain = "{activity-by: [author], stale: {label: quiet}}", "{}"
	for _, policies := range [][]string{{narrow}, {narrow, plain}, {plain, narrow}} {
		r := backtest(t, items, 300, policies...)
		for _, o := range append(r.Compared, r.Outcome) {
			if o.Closed != 2 || o.Regretted != 1 {
				t.Errorf("%s among %q: got %+v, want 1 regret of 2 closes", o.Policy, policies, o.Tally)
			}
		}
	}
}

func TestTheExemptionsThatMadeTheDifference(t *testing.T) {
	keep := func(day int) item.Event { return on(day, robot, item.Labeled, "keep") }
	items := []*item.Item{lived(1, keep(1), says(200, passerby)), lived(2, keep(1)), lived(3), lived(4, keep(200))}
	r := backtest(t, items, 300, "exempt: [{labels: [keep]}]", "{}")
	if len(r.Spared) != 1 || r.Spared[0].Selector != `items labelled "keep"` || r.Compared[0].Spared != nil ||
		r.Spared[0].Tally != (result.Tally{Closed: 2, Regretted: 1}) {
		t.Errorf("got %+v and %+v", r.Spared, r.Compared[0].Spared)
	}
}

func TestAnIssueDoesNotAgeBeforeItIsUnblocked(t *testing.T) {
	issue := lived(1, on(400, item.Actor{}, item.Unblocked, ""))
	issue.Kind, issue.ClosedBlockers = item.Issue, 1
	if got := backtest(t, []*item.Item{issue}, 600, "").Closes[0].ClosedAt; !got.Equal(dayZero.AddDate(0, 0, 550)) {
		t.Errorf("closed at %v, want day 550", got)
	}
}

func TestClosedByBots(t *testing.T) {
	label := func(name string) item.Event { return on(10, robot, item.Labeled, name) }
	unlabel := func(days int) item.Event { return on(days, robot, item.Unlabeled, "Stale") }
	for name, c := range map[string]struct {
		item *item.Item
		want int
	}{
		"the policy's label": {lived(1, label("quiet"), closedBy(20, robot)), 1},
		"so named":           {lived(1, label("status: Rotten"), closedBy(20, robot)), 1},
		"removed afterwards": {lived(1, label("Stale"), closedBy(20, robot), unlabel(20)), 1},
		"removed before":     {lived(1, label("Stale"), unlabel(15), closedBy(20, robot)), 0},
		"the opposite":       {lived(1, label("no-stale"), label("stalemate"), closedBy(20, robot)), 0},
		"by a person":        {lived(1, label("Stale"), closedBy(20, maintainer)), 0},
		"a merge":            {lived(1, label("Stale"), on(20, robot, item.Merged, ""), closedBy(20, robot)), 0},
	} {
		if got := backtest(t, []*item.Item{c.item}, 300, "stale: {label: quiet}").ClosedByBots; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

// A clockSetter is a source whose clock is right only once it has been asked.
type clockSetter struct {
	memory.Tracker
	asked bool
}

func (c *clockSetter) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	c.asked = true
	return c.Tracker.List(ctx, q, sink)
}

func TestABacktestGoesByTheSourcesClock(t *testing.T) {
	source := &clockSetter{Tracker: memory.Tracker{Items: []*item.Item{lived(1)}}}
	right := dayZero.AddDate(0, 0, 149)
	source.Now = func() time.Time {
		if source.asked {
			return right
		}
		return right.Add(year)
	}
	s, builtin := sweep.Sweep{Now: source.Now, Progress: sweep.Silent{}}, Candidate{"builtin", parsePolicy(t, "")}
	if r, err := Run(t.Context(), s, source, nil, builtin); err != nil || !r.At.Equal(right) || r.Closed != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}
