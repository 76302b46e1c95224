package sweep

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

var (
	guardStart  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	guardPolicy = &policy.Policy{
		Self: "reaper[bot]", Reapers: []string{"old-bot", "maint"}, Bots: []string{"old-bot"}, Limit: 1,
	}
)

func said(days int, who, text string) item.Event {
	login, app := strings.CutSuffix(who, "[bot]")
	return item.Event{
		Type: item.Commented, At: guardStart.AddDate(0, 0, days),
		Actor: item.Actor{Login: login, App: app}, Text: item.ParseText(text),
	}
}

func TestWhatTheGuardLetsThroughOnDay60(t *testing.T) {
	const (
		stale  = "<!-- reaper:v1 step=stale wait=30d close=60d -->"
		rotten = "<!-- reaper:v1 step=rotten wait=9d close=9d -->"
		never  = "<!-- reaper:v1 step=stale wait=1d close=never -->"
		self   = "reaper[bot]"
	)
	spam := said(0, self, stale)
	spam.Spam = true
	review := said(0, self, stale)
	review.Type = item.Reviewed
	type history = []item.Event
	for name, c := range map[string]struct {
		events history
		passes bool
	}{
		"a notice whose time is up":      {history{said(0, self, stale)}, true},
		"a day short":                    {history{said(1, self, stale)}, false},
		"only the latest notice counts":  {history{said(1, self, stale), said(51, self, rotten)}, true},
		"and it does count":              {history{said(0, self, rotten), said(1, self, stale)}, false},
		"a promise of never":             {history{said(0, self, never)}, false},
		"no notice":                      {history{said(0, self, "<!-- reaper:v1 step=close -->")}, false},
		"a reopening since":              {history{said(0, self, stale), {Type: item.Reopened}}, false},
		"a user of the app's name":       {history{said(0, "reaper", stale)}, false},
		"hidden as spam":                 {history{spam}, false},
		"an earlier robot's command":     {history{said(59, "old-bot", "/lifecycle rotten")}, true},
		"a person's command":             {history{said(0, "maint", "/lifecycle rotten")}, false},
		"an unlisted robot's command":    {history{said(0, "ci[bot]", "/lifecycle rotten")}, false},
		"a marker in a review":           {history{review}, false},
		"an earlier token's notice":      {history{said(0, "maint", stale)}, true},
		"an earlier robot's other words": {history{said(0, "old-bot", "/retest")}, false},
	} {
		err := guard(guardPolicy, &item.Item{Events: c.events}, guardStart.AddDate(0, 0, 60))
		if errors.Is(err, errGuard) == c.passes {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// unwarned holds one item without a notice. It has no Write, so a write would panic.
type unwarned struct{ Tracker }

func (unwarned) List(_ context.Context, _ Query, sink Sink) error {
	sink.Begin(Survey{Self: guardPolicy.Self})
	sink.Item(item.Item{ID: "1"})
	return nil
}

func (unwarned) Reread(context.Context, Key, int) (item.Item, error) {
	return item.Item{ID: "1"}, nil
}

func (unwarned) Usage() result.Usage { return result.Usage{} }

func TestTheGuardFailsACloseThatFaultyRulesAskFor(t *testing.T) {
	faulty := func(*policy.Policy, item.Item, time.Time) step.Decision {
		writes := []step.Write{{Op: step.OpComment}, {Op: step.OpClose}}
		return step.Decision{Action: item.Close, Cause: step.CauseIdle, Writes: writes}
	}
	s := Sweep{Policy: guardPolicy, Now: func() time.Time { return guardStart }}
	plan := s.plan(t.Context(), unwarned{}, task{decide: faulty, reports: s.isReported})
	plan.Apply(t.Context(), unwarned{})
	it := plan.Report.Items[0]
	if it.Status != result.Failed || !strings.Contains(it.Error, "guard") || plan.Report.Complete {
		t.Errorf("got %+v", it)
	}
}
