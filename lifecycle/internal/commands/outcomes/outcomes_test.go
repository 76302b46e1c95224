package outcomes

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

var (
	dayZero = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC) // a Monday

	author     = item.Actor{Login: "ana"}
	maintainer = item.Actor{Login: "max", Member: true}
	robot      = item.Actor{Login: "ci", App: true}
	reaper     = item.Actor{Login: "reaper", App: true}
	triage     = item.Actor{Login: "k8s-triage-robot"}
	prow       = item.Actor{Login: "k8s-ci-robot"}
)

func on(day int, who item.Actor, what item.EventType, name string) []item.Event {
	return []item.Event{{Type: what, At: dayZero.AddDate(0, 0, day), Actor: who, Name: name}}
}

func says(day int, who item.Actor, text string) []item.Event {
	events := on(day, who, item.Commented, "")
	events[0].Text = item.ParseText(text)
	return events
}

func marks(day int, who item.Actor, stage string) []item.Event {
	return slices.Concat(on(day, who, item.Labeled, "lifecycle/"+stage),
		says(day, who, "<!-- reaper:v1 step="+stage+" wait=30d -->"))
}

var (
	stale  = marks(90, reaper, "stale")
	rotten = slices.Concat(stale, marks(120, reaper, "rotten"), on(120, reaper, item.Unlabeled, "lifecycle/stale"))
	closed = slices.Concat(rotten,
		says(150, reaper, "<!-- reaper:v1 step=close -->"), on(150, reaper, item.WasClosed, ""))
	closedByProw = slices.Concat(
		says(90, triage, "/lifecycle stale"), on(90, prow, item.Labeled, "lifecycle/stale"),
		says(120, triage, "/lifecycle rotten"), on(120, prow, item.Unlabeled, "lifecycle/stale"),
		on(120, prow, item.Labeled, "lifecycle/rotten"),
		says(150, triage, "/close not-planned"), on(150, prow, item.WasClosed, ""), says(150, prow, "Closing."))
)

func issue(repo string, number int, events ...[]item.Event) *item.Item {
	it := &item.Item{
		ID: fmt.Sprint(repo, number), Repo: repo, Number: number, Kind: item.Issue,
		Author: author, CreatedAt: dayZero,
	}
	for _, e := range slices.Concat(events...) {
		it.Apply(e)
	}
	return it
}

