package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// A balky tracker answers writes of each kind with the next of its errors, and makes them once those run out.
type balky struct {
	memory.Tracker
	answers map[step.Op][]error
}

var (
	errMadeUnanswered  = fmt.Errorf("made: %w", tracker.ErrUncertain)
	errPushedMeanwhile = fmt.Errorf("pushed: %w", tracker.ErrWaited)
)

func (b *balky) Write(ctx context.Context, it item.Item, writes []step.Write) ([]step.Write, error) {
	for i, w := range writes {
		if answers := b.answers[w.Op]; len(answers) > 0 {
			b.answers[w.Op] = answers[1:]
			if errors.Is(answers[0], errMadeUnanswered) {
				_, _ = b.Tracker.Write(ctx, it, writes[i:i+1])
			}
			if errors.Is(answers[0], errPushedMeanwhile) {
				b.Items[0].Apply(item.Event{Type: item.Committed, At: b.Now()})
			}
			return writes[:i], answers[0]
		}
		if _, err := b.Tracker.Write(ctx, it, writes[i:i+1]); err != nil {
			return writes[:i], err
		}
	}
	return writes, nil
}

func TestWhatComesOfAFailedWrite(t *testing.T) {
	type answers = map[step.Op][]error
	const label, branch = step.OpAddLabels, step.OpDeleteBranch
	for name, c := range map[string]struct {
		quietRuns int // before the one that balks
		answers   answers
		want      string
	}{
		"a failure gives its slot to the next item": {
			0, answers{label: {errors.New("no")}}, "wrote; failed; done add-labels comment",
		},
		"and so does a change": {
			0, answers{label: {tracker.ErrSealed}}, "wrote; changed; done add-labels comment",
		},
		"a refusal ends that repository": {
			0, answers{label: {tracker.ErrForbidden}}, "failed; failed",
		},
		"a stop before any write": {
			0, answers{label: {tracker.ErrSetup}}, "deferred add-labels comment; deferred add-labels comment",
		},
		"a stop while a write is in doubt": {
			0, answers{label: {tracker.Classed(tracker.ErrUncertain, tracker.ErrStop)}},
			"wrote; failed; deferred add-labels comment",
		},
		"an unanswered deletion that was made": {
			1, answers{branch: {errMadeUnanswered}}, "wrote; done comment close delete-branch",
		},
		"an unanswered close that was made": {
			1, answers{step.OpClose: {errMadeUnanswered}}, "wrote; done comment close delete-branch",
		},
		"a close that never shows": {
			1, answers{step.OpClose: slices.Repeat([]error{tracker.ErrUncertain}, 8)}, "wrote; failed comment;",
		},
		"a push during the wait before the deletion": {
			1, answers{branch: {errPushedMeanwhile}}, "wrote; done comment close;",
		},
		"a rate limit before the apology": {2, answers{
			step.OpReopen: {tracker.ErrCannotReopen, tracker.ErrCannotReopen}, step.OpComment: {tracker.ErrWaited},
		}, "wrote; failed comment;"},
	} {
		now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		host := &balky{Tracker: memory.Tracker{Self: reaper, Now: func() time.Time { return now }}}
		for number := 1; number <= 2; number++ {
			host.Items = append(host.Items, &item.Item{
				ID: fmt.Sprint(number), Number: number, Kind: item.PullRequest, Head: "abc", CreatedAt: now,
			})
		}
		policy := parsePolicy(t, "{limit: 1, rotten: skip, close: {delete-branch: true}}")
		var run *sweep.Plan
		for n := range c.quietRuns + 1 {
			now = now.Add(100 * day)
			if n == c.quietRuns {
				host.answers = c.answers
			}
			if first := host.Items[0]; first.Closed {
				first.Apply(item.Event{Type: item.Commented, At: now, Text: item.ParseText("/reopen")})
			}
			run = sweep.Sweep{Policy: policy, Now: host.Now}.Plan(t.Context(), host)
			run.Apply(t.Context(), host)
		}
		var got []string
		if run.Wrote() {
			got = append(got, "wrote")
		}
		for _, it := range run.Report.Items {
			outcome := string(it.Status)
			for _, w := range it.Writes {
				outcome += " " + string(w.Op)
			}
			got = append(got, outcome)
		}
		if !strings.HasPrefix(strings.Join(got, "; "), c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
