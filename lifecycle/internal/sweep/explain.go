package sweep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Explain reads the one item that the scope names, and shows how it is decided.
func (s Sweep) Explain(ctx context.Context, source tracker.Source) (*result.Explanation, error) {
	policies := NewPolicies(s.Policy)
	var found *item.Item
	var why []string
	gathering := Gathering{
		Source: source, Progress: Silent{}, Query: tracker.Query{Scope: s.Scope}, Policies: []*Policies{policies},
		Begin: func(survey tracker.Survey) { why = result.Texts(survey.Warnings) },
		Take: func(it *item.Item) bool {
			found = it
			return !it.Partial
		},
	}
	problems, err := gathering.Run(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(problems) > 0:
		return nil, fmt.Errorf("%s: %s", problems[0].Target, problems[0].Message)
	case found == nil:
		return nil, errors.New(strings.Join(append([]string{"nothing to explain"}, why...), ": "))
	}
	p, it, now := policies.For(found.Repo), *found, s.Now()
	it, warnings := withRolesToExplain(ctx, source, p, it, now)
	d := step.Decide(p, it, now)
	d.Notes = append(d.Notes, warnings...)
	now = now.UTC().Truncate(time.Second)
	e := &result.Explanation{
		Version: result.Version, At: now, Ref: result.RefTo(&it), Rule: d.Rule, Stage: d.Stage,
		LastActivity: d.LastActivity, Action: d.Action, Cause: d.Cause, Reason: d.Reason, Notes: d.Notes,
		Layers: p.Layers, Steps: append([]step.Due{}, d.Course.Steps(now)...), Comment: nextComment(p, it, d, now),
	}
	for _, rule := range p.Rules {
		if rule.Name == d.Rule {
			e.Matches = rule.Match.String()
		}
	}
	for _, m := range replay.Explain(p, it, now) {
		entry := result.Entry{
			At: m.Event.At, Event: m.Event.Type, Name: m.Event.Name, Counted: m.Counted,
			Role: m.Role, Why: m.Why, Commands: m.Commands, Stage: m.Stage,
		}
		if m.Event.Type.HasActor() {
			entry.Actor = m.Event.Actor.String()
		}
		e.Timeline = append(e.Timeline, entry)
	}
	return e, nil
}

// nextComment returns what the item's next step will post, if nobody acts until then.
func nextComment(p *policy.Policy, it item.Item, d step.Decision, now time.Time) string {
	if next, comes := d.Course.Next(now); comes && d.Action == item.None {
		d = step.Decide(p, it, next.At)
	}
	for _, w := range d.Writes {
		if w.Op == step.OpComment {
			return w.Body
		}
	}
	return ""
}
