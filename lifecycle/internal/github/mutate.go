package github

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	// lastWord lets a write that is under way be answered when the run is stopped.
	lastWord = 2 * time.Second
	// settling gives a write of unknown fate time to show, before its item is read again.
	settling = 2 * time.Second
)

type mutation struct {
	name    string
	input   githubv4.Input
	payload reflect.Type // nil when only success matters
}

// mutate sends mutations in one request, and never sends one again: whatever
// goes wrong, the item must be read first. A mutation was made if its alias is in the data.
func (c *Client) mutate(ctx context.Context, repo string, mutations ...mutation) (aliased, error) {
	if err := c.pace.awaitWrites(ctx, len(mutations)); err != nil {
		return nil, err
	}
	if c.pace.waits.Load() != c.waitsAtRead {
		return nil, sweep.ErrWaited
	}

	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastWord, cancel) })()
	shape, vars := mutationShape(mutations)
	account := c.signIn.accountOf(repo)
	reply, partial, failed := send[aliased](lingering, c, account, func(ctx context.Context, session *githubv4.Client) error {
		return session.Mutate(ctx, reflect.New(shape).Interface(), mutations[0].input, vars)
	})
	c.pace.bookWrites(len(mutations))
	for i := range mutations {
		if reply.made(i) {
			continue
		}
		if own := partial.under(alias(i)); len(own) > 0 && (failed == nil || failed.remedy == giveUp) {
			return reply, refusal(mutations[i].name, own[0])
		}
		if failed == nil {
			failed = &failure{remedy: retry, message: errHole.Error()}
		}
		return reply, c.afterFailedWrite(ctx, account, mutations[i].name, failed)
	}
	c.limitedWrites = 0
	c.failures.Store(0)
	return reply, nil
}

func (a aliased) made(index int) bool { return decoded[struct{}](a, alias(index)) != nil }

// mutationShape binds the first input to $input, as githubv4 requires.
func mutationShape(mutations []mutation) (reflect.Type, variables) {
	var fields []reflect.StructField
	vars := variables{}
	for i, m := range mutations {
		input := "input"
		if i > 0 {
			input += alias(i)
			vars[input] = m.input
		}
		if m.payload == nil {
			m.payload = reflect.TypeFor[struct{ ClientMutationID leaf }]()
		}
		fields = append(fields, field("M"+alias(i), fmt.Sprintf("%s:%s(input:$%s)", alias(i), m.name, input), m.payload))
	}
	return reflect.StructOf(fields), vars
}

func (c *Client) afterFailedWrite(ctx context.Context, a account, name string, failed *failure) error {
	switch {
	case failed.remedy == wait:
		if err := c.pace.limited(failed, c.limitedWrites); err != nil {
			return err
		}
		c.limitedWrites++
		return sweep.Classed(sweep.ErrWaited, failed)
	case failed.remedy == signInAnew && c.signIn.forget(a):
		return sweep.Classed(sweep.ErrWaited, failed)
	case failed.remedy == signInAnew, failed.remedy == stop:
		return sweep.Classed(sweep.ErrSetup, failed)
	case failed.forbidden:
		return refusal(name, fault{Type: "FORBIDDEN", Message: failed.message})
	case failed.remedy == giveUp:
		return failed
	}
	c.log.Warn("a write may or may not have been made; reading its item again", "cause", failed.message)
	if err := sleep(ctx, settling); err != nil {
		return sweep.Classed(sweep.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	return sweep.Classed(sweep.ErrUncertain, failed)
}

// refusal sorts GitHub's answer to a write that it did not make.
func refusal(name string, f fault) error {
	var err error = f
	switch {
	case f.seals():
		return sweep.Classed(sweep.ErrSealed, err)
	case f.forbids() && name == "deleteRef":
		return fmt.Errorf(`the token may not delete branches; give it "contents: write" (%w)`, err)
	case f.forbids():
		return sweep.Classed(sweep.ErrForbidden,
			fmt.Errorf(`the token may not %s; give it "issues: write" and "pull-requests: write" (%w)`, mutationDeeds[name], err))
	case name == "reopenPullRequest" && f.Type != "NOT_FOUND":
		return sweep.Classed(sweep.ErrCannotReopen, err)
	}
	return err
}

var mutationDeeds = map[string]string{
	"addLabelsToLabelable": "change labels", "removeLabelsFromLabelable": "change labels", "createLabel": "create labels",
	"addComment": "comment", "minimizeComment": "hide comments",
	"closeIssue": "close issues", "closePullRequest": "close pull requests",
	"reopenIssue": "reopen issues", "reopenPullRequest": "reopen pull requests",
}
