package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	replyTimeout = 30 * time.Second // GitHub itself gives up after 10
	mostRetries  = 4
	mostWaits    = 6
	mostFailures = 3 // requests in a row that ran out of retries: GitHub is down
)

// variables is the map that githubv4 takes; it names each GraphQL type after the Go one.
type variables = map[string]any

// A query is a read. Its shape is the struct from which githubv4 writes the text.
type query struct {
	account   account
	shape     reflect.Type
	variables variables
	divisible bool            // the caller can ask for less
	facts     lifecycle.Facts // to be read of its items
}

// data is the "data" of a reply.
type data interface {
	arrived() bool // a 200 may hold nothing at all
	cost() int
}

// metered is embedded in the data of every query.
type metered struct {
	RateLimit *struct{ Cost int }
}

func (m metered) cost() int { return max(1, orZero(m.RateLimit).Cost) }

// An answer is a usable reply.
type answer[D data] struct {
	data   D
	faults faults
	took   time.Duration // the request that was answered, without waits and earlier tries
}

// ask is askTimed for a query of a fixed size.
func ask[D data](ctx context.Context, c *Client, q query) (D, faults, error) {
	reply, err := askTimed[D](ctx, c, q)
	return reply.data, reply.faults, err
}

// askTimed sends a query until it has data, waiting and retrying within bounds.
// If GitHub is up but keeps failing on this query, the error is one that [tooHeavy] accepts.
func askTimed[D data](ctx context.Context, c *Client, q query) (none answer[D], _ error) {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: time.Minute,
	}
	pauses.Reset()
	for retries, waits := 0, 0; ; {
		reply, failed, err := askOnce[D](ctx, c, q)
		if err != nil {
			return none, err
		}
		switch {
		case failed == nil:
			c.failures.Store(0)
			return reply, nil
		case ctx.Err() != nil:
			return none, sweep.Stopped(ctx)
		case failed.remedy == signInAnew && failed.after > 0:
			_ = sleep(ctx, failed.after) // the next turn notices a stop
		case failed.remedy == signInAnew, failed.remedy == stop:
			return none, sweep.Classed(sweep.ErrSetup, failed)
		case failed.remedy == giveUp:
			return none, failed
		case failed.remedy == askForLess && q.divisible:
			c.log.Warn("a request timed out or was too large; asking for less", "cause", failed.message)
			return none, failed
		case failed.oversized: // No single item is that large, so trying again would not help.
			return none, errTooLarge
		case failed.remedy == wait:
			if err := c.pace.limited(failed, waits); err != nil {
				return none, err
			}
			waits++
		case retries == 0 && c.impatient.Load():
			retries++
		case (retries == mostRetries || c.impatient.Load()) && c.isUp(ctx, q.account):
			// Pauses did not help. Many more items may be like this one, so spend none on them.
			c.impatient.Store(true)
			c.log.Warn("GitHub is up, but cannot serve a request", "cause", failed.message)
			return none, &failure{remedy: askForLess, message: gaveUp(retries, failed)}
		case retries == mostRetries:
			return none, c.exhausted(failed)
		default:
			retries++
			c.log.Warn("retrying a read", "cause", failed.message)
			if err := sleep(ctx, pauses.NextBackOff()); err != nil {
				return none, err
			}
		}
	}
}

// askOnce sends a query when its turn has come. An error ends the run.
func askOnce[D data](ctx context.Context, c *Client, q query) (reply answer[D], failed *failure, err error) {
	finish, err := c.pace.startRead(ctx)
	if err != nil {
		return reply, nil, err
	}
	defer finish()
	selected, start := selectionOf(q.shape, q.facts), time.Now()
	call := func(ctx context.Context, session *githubv4.Client) error {
		return session.Query(ctx, reflect.New(selected.shape).Interface(), selected.usedOf(q.variables))
	}
	reply.data, reply.faults, failed = send[D](ctx, c, q.account, call)
	reply.took = time.Since(start)
	namePermissions(reply.faults, failed)
	return reply, failed, nil
}

type viewerQuery struct {
	metered
	Viewer *loginNode
}

func (q viewerQuery) arrived() bool { return q.Viewer != nil }

// isUp tells an outage from a request that GitHub cannot serve, by asking for the least that it can.
func (c *Client) isUp(ctx context.Context, a account) bool {
	_, failed, err := askOnce[viewerQuery](ctx, c, query{account: a, shape: reflect.TypeFor[viewerQuery]()})
	if err != nil || failed != nil {
		return false
	}
	c.failures.Store(0)
	return true
}

func gaveUp(retries int, last *failure) string {
	return fmt.Sprintf("gave up after %d tries: %s", retries+1, last.message)
}

func (c *Client) exhausted(last *failure) error {
	err := errors.New(gaveUp(mostRetries, last))
	if c.failures.Add(1) >= mostFailures {
		return sweep.Classed(sweep.ErrStop, fmt.Errorf("GitHub keeps failing; %w", err))
	}
	return err
}

type sessionCall = func(context.Context, *githubv4.Client) error

// send makes one request. It may return data beside a failure.
func send[D data](ctx context.Context, c *Client, a account, call sessionCall) (D, faults, *failure) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	var x exchange
	var reply struct {
		Data   D
		Errors faults
	}
	if err := call(x.in(ctx), c.signIn.session(a)); err != nil {
		return reply.Data, nil, sendFailure(err)
	}
	c.clock.observe(x.header)
	if x.status != http.StatusOK {
		return reply.Data, nil, x.statusFailure()
	}
	if err := json.Unmarshal(x.body, &reply); err != nil {
		var none D
		return none, nil, x.decodeFailure(err)
	}
	arrived := reply.Data.arrived()
	if !arrived && len(reply.Errors) == 0 && mentions(string(x.body), secondaryLimit...) {
		return reply.Data, nil, x.statusFailure()
	}
	failed := x.wholeFailure(reply.Errors, arrived)
	c.spend(a, &x, reply.Data, failed == nil)
	for i := range reply.Errors {
		reply.Errors[i].Message = x.quote(reply.Errors[i].Message)
	}
	return reply.Data, reply.Errors, failed
}
