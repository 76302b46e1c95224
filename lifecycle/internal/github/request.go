package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/shurcooL/githubv4"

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
	divisible bool // the caller can ask for less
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

func (m metered) cost() int {
	if m.RateLimit == nil {
		return 1
	}
	return m.RateLimit.Cost
}

// ask sends a query until it has data, waiting and retrying within bounds.
func ask[D data](ctx context.Context, c *Client, q query) (D, faults, error) {
	shape := reflect.New(selection(q.shape, c.facts)).Interface()
	pauses := backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: time.Minute}
	pauses.Reset()
	for retries, waits := 0, 0; ; {
		var none D
		finish, err := c.pace.startRead(ctx)
		if err != nil {
			return none, nil, err
		}
		d, partial, failed := send[D](ctx, c, q.account, func(ctx context.Context, session *githubv4.Client) error {
			return session.Query(ctx, shape, q.variables)
		})
		finish()
		switch {
		case failed == nil:
			c.failures.Store(0)
			return d, partial, nil
		case ctx.Err() != nil:
			return none, nil, sweep.Stopped(ctx)
		case failed.remedy == signInAnew && failed.after > 0:
			_ = sleep(ctx, failed.after) // the next turn notices a stop
		case failed.remedy == signInAnew, failed.remedy == stop:
			return none, nil, sweep.Classed(sweep.ErrSetup, failed)
		case failed.remedy == giveUp, failed.remedy == askForLess && q.divisible:
			return none, nil, failed
		case failed.remedy == wait:
			if err := c.pace.limited(failed, waits); err != nil {
				return none, nil, err
			}
			waits++
		case retries == mostRetries:
			return none, nil, c.exhausted(failed)
		default:
			retries++
			c.log.Warn("retrying a read", "cause", failed.message)
			if err := sleep(ctx, pauses.NextBackOff()); err != nil {
				return none, nil, err
			}
		}
	}
}

func (c *Client) exhausted(last *failure) error {
	err := fmt.Errorf("gave up after %d tries: %w", mostRetries+1, last)
	if c.failures.Add(1) >= mostFailures {
		return sweep.Classed(sweep.ErrStop, fmt.Errorf("GitHub keeps failing; %w", err))
	}
	return err
}

// send makes one request. It may return data beside a failure.
func send[D data](ctx context.Context, c *Client, a account, call func(context.Context, *githubv4.Client) error) (D, faults, *failure) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	var (
		x     exchange
		reply struct {
			Data   D
			Errors faults
		}
	)
	if err := call(x.in(ctx), c.signIn.session(a)); err != nil {
		return reply.Data, nil, sendFailure(err)
	}
	c.clock.observe(x.header)
	if x.status != http.StatusOK {
		return reply.Data, nil, x.statusFailure()
	}
	if err := json.Unmarshal(x.body, &reply); err != nil {
		var none D
		return none, nil, &failure{remedy: retry, message: "the reply is not the JSON that was asked for"}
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