// find looks back from day 160 to the given day.
func find(t *testing.T, sinceDay int, items ...*item.Item) *result.Outcomes {
	t.Helper()
	builtin, err := os.ReadFile("../../../../policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	policy, err := policyfile.Parse("test", strings.NewReader("needs-info: needs-info"), builtin)
	if err != nil {
		t.Fatal(err)
	}
	now := func() time.Time { return dayZero.AddDate(0, 0, 160) }
	since := func(now time.Time) time.Time { return now.AddDate(0, 0, sinceDay-160) }
	s := sweep.Sweep{Policy: policy, Now: now, Progress: sweep.Silent{}}
	held := &memory.Tracker{Self: reaper, Now: now, Items: items, Triagers: []string{"hal"}}
	r, err := Find(t.Context(), s, held, since)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWhatCounts(t *testing.T) {
	type history = [][]item.Event
	reopened, closedByHand := on(152, maintainer, item.Reopened, ""), on(153, maintainer, item.WasClosed, "")
	spam := says(151, author, "Buy now")
	spam[0].Spam = true
	unmarks, hidden := on(96, reaper, item.Unlabeled, "lifecycle/stale"), slices.Clone(stale)
	hidden[1].Hidden = true
	asked := slices.Concat(on(1, maintainer, item.Labeled, "needs-info"),
		says(2, reaper, "<!-- reaper:v1 step=stale wait=14d -->"))
	answer := slices.Concat(says(5, author, "1.2"), on(6, reaper, item.Unlabeled, "needs-info"))
	for name, c := range map[string]struct {
		since   int
		history history
		want    string // marked, rescued, closed, reopened, protested
	}{
		"two marks are one item": {0, history{rotten}, "{1 0 0 0 0}"},
		"a comment rescues":      {0, history{stale, says(95, author, "Still so.")}, "{1 1 0 0 0}"},
		"a freeze rescues":       {0, history{rotten, says(125, author, "/lifecycle frozen")}, "{1 1 0 0 0}"},
		"a /close is no rescue": {0, history{stale, says(95, author, "/close"),
			on(96, reaper, item.WasClosed, "")}, "{1 0 0 0 0}"},
		"a later close leaves it one": {0, history{stale, says(95, author, "Still so."), unmarks, closedByHand},
			"{1 1 0 0 0}"},
		"an undo is none": {0, history{hidden, unmarks}, "{1 0 0 0 0}"},
		"nor is one with another token": {0, history{hidden, on(96, maintainer, item.Labeled, "active"),
			on(96, maintainer, item.Unlabeled, "lifecycle/stale")}, "{1 0 0 0 0}"},
		"nor that of a close that broke off": {0, history{stale, says(95, reaper, "<!-- reaper:v1 step=close -->"),
			unmarks}, "{1 0 0 0 0}"},
		"nor one beside Prow": {0, history{stale,
			says(95, reaper, "/remove-lifecycle stale\n<!-- reaper:v1 step=revive -->"),
			on(95, prow, item.Unlabeled, "lifecycle/stale")}, "{1 0 0 0 0}"},
		"nor one beside Prow with another token": {0, history{stale,
			says(95, maintainer, "/remove-lifecycle stale\n<!-- reaper:v1 step=revive name=undo -->")}, "{1 0 0 0 0}"},
		"a label taken off by hand rescues": {0, history{stale, on(96, maintainer, item.Unlabeled, "lifecycle/stale")},
			"{1 1 0 0 0}"},
		"an answer to needs-info":  {0, history{asked, answer}, "{1 1 0 0 0}"},
		"and a later cycle":        {0, history{asked, answer, closed}, "{1 1 1 0 0}"},
		"a bystander's comment":    {0, history{asked, says(5, item.Actor{Login: "bo"}, "+1")}, "{1 0 0 0 0}"},
		"a maintainer who agrees":  {0, history{closed, says(151, maintainer, "Fine to close.")}, "{1 0 1 0 0}"},
		"a robot does not":         {0, history{stale, says(95, robot, "Build passed.")}, "{1 0 0 0 0}"},
		"a mark before that time":  {91, history{stale, says(95, author, "Still so.")}, "{0 0 0 0 0}"},
		"a mark at that very time": {90, history{stale}, "{1 0 0 0 0}"},
		"a person's close":         {0, history{rotten, closedByHand, says(154, author, "Why?")}, "{1 0 0 0 0}"},
		"a reopening is no rescue": {0, history{closed, says(151, author, "/reopen"), reopened}, "{1 0 1 1 0}"},
		"a protest":                {140, history{closed, says(151, author, "Why?")}, "{0 0 1 0 1}"},
		"a close before that time": {151, history{closed, says(151, author, "Why?")}, "{0 0 0 0 0}"},
		"robots and spam":          {0, history{closed, says(151, robot, "Done."), spam}, "{1 0 1 0 0}"},
		"closed again by a person": {0, history{closed, reopened, closedByHand, says(154, author, "?")}, "{1 0 1 1 0}"},
		"the Kubernetes robot":     {0, history{closedByProw, says(151, author, "Why?")}, "{1 0 1 0 1}"},
		"another account's notice": {0, history{marks(90, robot, "stale")}, "{0 0 0 0 0}"},
	} {
		if got := fmt.Sprint(find(t, c.since, issue("acme/app", 1, c.history...)).OutcomeCounts); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestByRepositoryAndByWeek(t *testing.T) {
	r := find(t, 0,
		issue("acme/app", 1, stale, says(95, author, "Still so.")),
		issue("acme/lib", 1, closed, says(155, author, "Why?")),
		issue("acme/lib", 2, closed, says(151, author, "Why?"), says(156, maintainer, "It was idle.")),
		issue("acme/web", 1, marks(90, robot, "stale")))
	var got []string
	for _, row := range r.ByRepo {
		got = append(got, fmt.Sprint(row))
	}
	for _, week := range r.ByWeek {
		got = append(got, fmt.Sprint(week.Start.Format("Mon Jan 2 15:04 "), week.OutcomeCounts))
	}
	for _, p := range r.Protests {
		got = append(got, fmt.Sprint(p.Name(), " ", p.By, p.CommentedAt.Format(" Jan 2 "), p.Answered, p.HoldsLock))
	}
	want := []string{
		"{acme/lib {2 0 2 0 2}}", "{acme/app {1 1 0 0 0}}",
		"Mon Apr 1 00:00 {3 0 0 0 0}", "Mon Apr 8 00:00 {0 1 0 0 0}",
		"Mon Jun 3 00:00 {0 0 2 0 1}", "Mon Jun 10 00:00 {0 0 0 0 1}",
		"acme/lib#2 ana Jun 7 true false", "acme/lib#1 ana Jun 11 false true",
		`the notices of ci[bot] are not counted; if that account ran the reaper, list it under "reapers" in the policy`,
	}
	if diff := cmp.Diff(want, append(got, r.Warnings...)); diff != "" {
		t.Error(diff)
	}
}

func TestAPrivateMemberAnswersAProtest(t *testing.T) {
	protest := says(151, author, "Still so.")
	r := find(t, 0, issue("acme/app", 1, closed, protest, says(152, item.Actor{Login: "hal"}, "It is fixed.")),
		issue("acme/app", 2, closed, protest, says(152, item.Actor{Login: "bo"}, "It is fixed.")))
	var got []string
	for _, p := range r.Protests {
		got = append(got, fmt.Sprint(p.Number, p.Answered, p.HoldsLock))
	}
	if diff := cmp.Diff([]string{"1 true false", "2 false true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAProtestNamesAllWhoObjected(t *testing.T) {
	carol := item.Actor{Login: "carol"}
	r := find(t, 0, issue("acme/app", 1, closed, says(151, maintainer, "Fine to close."),
		says(152, author, "No!"), says(153, carol, "I see it too."), says(154, author, "Thanks.")))
	p := r.Protests[0]
	got := fmt.Sprint(p.By, p.People, p.CommentedAt.Format(" Jan 2 "), p.Answered)
	if got != "ana[ana carol] Jun 8 false" {
		t.Errorf("got %s", got)
	}
}
