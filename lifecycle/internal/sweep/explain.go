package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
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
	var begun bool
	gathering := Gathering{
		Source: source, Progress: Silent{}, Policies: []*Policies{policies},
		Query: tracker.Query{Scope: s.Scope, Facts: policy.FactAsks},
		Begin: func(survey tracker.Survey) { why, begun = result.Texts(survey.Warnings), true },
		Take: func(it *item.Item) bool {
			found = it
			return !it.Partial
		},
	}
	problems, err := gathering.Run(ctx)
	if errors.Is(err, tracker.ErrSetup) && !begun && source.Usage().Requests == 0 {
		gathering.Query.Facts = 0 // An older snapshot refuses at once, and may still hold all that the policy needs.
		problems, err = gathering.Run(ctx)
	}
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
	if !it.Closed {
		h := history.Read(p, it, now)
		defer h.Release()
		e.Move = moveOf(h.Talk(), gathering.Query.Facts != 0)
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

var askWords = map[policy.AskKind]string{
	policy.InWords:  "%s asked on %s, and has had no answer",
	policy.InReview: "%s asked for changes or made a remark in a review on %s, and has had no answer",
	policy.ByLabel:  "%s set the label for a question on %s, and has had no answer",
	policy.AsDraft:  "%s has had it as a draft since %s",
}

// moveOf says whose move it is. Without the asks in comments and reviews, only a label or a draft can tell.
func moveOf(s *policy.Subject, asksKnown bool) (m result.Move) {
	ask, why := s.Ask(), "its author has no open question from them"
	switch {
	case !asksKnown && ask.How != policy.ByLabel && ask.How != policy.AsDraft:
		return result.Move{Reason: "not known, since the snapshot does not hold which comments ask; take it again"}
	case ask.How != "":
		m = result.Move{WaitingOn: policy.TheAuthor, How: ask.How, At: ask.At, URL: ask.URL}
		if ask.By.Login != "" {
			m.By = ask.By.String()
		}
		m.Reason = "waits on its author: " + fmt.Sprintf(askWords[ask.How], cmp.Or(m.By, "someone"), when.Date(ask.At))
		return m
	case !s.ApprovedAt.IsZero():
		why = "it was approved on " + when.Date(s.ApprovedAt)
	case !s.AnsweredAt.IsZero():
		why = "its author answered on " + when.Date(s.AnsweredAt)
	case s.ByMaintainer:
		why = "a maintainer opened it"
	}
	return result.Move{WaitingOn: policy.TheMaintainers, Reason: "waits on the maintainers: " + why}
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
