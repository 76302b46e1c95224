package transport

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// answerAfterStop lets a write that is under way be answered when the run is stopped.
const answerAfterStop = 2 * time.Second

// A Mutation is one write in GitHub's terms.
type Mutation struct {
	Name  string
	Input githubv4.Input
	Reply any // points to the struct from which githubv4 writes the text, and which it fills
}

// A Sent is what came back for a mutation.
type Sent struct {
	Decoded bool // the mutation's Reply holds what GitHub answered

	name    string
	conn    *Conn
	partial Faults
	failed  *failure
}

// AwaitWrites waits until that many writes may be sent. The read that they rest on comes after it.
func (c *Conn) AwaitWrites(ctx context.Context, count int) error {
	err := c.pace.awaitWrites(ctx, count)
	c.waitsAtTurn = c.pace.waits.Load()
	return err
}

// Mutate sends a mutation, and never again: whatever goes wrong, the item must be read first.
// If a rate limit has been waited out since [Conn.AwaitWrites], it sends nothing and returns [tracker.ErrWaited].
func (c *Conn) Mutate(ctx context.Context, repo string, m Mutation) (*Sent, error) {
	if err := c.pace.awaitWrites(ctx, 1); err != nil {
		return nil, err
	}
	if c.pace.waits.Load() != c.waitsAtTurn {
		return nil, tracker.ErrWaited
	}

	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerAfterStop, cancel) })()
	data, partial, failed := send[Aliased](lingering, c, repo, nil, func(ctx context.Context, h *http.Client) error {
		return githubv4.NewEnterpriseClient(c.url, h).Mutate(ctx, m.Reply, m.Input, nil)
	})
	if c.pace.interval != 0 { // Writes count from now, since GitHub may have counted them at any time until now.
		c.pace.writes = append(c.pace.writes, time.Now())
	}
	return &Sent{data.Arrived(), m.Name, c, partial, failed}, nil
}

// Succeeded notes that the mutation was made, which ends any run of failures and rate limits.
func (s *Sent) Succeeded() {
	s.conn.limitedWrites, s.conn.refusedWrites = 0, refusals{}
	s.conn.failures.Store(0)
}

// Failure returns why the mutation was not made, or nil if GitHub does not say.
// A refusal is a [Fault]. If the mutation may have been made after all, the error is a [tracker.ErrUncertain].
func (s *Sent) Failure(ctx context.Context) error {
	c, failed, about := s.conn, s.failed, s.partial.Under(s.name)
	// A fault inside the payload only hides the proof. The write itself may have been made.
	refused := slices.IndexFunc(about, func(f Fault) bool { return len(f.Path) == 0 })
	switch {
	case refused >= 0 && (failed == nil || failed.remedy == giveUp):
		return about[refused]
	case failed == nil:
		return nil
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
