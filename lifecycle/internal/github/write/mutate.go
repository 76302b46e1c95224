package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// writeLag gives a write of unknown fate time to show, before its item is read again.
const writeLag = 2 * time.Second

// A mutation is one write in GitHub's terms.
type mutation struct {
	input githubv4.Input
	proof proof
	// branchOf is the pull request whose branch it deletes. Only a read can prove that.
	branchOf *item.Item

	does       string // completes "the token may not …"
	permission string // set if the permissions for issues and pull requests are not the ones that it needs
	refusedAs  error  // the class of a refusal, if it has one of its own
	isComment  bool   // the only write that a locked or full item refuses

	made bool // set by mutate
}

// name goes by the input, which GitHub names after its mutation: addComment takes an AddCommentInput.
func (m *mutation) name() string {
	name := strings.TrimSuffix(reflect.TypeOf(m.input).Name(), "Input")
	return strings.ToLower(name[:1]) + name[1:]
}

// mutate sends mutations in one request, and marks those that GitHub shows to be made.
func (wr *Writer) mutate(ctx context.Context, repo string, request ...*mutation) error {
	var batch []transport.Mutation
	for _, m := range request {
		batch = append(batch, transport.Mutation{Name: m.name(), Input: m.input, Payload: m.proof.shape})
	}
	sent, err := wr.conn.Mutate(ctx, repo, batch)
	if err != nil {
		return err
	}
	for i, m := range request {
		m.made = m.proof.holds(sent.Payloads, transport.Alias(i))
	}
	for i, m := range request {
		if m.made {
			continue
		}
		if err := wr.settle(ctx, m, sent.Failure(ctx, i)); err != nil {
			return err
		}
	}
	sent.Succeeded()
	return nil
}

// settle works out what became of a mutation whose answer holds no proof. It returns nil if a read shows it made.
func (wr *Writer) settle(ctx context.Context, m *mutation, failed error) error {
	if refused, ok := errors.AsType[transport.Fault](failed); ok {
		return m.refusal(refused)
	}
	if failed != nil && !errors.Is(failed, sweep.ErrUncertain) {
		return failed
	}
	cause := cmp.Or(failed, fmt.Errorf("GitHub's answer to %s does not show that it was made", m.name()))
	if m.made = m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf); m.made {
		return nil
	}
	wr.conn.Log.Warn("a write may or may not have been made; reading its item again", "cause", cause.Error())
	if err := sweep.Sleep(ctx, writeLag); err != nil {
		return sweep.Classed(sweep.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	if m.made = m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf); m.made {
		return nil
	}
	return sweep.Classed(sweep.ErrUncertain, cause)
}

// refusal sorts GitHub's answer to a write that it did not make.
func (m *mutation) refusal(f transport.Fault) error {
	switch {
	case f.Archived(), m.isComment && f.Seals():
		return sweep.Classed(sweep.ErrSealed, f)
	case f.Forbids() && m.permission != "":
		return fmt.Errorf("the token may not %s; give it %q (%w)", m.does, m.permission, f)
	case f.Forbids():
		return sweep.Classed(sweep.ErrForbidden,
			fmt.Errorf(`the token may not %s; give it "issues: write" and "pull-requests: write" (%w)`, m.does, f))
	case m.refusedAs != nil && !f.NotFound():
		return sweep.Classed(m.refusedAs, f)
	}
	return f
}
