package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// MostWaits is how many rate limits one request waits out.
const MostWaits = 6

const (
	replyTimeout = 30 * time.Second // GitHub itself gives up after 10
	mostRetries  = 4
	mostFailures = 3 // requests in a row that ran out of retries: GitHub is down
)

// Variables are a request's, by name. Their types in GraphQL go by those in Go; githubv4 needs its own scalars.
type Variables = map[string]any

// A Query is a read. Without Fields, githubv4 writes it from the type of its data, and decodes the reply.
// With them, encoding/json decodes the reply, which is many times faster on a page of timelines.
type Query struct {
	Repo      string // or an owner; it picks the account
	Fields    string // in GraphQL; only the variables that they use are sent
	Variables Variables
	Divisible bool // the caller can ask for less
	Fetches   int  // the connections that GitHub charges for, if it asks about many items
}

// An Answer is a usable reply.
type Answer[D Data] struct {
	Data   D
	Faults Faults
	Took   time.Duration // the request that was answered, without waits and earlier tries
}

// Ask sends a query until it has data, waiting and retrying within bounds.
// If GitHub is up but keeps failing on this query, the error is one that [TooHeavy] accepts.
func Ask[D Data](ctx context.Context, c *Conn, q Query) (none Answer[D], _ error) {
	var reply Answer[D]
	err := c.persist(ctx, q, func() (failed *failure, err error) {
		reply, failed, err = askOnce[D](ctx, c, q)
		return failed, err
	})
	if err != nil {
		return none, err
	}
	return reply, nil
}

// persist makes a read until it works, or until its failure is one that more tries will not mend.
func (c *Conn) persist(ctx context.Context, q Query, read func() (*failure, error)) error {
	var refused refusals
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: time.Minute,
	}
	pauses.Reset()
	for retries, waits := 0, 0; ; {
		failed, err := read()
		switch {
		case err != nil:
			return err
		case failed == nil:
			c.failures.Store(0)
			return nil
		case ctx.Err() != nil:
			return tracker.Stopped(ctx)
		case failed.remedy == signInAnew:
			if err := c.outwait(ctx, &refused, failed); err != nil {
				return err
			}
		case failed.remedy == stop:
			return tracker.Classed(tracker.ErrSetup, failed)
		case failed.remedy == giveUp:
			return failed
		case failed.remedy == askForLess && q.Divisible:
			c.Log.Warn("a request timed out or was too large; asking for less", "cause", failed.message)
			return failed
		case failed.oversized: // No single item is that large, so trying again would not help.
			return errTooLarge
		case failed.remedy == wait:
			if err := c.pace.limited(failed, waits); err != nil {
				return err
			}
			waits++
		case retries == 0 && c.impatient.Load():
			retries++
		case (retries == mostRetries || c.impatient.Load()) && c.isUp(ctx, q.Repo):
			// Pauses did not help. Many more items may be like this one, so spend none on them.
			c.impatient.Store(true)
			c.Log.Warn("GitHub is up, but cannot serve a request", "cause", failed.message)
			return failed.givenUp(retries, askForLess)
		case retries == mostRetries:
			err := failed.givenUp(retries, giveUp)
			if c.failures.Add(1) >= mostFailures {
				return tracker.Classed(tracker.ErrStop, fmt.Errorf("GitHub keeps failing; %w", err))
			}
			return err
		default:
			retries++
			c.Log.Warn("retrying a read", "cause", failed.message)
			if err := tracker.Sleep(ctx, pauses.NextBackOff()); err != nil {
				return err
			}
		}
	}
}

// askOnce sends a query when its turn has come. An error ends the run.
func askOnce[D Data](ctx context.Context, c *Conn, q Query) (reply Answer[D], failed *failure, err error) {
	finish, err := c.pace.startRead(ctx)
	if err != nil {
		return reply, nil, err
	}
	defer finish()
	start := time.Now()
	if q.Fields != "" {
		x, err := roundTrip(ctx, c.signer(q.Repo), http.MethodPost, c.url, bytes.NewReader(q.encode()))
		reply.Data, reply.Faults, failed = receive[D](c, q.Repo, x, err, nil)
	} else {
		data := new(D)
		x, err := c.call(ctx, q.Repo, func(ctx context.Context, client *githubv4.Client) error {
			return client.Query(ctx, data, q.Variables)
		})
		reply.Data, reply.Faults, failed = receive(c, q.Repo, x, err, data)
	}
	reply.Took = time.Since(start)
	namePermissions(reply.Faults, failed)
	return reply, failed, nil
}

