package inbox

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

var (
	dayZero = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

	ana    = item.Actor{Login: "ana"}
	bo     = item.Actor{Login: "bo"}
	maya   = item.Actor{Login: "maya", Member: true}
	pia    = item.Actor{Login: "pia"} // a private member
	robot  = item.Actor{Login: "ci", App: true}
	reaper = item.Actor{Login: "reaper", App: true}
)

const question = "Which version do you run?"

func on(day int, who item.Actor, what item.EventType, name string) item.Event {
	return item.Event{Type: what, At: dayZero.AddDate(0, 0, day), Actor: who, Name: name}
}

func says(day int, who item.Actor, text string) item.Event {
	e := on(day, who, item.Commented, "")
	e.Text = item.ParseText(text)
	return e
}

func push(day int) item.Event { return on(day, item.Actor{}, item.Committed, "") }

func opened(kind item.Kind, by item.Actor, events []item.Event) *item.Item {
	it := &item.Item{Repo: "acme/app", Kind: kind, Author: by, CreatedAt: dayZero}
	for _, e := range events {
		it.Apply(e)
	}
	return it
}

func issue(by item.Actor, events ...item.Event) *item.Item { return opened(item.Issue, by, events) }

func pull(by item.Actor, events ...item.Event) *item.Item {
	return opened(item.PullRequest, by, events)
}

// closedOn returns an issue that the reaper closed on that day.
func closedOn(day int, since ...item.Event) *item.Item {
	return issue(ana, append([]item.Event{
		on(90, reaper, item.Labeled, "lifecycle/rotten"), says(90, reaper, "<!-- reaper:v1 step=rotten wait=30d -->"),
		says(day, reaper, "<!-- reaper:v1 step=close -->"), on(day, reaper, item.WasClosed, ""),
	}, since...)...)
}

// A spy notes whose roles are asked, and whether anything is searched for a lock.
type spy struct {
	memory.Tracker
	asked []string
	locks int
}

func (s *spy) Role(ctx context.Context, repo, login string) (item.Role, error) {
	s.asked = append(s.asked, login)
	return s.Tracker.Role(ctx, repo, login)
}

func (s *spy) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	if q.ForRepo != nil {
		s.locks = len(q.ForRepo("acme/app", tracker.RepoFile{}).Locks)
	}
	return s.Tracker.List(ctx, q, sink)
}

// find makes the inbox of day 160.
func find(t *testing.T, items ...*item.Item) (*result.Inbox, *spy) {
	t.Helper()
	const text = "{needs-info: needs-info, lock: 30d, exempt: [{labels: [keep]}], ignore: [{labels: [skip]}]}"
	builtin, err := os.ReadFile("../../../../policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatal(err)
	}
	for i, it := range items {
		it.ID, it.Number = fmt.Sprint(i), i+1
	}
	now := func() time.Time { return dayZero.AddDate(0, 0, 160) }
	source := &spy{Tracker: memory.Tracker{Self: reaper, Now: now, Items: items, Triagers: []string{pia.Login}}}
	in, err := Find(t.Context(), sweep.Sweep{Policy: p, Now: now, Progress: sweep.Silent{}}, source,
		func(now time.Time) time.Time { return now.AddDate(0, 0, -30) })
	if err != nil {
		t.Fatal(err)
	}
	return in, source
}

func rows(in *result.Inbox) string {
	rows := slices.Repeat([]string{"backlog"}, in.Counts[result.WhyBacklog])
	for _, w := range in.Items {
		rows = append(rows, fmt.Sprint(w.Why, " ", w.Since.Sub(dayZero).Hours()/24))
	}
	return strings.Join(rows, ", ")
}

