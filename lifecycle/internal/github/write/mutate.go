package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// writeLag gives a write of unknown fate time to show, before its item is read again.
const writeLag = 2 * time.Second

// A mutation is one write in GitHub's terms.
type mutation struct {
	input githubv4.Input
	proof
	// branchOf is the pull request whose branch it deletes. Only a read can prove that.
	branchOf *item.Item

	does       string // completes "the token may not …"
	permission string // set if the permissions for issues and pull requests are not the ones that it needs
	refusedAs  error  // the class of a refusal, if it has one of its own
	isComment  bool   // the only write that a locked or full item refuses
}

// name goes by the input, which GitHub names after its mutation: addComment takes an AddCommentInput.
func (m *mutation) name() string {
	name := strings.TrimSuffix(reflect.TypeOf(m.input).Name(), "Input")
	return strings.ToLower(name[:1]) + name[1:]
}

// mutate sends a mutation, and returns nil only if GitHub shows it to be made.
func (wr *Writer) mutate(ctx context.Context, repo string, m *mutation) error {
	sent, err := wr.conn.Mutate(ctx, repo, transport.Mutation{Name: m.name(), Input: m.input, Reply: m.reply})
	if err != nil {
		return err
	}
	if !sent.Decoded || !m.holds() {
		if err := wr.resolveUnproven(ctx, m, sent.Failure(ctx)); err != nil {
			return err
		}
	}
	sent.Succeeded()
	return nil
}

// resolveUnproven works out what became of a mutation whose answer holds no proof.
// It returns nil if a read shows it made.
func (wr *Writer) resolveUnproven(ctx context.Context, m *mutation, failed error) error {
	if refused, ok := errors.AsType[transport.Fault](failed); ok {
		return m.refusal(refused)
	}
	if failed != nil && !errors.Is(failed, tracker.ErrUncertain) {
		return failed
	}
	cause := cmp.Or(failed, fmt.Errorf("GitHub's answer to %s does not show that it was made", m.name()))
	if m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	wr.conn.Log.Warn("a write may or may not have been made; reading its item again", "cause", cause.Error())
	if err := tracker.Sleep(ctx, writeLag); err != nil {
		return tracker.Classed(tracker.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	if m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	return tracker.Classed(tracker.ErrUncertain, cause)
}

// refusal sorts GitHub's answer to a write that it did not make.
func (m *mutation) refusal(f transport.Fault) error {
	switch {
	case f.BecameDiscussion():
		return tracker.Classed(tracker.ErrSealed, fmt.Errorf("it has become a discussion, and is skipped (%w)", f))
	case f.Archived(), m.isComment && f.Seals():
		return tracker.Classed(tracker.ErrSealed, f)
	case f.Forbids() && m.permission != "":
		return fmt.Errorf("the token may not %s; give it %q%s (%w)", m.does, m.permission, m.roleAdvice(), f)
	case f.Forbids():
		return tracker.Classed(tracker.ErrForbidden, fmt.Errorf(
			`the token may not %s; give it "issues: write" and "pull-requests: write"%s (%w)`,
			m.does, m.roleAdvice(), f))
	case m.refusedAs != nil && !f.NotFound():
		return tracker.Classed(m.refusedAs, f)
	}
	return f
}

// roleAdvice is for the writes that the role Triage does not allow.
func (m *mutation) roleAdvice() string {
	if slices.Contains([]string{"createLabel", "lockLockable", "unlockLockable", "deleteRef"}, m.name()) {
		return "; a person's account also needs the role Write"
	}
	return ""
}