type viewerQuery struct {
	Metered
	Viewer *struct{ Login string }
}

func (q viewerQuery) Arrived() bool { return q.Viewer != nil }

// isUp tells an outage from a request that GitHub cannot serve, by asking for the least that it can.
func (c *Conn) isUp(ctx context.Context, repo string) bool {
	_, failed, err := askOnce[viewerQuery](ctx, c, Query{Repo: repo})
	if err != nil || failed != nil {
		return false
	}
	c.failures.Store(0)
	return true
}

func (f *failure) givenUp(retries int, next remedy) *failure {
	return &failure{remedy: next, cause: f.cause, message: fmt.Sprintf("gave up after %d tries: %v", retries+1, f)}
}

var variableName = regexp.MustCompile(`\$\w+`)

// encode returns the body of a query that has fields. Like [Metered], it asks for its own cost.
func (q Query) encode() []byte {
	declared := slices.Compact(slices.Sorted(slices.Values(variableName.FindAllString(q.Fields, -1))))
	used := Variables{}
	for i, name := range declared {
		value := q.Variables[name[1:]]
		declared[i], used[name[1:]] = name+":"+typeName(reflect.TypeOf(value)), value
	}
	text := "query(" + strings.Join(declared, " ") + "){rateLimit{cost} " + q.Fields + "}"
	body, _ := json.Marshal(map[string]any{"query": text, "variables": used}) // plain data
	return body
}

var scalars = map[string]string{"string": "String", "int": "Int", "bool": "Boolean"}

// typeName names a variable's type in GraphQL. Only a pointer may be null.
func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return strings.TrimSuffix(typeName(t.Elem()), "!")
	case reflect.Slice:
		return "[" + typeName(t.Elem()) + "]!"
	default:
		return cmp.Or(scalars[t.Name()], t.Name()) + "!"
	}
}

// call makes one request through githubv4. It follows no redirect.
func (c *Conn) call(ctx context.Context, repo string, do func(context.Context, *githubv4.Client) error) (
	*exchange, error,
) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	r := &recorder{signer: c.signer(repo)}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	err := do(ctx, githubv4.NewEnterpriseClient(c.url, &http.Client{Transport: r, CheckRedirect: stay}))
	return r.reply, cmp.Or(r.err, err)
}

