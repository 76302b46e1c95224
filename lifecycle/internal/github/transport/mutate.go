package transport

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// answerAfterStop lets a write that is under way be answered when the run is stopped.
const answerAfterStop = 2 * time.Second

// payloads is the data of a mutation, by its name.
type payloads[P any] map[string]P

func (p payloads[P]) Arrived() bool { return len(p) > 0 }

func (payloads[P]) Cost() int { return 1 }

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
// Unless those fields of the payload prove it made, it fails: with a [Fault] for a refusal,
// and with a [tracker.ErrUncertain] if it may have been made after all.
func Mutate[P any](ctx context.Context, c *Conn, repo string, input githubv4.Input,
	fields string, proves func(P) bool,
) (none P, _ error) {
	if err := c.pace.awaitWrites(ctx, 1); err != nil {
		return none, err
	}
	if c.pace.waits.Load() != c.waitsAtTurn {
		return none, tracker.ErrWaited
	}

	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerAfterStop, cancel) })()
	name := NameOf(input)
	body := encode("mutation", name+`(input:$input){`+fields+`}`, Variables{"input": input})
	data, partial, failed := send[payloads[P]](lingering, c, repo, body)
	if c.pace.interval != 0 { // Writes count from now, since GitHub may have counted them at any time until now.
		c.pace.writes = append(c.pace.writes, time.Now())
	}
	if !proves(data[name]) {
		return data[name], c.whyUnproven(ctx, name, partial.Under(name), failed)
	}
	return data[name], nil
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
