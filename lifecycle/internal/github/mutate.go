package github

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	// answerAfterStop lets a write that is under way be answered when the run is stopped.
	answerAfterStop = 2 * time.Second
	// writeLag gives a write of unknown fate time to show, before its item is read again.
	writeLag = 2 * time.Second
)

// A mutation is one write in GitHub's terms.
type mutation struct {
	name  string
	input githubv4.Input
	proof proof
	// readBack looks for the proof of a mutation whose payload holds none.
	readBack func(context.Context, *Client) bool

	does       string // completes "the token may not …"
	permission string // set if the permissions for issues and pull requests are not the ones that it needs
	refusedAs  error  // the class of a refusal, if it has one of its own
	isComment  bool   // the only write that a locked or full item refuses

	made bool // set by mutate
}

// A proof is what to select in a mutation's payload, and the test that the payload must pass.
type proof struct {
	shape reflect.Type
	holds func(reply aliased, name string) bool
}

// proofBy uses P both as the shape and as the reply. A null reads as a zero value, so shows must refuse those.
func proofBy[P any](shows func(P) bool) proof {
	return proof{reflect.TypeFor[P](), func(reply aliased, name string) bool {
		payload := decoded[P](reply, name)
		return payload != nil && shows(*payload)
	}}
}

// mutate sends mutations in one request, and marks those that GitHub shows to be
// made. It never sends one again: whatever goes wrong, the item must be read first.
func (c *Client) mutate(ctx context.Context, repo string, request ...*mutation) error {
	if err := c.pace.awaitWrites(ctx, len(request)); err != nil {
		return err
	}
	if c.pace.waits.Load() != c.waitsAtRead {
		return sweep.ErrWaited
	}

	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerAfterStop, cancel) })()
	shape, vars := mutationShape(request)
	call := func(ctx context.Context, session *githubv4.Client) error {
		return session.Mutate(ctx, reflect.New(shape).Interface(), request[0].input, vars)
	}
	reply, partial, failed := send[aliased](lingering, c, c.signIn.accountOf(repo), call)
	c.pace.countWrites(len(request))
	for i, m := range request {
		m.made = m.proof.holds(reply, alias(i))
	}
	for i, m := range request {
		if m.made {
			continue
		}
		if err := c.settle(ctx, m, partial.under(alias(i)), failed); err != nil {
			return err
		}
	}
	c.limitedWrites = 0
	c.failures.Store(0)
	return nil
}

// mutationShape binds the first input to $input, as githubv4 requires.
func mutationShape(request []*mutation) (reflect.Type, variables) {
	var fields []reflect.StructField
	vars := variables{}
	for i, m := range request {
		input := "input"
		if i > 0 {
			input += alias(i)
			vars[input] = m.input
		}
		text := fmt.Sprintf("%s:%s(input:$%s)", alias(i), m.name, input)
		fields = append(fields, field("M"+alias(i), text, m.proof.shape))
	}
	return reflect.StructOf(fields), vars
}

// settle works out what became of a mutation whose answer holds no proof. It returns nil if a read shows it made.
func (c *Client) settle(ctx context.Context, m *mutation, about faults, failed *failure) error {
	// A fault inside the payload only hides the proof. The write itself may have been made.
	refused := slices.IndexFunc(about, func(f fault) bool { return len(f.Path) == 0 })
	switch {
	case refused >= 0 && (failed == nil || failed.remedy == giveUp):
		return m.refusal(about[refused])
	case failed == nil:
		return c.unproven(ctx, m, fmt.Errorf("GitHub's answer to %s does not show that it was made", m.name))
	case failed.remedy == wait:
		if err := c.pace.limited(failed, c.limitedWrites); err != nil {
			return err
		}
		c.limitedWrites++
		return sweep.Classed(sweep.ErrWaited, failed)
	case failed.remedy == signInAnew && failed.after > 0:
		if err := sleep(ctx, failed.after); err != nil {
			return err
		}
		return sweep.Classed(sweep.ErrWaited, failed)
	case failed.remedy == signInAnew, failed.remedy == stop:
		return sweep.Classed(sweep.ErrSetup, failed)
	case failed.forbidden:
		return m.refusal(fault{Type: "FORBIDDEN", Message: failed.message})
	case failed.remedy == giveUp:
		return failed
	}
	return c.unproven(ctx, m, failed)
}

// unproven handles a mutation that GitHub has neither shown nor refused.
func (c *Client) unproven(ctx context.Context, m *mutation, cause error) error {
	m.made = m.readBack != nil && m.readBack(ctx, c)
	if m.made {
		return nil
	}
	c.log.Warn("a write may or may not have been made; reading its item again", "cause", cause.Error())
	if err := sleep(ctx, writeLag); err != nil {
		return sweep.Classed(sweep.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	m.made = m.readBack != nil && m.readBack(ctx, c)
	if m.made {
		return nil
	}
	return sweep.Classed(sweep.ErrUncertain, cause)
}

// refusal sorts GitHub's answer to a write that it did not make.
func (m *mutation) refusal(f fault) error {
	switch {
	case f.says("archived"), m.isComment && f.seals():
		return sweep.Classed(sweep.ErrSealed, f)
	case f.forbids() && m.permission != "":
		return fmt.Errorf("the token may not %s; give it %q (%w)", m.does, m.permission, f)
	case f.forbids():
		return sweep.Classed(sweep.ErrForbidden,
			fmt.Errorf(`the token may not %s; give it "issues: write" and "pull-requests: write" (%w)`, m.does, f))
	case m.refusedAs != nil && f.Type != "NOT_FOUND":
		return sweep.Classed(m.refusedAs, f)
	}
	return f
}
