package backtest

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	dayZero    = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	realReaper = item.Actor{Login: "reaper", App: true}
	reporter   = item.Actor{Login: "sample-reporter"}
	passerby   = item.Actor{Login: "sample-user"}
	maintainer = item.Actor{Login: "sample-maintainer", Member: true}
	robot      = item.Actor{Login: "sample-ci", App: true}
)

type fataler interface{ Fatal(...any) }

func parsePolicy(t fataler, text string) *policy.Policy {
	builtin, err := os.ReadFile("../../../../policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func on(days int, who item.Actor, what item.EventType, text string) item.Event {
	e := item.Event{Type: what, At: dayZero.AddDate(0, 0, days), Actor: who, Name: text}
	if what == item.Commented {
		e.Name, e.Text = "", item.ParseText(text)
	}
	return e
}

func lived(number int, events ...item.Event) *item.Item {
	it := &item.Item{
		ID: fmt.Sprint(number), Repo: "sample/app", Number: number, Kind: item.PullRequest,
		Author: reporter, CreatedAt: dayZero, UpdatedAt: dayZero,
	}
	for _, e := range events {
		it.Apply(e)
	}
	return it
}

func backtest(t fataler, items []*item.Item, days int, policies ...string) *result.Backtest {
	var candidates []Candidate
	s := sweep.Sweep{Now: func() time.Time { return dayZero.AddDate(0, 0, days) }, Progress: sweep.Silent{}}
	for _, text := range policies {
		candidates = append(candidates, Candidate{text, parsePolicy(t, text)})
	}
	source := &memory.Tracker{Self: realReaper, Now: time.Now, Items: items}
	r, err := Run(context.Background(), s, source, nil, candidates...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestBacktest(t *testing.T) {
	r := backtest(t, []*item.Item{
		lived(1, on(200, robot, item.Commented, "")),
		lived(2, on(300, maintainer, item.Merged, ""), on(300, maintainer, item.WasClosed, "")),
		lived(3, on(160, reporter, item.Commented, "")),
		lived(4, says(100, reporter), says(200, reporter), says(300, reporter)),
		lived(5, on(149, maintainer, item.WasClosed, "")),
		lived(6, on(200, maintainer, item.WasClosed, ""), on(210, reporter, item.Commented, "")),
		// Exempt only from day 200, and frozen only until day 100.
		lived(7, on(200, robot, item.Labeled, "keep")),
		lived(8, on(1, maintainer, item.Labeled, policy.FrozenLabel),
			on(100, maintainer, item.Unlabeled, policy.FrozenLabel)),
		// What a quicker reaper really did is left out.
		lived(9, on(10, realReaper, item.Labeled, "lifecycle/rotten"),
			on(10, realReaper, item.Commented, "<!-- reaper:v1 step=rotten wait=1d -->")),
	}, 310,
		"exempt: [{labels: [keep]}]", "{stale: 200d, activity: [], exempt: [{pinned: true}, {base: [v1]}]}")

	var got []string
	for _, c := range r.Closes {
		day := c.ClosedAt.Sub(dayZero) / when.Day
		got = append(got, fmt.Sprintf("#%d day %d regretted=%v", c.Number, day, c.Regretted))
	}
	want := []string{
		"#2 day 150 regretted=true", "#3 day 150 regretted=true", "#1 day 150 regretted=false",
		"#6 day 150 regretted=false",
		"#7 day 150 regretted=false", "#8 day 250 regretted=false", "#9 day 150 regretted=false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if r.Items != 9 || r.Tally != (result.Tally{Closed: 7, Regretted: 2, Merged: 1}) ||
		r.Compared[0].Tally != (result.Tally{Closed: 6, Regretted: 2, Merged: 1}) {
		t.Errorf("got %d items, %+v and %+v", r.Items, r.Tally, r.Compared[0].Tally)
	}
	if other := r.Compared[0]; len(other.Curve) != len(curveDays)+1 || other.Waits[0].Stale != "200d" ||
		other.Curve[5] != (result.CurvePoint{StaleDays: 200, Current: true, Tallies: other.Tallies}) {
		t.Errorf("the second policy got %+v and the curve %+v", other.Waits, other.Curve)
	}
	if len(r.Curve) != len(curveDays) || r.Curve[0].Closed != 9 || r.Curve[6].Closed != 0 ||
		r.Curve[3] != (result.CurvePoint{StaleDays: 90, Current: true, Tallies: r.Tallies}) {
		t.Errorf("got the curve %+v", r.Curve)
	}
	last := r.Caveats[len(r.Caveats)-1]
	if last != "It has no history of base, pinned, and uses today's value for the whole past." {
		t.Errorf("got the caveat %q", last)
	}
}

func TestJumpingFindsWhatARunEachDayWould(t *testing.T) {
	const days = 60
	closes := 0
	rapid.Check(t, func(t *rapid.T) {
		p := "{stale: 8d, rotten: 3d, close: 84h, " + rapid.SampledFrom([]string{
			"limit: 1", "revive: author", "activity: [review]", "exempt: [{labels: [keep]}]",
			"exempt: [{waiting-on: maintainers}]",
			"rules: [{match: {waiting-on: author}, stale: 1d}]",
			"rules: [{match: {draft: true}, stale: {after: 2d, label: quiet}, rotten: skip}]",
		}).Draw(t, "policy") + "}"
		it := lived(1)
		gap := func() int { return rapid.IntRange(0, 18).Draw(t, "gap") + len(it.Events)/20 }
		for today := rapid.IntRange(0, 20).Draw(t, "first"); today < days; today += gap() {
			either := func(is bool, off, on item.EventType) item.EventType {
				return map[bool]item.EventType{true: off, false: on}[is]
			}
			who := rapid.SampledFrom([]item.Actor{reporter, maintainer, passerby, robot}).Draw(t, "who")
			e := rapid.SampledFrom([]item.Event{
				on(today, who, item.Commented, "Any news?"), on(today, who, item.Reviewed, ""),
				on(today, who, item.Commented, "/lifecycle rotten"),
				on(today, who, either(it.HasLabel("keep"), item.Unlabeled, item.Labeled), "keep"),
				on(today, who, either(it.Draft, item.MadeReady, item.MadeDraft), ""),
				on(today, who, either(it.Locked, item.Unlocked, item.WasLocked), ""),
				on(today, who, either(it.Closed, item.Reopened, item.WasClosed), ""),
			}).Draw(t, "event")
			e.At = e.At.Add(5 * time.Hour)
			it.Apply(e)
		}
		var got time.Time
		if r := backtest(t, []*item.Item{it}, days, p); r.Closed > 0 {
			got, closes = r.Closes[0].ClosedAt, closes+1
		}
		if want := closedByDailyRuns(parsePolicy(t, p), it.Events, days); !got.Equal(want) {
			t.Fatalf("the backtest closes at %v, and daily runs at %v", got, want)
		}
	})
	if closes < 50 {
		t.Errorf("only %d histories ended in a close", closes)
	}
}

func TestAThinnedHistoryClosesWhenTheWholeOneDoes(t *testing.T) {
	closes := 0
	rapid.Check(t, func(t *rapid.T) {
		p := parsePolicy(t, "{stale: 9d, rotten: 6d, close: 6d, "+rapid.SampledFrom([]string{
			"limit: 1", "revive: author", "activity-by: [maintainers, assignees]", "exempt: [{labels: [keep]}]",
			"exempt: [{waiting-on: maintainers}]", "exempt: [{approved: true}]", "needs-info: keep",
			"rules: [{match: {waiting-on: author}, stale: 1d, activity-by: [author]}]",
			"rules: [{match: {draft: true}, stale: {after: 2d, label: quiet}, rotten: skip}]",
			"exempt: [{assignees: ['*']}], reminders: [{name: a, after: 3d, message: Hi}, " +
				"{name: b, follows: a, after: 4d, unassign: true, message: Bye}]",
		}).Draw(t, "policy")+"}")
		it, today := lived(1), 0
		for range 25 {
			today += rapid.IntRange(0, 13).Draw(t, "gap")
			toggle := func(who item.Actor, isOn bool, what item.EventType, name string) item.Event {
				return on(today, who, map[bool]item.EventType{true: what.Opposite(), false: what}[isOn], name)
			}
			people := []item.Actor{reporter, maintainer, passerby, {Login: "other"}, robot}
			who := rapid.SampledFrom(people).Draw(t, "who")
			it.Apply(rapid.SampledFrom([]item.Event{
				says(today, who), on(today, who, item.Commented, "Can you say more?"),
				on(today, who, item.Approved, ""),
				on(today, item.Actor{}, item.Committed, ""), toggle(who, it.HasLabel("keep"), item.Labeled, "keep"),
				toggle(maintainer, len(it.Assignees) > 0, item.Assigned, passerby.Login),
				toggle(who, it.Draft, item.MadeDraft, ""), on(today, who, item.Commented, "/lifecycle stale"),
			}).Draw(t, "event"))
		}
		now := dayZero.AddDate(0, 0, today+30).Add(time.Hour)
		past := replay.Explain(p, *it, now)
		closesAt := func(thinFrom int) time.Time {
			r := newRerun(*p, p.Default.Stale.After, p.Default.Stale.After)
			r.thinFrom = thinFrom
			at, _ := r.closes(asOpened(*it), past, now)
			return at
		}
		want := closesAt(math.MaxInt)
		if got := closesAt(1); !got.Equal(want) {
			t.Fatalf("closes at %v, and with the whole history at %v", got, want)
		}
		if want.After(dayZero.AddDate(0, 0, 60)) {
			closes++
		}
	})
	if closes < 50 {
		t.Errorf("only %d long histories ended in a close", closes)
	}
}

func closedByDailyRuns(p *policy.Policy, events []item.Event, days int) time.Time {
	now, it := dayZero, lived(1)
	host := &memory.Tracker{Self: realReaper, Now: func() time.Time { return now }, Items: []*item.Item{it}}
	for range days + 1 {
		for ; len(events) > 0 && !events[0].At.After(now); events = events[1:] {
			it.Apply(events[0])
		}
		run := sweep.Sweep{Policy: p, Now: host.Now}.Plan(context.Background(), host)
		if run.Apply(context.Background(), host); run.Report.Totals().Actions[item.Close] > 0 {
			return now
		}
		now = now.Add(when.Day)
	}
	return time.Time{}
}

// BenchmarkBacktest shows that the cost follows an item's events, and not its age.
func BenchmarkBacktest(b *testing.B) {
	for _, years := range []int{1, 10} {
		items := make([]*item.Item, 100)
		for i := range items {
			items[i] = lived(i+1, on(1, maintainer, item.Labeled, policy.FrozenLabel),
				on(years*365-200, maintainer, item.Unlabeled, policy.FrozenLabel))
		}
		b.Run(fmt.Sprint(years, " years"), func(b *testing.B) {
			for b.Loop() {
				backtest(b, items, years*365, "")
			}
		})
	}
}

// BenchmarkLongThread has an item on which someone new speaks every other day, so that it never closes.
func BenchmarkLongThread(b *testing.B) {
	for _, p := range [][2]string{
		{"builtin", ""}, {"waiting-on", "exempt: [{waiting-on: maintainers}]"},
		{"marked often", "{stale: 1d, rotten: 30d}"},
		{"reminders", "{activity-by: [author], exempt: [{kind: pr}], reminders: [{name: r, after: 9d, message: Hi}]}"},
	} {
		for _, events := range []int{500, 5000} {
			it := lived(1)
			for i := range events {
				e := says(2*i, item.Actor{Login: fmt.Sprint("sample-", i)})
				if i%10 == 0 {
					e = on(2*i, maintainer, []item.EventType{item.Labeled, item.Unlabeled}[i/10%2], "bug")
				} else if i%2 == 0 {
					e.Type = item.Reviewed
				}
				it.Apply(e)
			}
			b.Run(fmt.Sprint(p[0], "/", events), func(b *testing.B) {
				for b.Loop() {
					backtest(b, []*item.Item{it}, 2*events, p[1])
				}
			})
		}
	}
}