// receive sorts the outcome of a request. It may return data beside a failure.
// filled is the data if githubv4 has decoded it, and else nil.
func receive[D Data](c *Conn, repo string, x *exchange, callErr error, filled *D) (none D, _ Faults, _ *failure) {
	if x == nil || !x.whole {
		return none, nil, sendFailure(callErr)
	}
	c.observe(x.header)
	if x.status != http.StatusOK {
		return none, nil, x.statusFailure()
	}
	var reply struct {
		Data   D
		Errors Faults
	}
	err := json.Unmarshal(x.body, &reply)
	// githubv4 returns the reply's first error, unless it could not decode the data.
	if callErr != nil && (len(reply.Errors) == 0 || callErr.Error() != reply.Errors[0].Message) {
		err = cmp.Or(err, callErr)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset >= int64(len(x.body)) {
		return none, nil, &failure{remedy: askForLess, message: "the reply is cut off"}
	} else if err != nil {
		return none, nil, &failure{remedy: retry, message: "the reply is not the JSON that was asked for"}
	}
	reply.Data = *cmp.Or(filled, &reply.Data)
	arrived := reply.Data.Arrived()
	if !arrived && len(reply.Errors) == 0 && mentions(string(x.body), secondaryLimit...) {
		return reply.Data, nil, x.statusFailure()
	}
	for i, f := range reply.Errors {
		reply.Errors[i].cause = causeIn(f.Message)
	}
	failed := x.wholeFailure(reply.Errors, arrived)
	c.spend(c.AccountOf(repo), x, reply.Data, failed == nil)
	for i := range reply.Errors {
		reply.Errors[i].Message = x.quote(reply.Errors[i].Message)
	}
	return reply.Data, reply.Errors, failed
}

// Data is the "data" of a reply.
type Data interface {
	Arrived() bool // a 200 may hold nothing at all
	Cost() int
}

// Metered is embedded in the data of every query.
type Metered struct {
	RateLimit *struct{ Cost int }
}

// Cost returns the points that the query took.
func (m Metered) Cost() int { return max(1, cmp.Or(m.RateLimit, &struct{ Cost int }{}).Cost) }

// Aliased is the data of a request whose fields are numbered at run time.
type Aliased map[string]json.RawMessage

// Decoded returns a field of the data, or nil if it is null, absent or of another form.
func Decoded[T any](reply Aliased, name string) *T {
	var value *T
	if json.Unmarshal(reply[name], &value) != nil {
		return nil
	}
	return value
}

// Arrived reports whether any field came.
func (a Aliased) Arrived() bool { return len(a) > 0 }

// Cost reads the field that [Metered] asks for.
func (a Aliased) Cost() int { return Metered{Decoded[struct{ Cost int }](a, "rateLimit")}.Cost() }

// Alias names the field of that number.
func Alias(i int) string { return "n" + strconv.Itoa(i) }

// answerAfterStop lets a write that is under way be answered when the run is stopped.
const answerAfterStop = 2 * time.Second

// NameOf goes by a mutation's input, which GitHub names after it: addComment takes an AddCommentInput.
func NameOf(input githubv4.Input) string {
	name := strings.TrimSuffix(reflect.TypeOf(input).Name(), "Input")
	return strings.ToLower(name[:1]) + name[1:]
}

// AwaitWrites waits until that many writes may be sent. The read that they rest on comes after it.
func (c *Conn) AwaitWrites(ctx context.Context, count int) error {
	err := c.pace.awaitWrites(ctx, count)
	c.waitsAtTurn = c.pace.waits.Load()
	return err
}

// Mutate sends a mutation, and never again: whatever goes wrong, the item must be read first.
// If a rate limit has been waited out since [Conn.AwaitWrites], it sends nothing and returns [tracker.ErrWaited].
// Unless the reply, which githubv4 fills, proves it made, it fails: with a [Fault] for a refusal,
// and with a [tracker.ErrUncertain] if it may have been made after all.
func (c *Conn) Mutate(ctx context.Context, repo string, input githubv4.Input, reply any, proven func() bool) error {
	if err := c.pace.awaitWrites(ctx, 1); err != nil {
		return err
	}
	if c.pace.waits.Load() != c.waitsAtTurn {
		return tracker.ErrWaited
	}

	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerAfterStop, cancel) })()
	x, err := c.call(lingering, repo, func(ctx context.Context, client *githubv4.Client) error {
		return client.Mutate(ctx, reply, input, nil)
	})
	data, partial, failed := receive[Aliased](c, repo, x, err, nil)
	if c.pace.interval != 0 { // Writes count from now, since GitHub may have counted them at any time until now.
		c.pace.writes = append(c.pace.writes, time.Now())
	}
	if name := NameOf(input); !data.Arrived() || !proven() {
		return c.whyUnproven(ctx, name, partial.Under(name), failed)
	}
	return nil
}

// WriteMade notes that a mutation was made, which ends any run of failures and rate limits.
func (c *Conn) WriteMade() {
	c.limitedWrites, c.refusedWrites = 0, refusals{}
	c.failures.Store(0)
}

func (c *Conn) whyUnproven(ctx context.Context, name string, about Faults, failed *failure) error {
	// A fault inside the payload only hides the proof. The write itself may have been made.
	refused := slices.IndexFunc(about, func(f Fault) bool { return len(f.Path) == 0 })
	switch {
	case refused >= 0 && (failed == nil || failed.remedy == giveUp):
		return about[refused]
	case failed == nil:
		unproven := fmt.Errorf("GitHub's answer to %s does not show that it was made", name)
		return tracker.Classed(tracker.ErrUncertain, unproven)
	case failed.remedy == wait:
		if err := c.pace.limited(failed, c.limitedWrites); err != nil {
			return err
		}
		c.limitedWrites++
		return tracker.Classed(tracker.ErrWaited, failed)
	case failed.remedy == signInAnew:
		if err := c.outwait(ctx, &c.refusedWrites, failed); err != nil {
			return err
		}
		return tracker.Classed(tracker.ErrWaited, failed)
	case failed.remedy == stop:
		return tracker.Classed(tracker.ErrSetup, failed)
	case failed.forbidden:
		return Fault{Type: "FORBIDDEN", Message: failed.message}
	case failed.remedy == giveUp:
		return failed
	}
	return tracker.Classed(tracker.ErrUncertain, failed)
}