func TestWhyAnItemWaitsAndSinceWhen(t *testing.T) {
	label := func(day int, name string) item.Event { return on(day, maya, item.Labeled, name) }
	asks, approves := says(1, maya, question), on(2, maya, item.Approved, "")
	overtaken := on(5, maya, item.Reviewed, "")
	overtaken.AsksChanges, overtaken.Outdated = true, true
	for name, c := range map[string]struct {
		it   *item.Item
		want string
	}{
		"a protest":            {closedOn(150, says(151, bo, "No!"), says(152, ana, "No!")), "protest 151"},
		"an answered protest":  {closedOn(150, says(151, ana, "No!"), says(152, pia, "It is fixed.")), ""},
		"a renewed protest":    {closedOn(150, says(151, maya, "Fine."), says(153, ana, "No!")), "protest 153"},
		"a close too long ago": {closedOn(129, says(159, ana, "No!")), ""},
		"a robot's last word":  {closedOn(150, says(151, robot, "Closed.")), ""},
		"a close by hand":      {issue(ana, on(150, maya, item.WasClosed, ""), says(151, ana, "No!")), ""},

		"a question":          {issue(ana, says(1, pia, question)), ""},
		"an answer":           {issue(ana, asks, says(3, ana, "1.2"), says(9, ana, "News?")), "answered 3"},
		"a word after it":     {issue(ana, asks, says(3, ana, "1.2"), says(9, pia, "Thanks.")), "backlog"},
		"a push as an answer": {pull(ana, asks, push(4)), "answered 4"},
		"older commits":       {pull(ana, push(4), overtaken), "answered 5"},
		"a draft made ready": {
			pull(ana, on(1, ana, item.MadeDraft, ""), on(70, ana, item.MadeReady, "")), "answered 70"},
		"a maintainer's draft made ready": {pull(maya, on(70, maya, item.MadeReady, "")), "unanswered 0"},
		"an answer to the label": {
			issue(ana, label(1, "needs-info"), says(3, ana, "1.2"), on(4, reaper, item.Unlabeled, "needs-info")),
			"answered 3"},
		"a label that came off first": {
			issue(ana, label(1, "needs-info"), on(2, maya, item.Unlabeled, "needs-info"), says(3, ana, "News?")),
			"unanswered 0"},

		"an approval":      {pull(ana, approves, says(3, ana, "Thanks.")), "approved 2"},
		"a push after it":  {pull(ana, approves, push(4), says(5, bo, "+1")), "review 4"},
		"only bystanders":  {issue(ana, says(1, robot, "Welcome!"), says(2, bo, "+1")), "unanswered 0"},
		"a maintainer's":   {pull(maya, says(1, maya, "Ready.")), "unanswered 0"},
		"an exempt issue":  {issue(ana, label(1, "keep")), "unanswered 0"},
		"an ignored issue": {issue(ana, label(1, "skip")), ""},
		"a frozen issue":   {issue(ana, label(1, "lifecycle/frozen")), ""},
		"a draft":          {pull(maya, on(1, maya, item.MadeDraft, "")), ""},
		"a robot's":        {pull(robot, approves), "backlog"},
		"the project's":    {issue(maya), "backlog"},
	} {
		if in, _ := find(t, c.it); rows(in) != c.want {
			t.Errorf("%s: got %q, want %q", name, rows(in), c.want)
		}
	}
}

func TestTheMostUrgentGroupComesFirstAndThenTheLongestWait(t *testing.T) {
	approved := func(day int) *item.Item { return pull(ana, on(day, maya, item.Approved, "")) }
	in, _ := find(t, issue(ana), approved(9), approved(5), closedOn(150, says(151, bo, "No!")))
	if got, want := rows(in), "protest 151, approved 5, approved 9, unanswered 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnAuthorGoesByMembershipWhateverWasReadBefore(t *testing.T) {
	in, source := find(t, issue(bo), issue(pia), issue(ana, says(1, pia, "Confirmed.")), issue(pia))
	if got, want := rows(in), "backlog, unanswered 0, unanswered 0, unanswered 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(source.asked, []string{"pia"}) || source.locks != 0 {
		t.Errorf("it asked the roles of %q, and made %d searches for locks", source.asked, source.locks)
	}
}
