package githubtest

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"time"
)

const defaultBranch = "main"

type pull struct {
	head    *branch
	base    string
	pushes  int
	draft   bool
	merges  bool // by itself
	threads []*thread
}

// Pull opens a pull request with no commit in its timeline, from the branch "topic-NUMBER" into "main".
func (r *Repo) Pull(by Actor, at time.Time) *Item {
	defer r.server.lock()()
	i := r.open("PR", by, at)
	i.pull = &pull{head: r.branch("topic-" + strconv.Itoa(i.number)), base: defaultBranch}
	return i
}

// From sets a pull request's branch, which may be in a fork.
func (i *Item) From(repo *Repo, branch string) *Item {
	return i.change(func() { i.pull.head = repo.branch(branch) })
}

// Into sets a pull request's base.
func (i *Item) Into(branch string) *Item { return i.change(func() { i.pull.base = branch }) }

// SetToMerge sets a pull request to merge itself.
func (i *Item) SetToMerge() *Item { return i.change(func() { i.pull.merges = true }) }

// Push adds a commit of that committer date, and changes the head.
func (i *Item) Push(committedAt time.Time) *Item {
	return i.change(func() { i.pull.pushes++; i.log(committed, Actor{}, committedAt) })
}

// PushUnseen changes the head, and leaves nothing in the timeline.
func (i *Item) PushUnseen() *Item { return i.change(func() { i.pull.pushes++ }) }

// ForcePush changes the head.
func (i *Item) ForcePush(by Actor, at time.Time) *Item {
	return i.change(func() {
		e := i.log(forcePushed, by, at)
		e.before = i.head()
		i.pull.pushes++
		e.head = i.head()
	})
}

// Rebase force-pushes a commit that was written earlier, and is dated anew.
func (i *Item) Rebase(by Actor, at, written time.Time) *Item {
	return i.change(func() { i.log(committed, Actor{}, at).age = stamp(at).Sub(stamp(written)) }).ForcePush(by, at)
}

// Enqueue adds a pull request to the merge queue.
func (i *Item) Enqueue(by Actor, at time.Time) *Item {
	return i.change(func() { i.log(queued, by, at) })
}

// HideLast minimises the timeline's last entry, such as a review, for a reason such as "spam".
func (i *Item) HideLast(reason string) *Item {
	return i.change(func() { i.timeline[len(i.timeline)-1].hidden = reason })
}

// Draft converts a pull request to a draft.
func (i *Item) Draft(by Actor, at time.Time) *Item {
	return i.change(func() { i.pull.draft = true; i.log(madeDraft, by, at) })
}

// Ready marks a draft as ready for review.
func (i *Item) Ready(by Actor, at time.Time) *Item {
	return i.change(func() { i.pull.draft = false; i.log(madeReady, by, at) })
}

// RequestReview asks someone for a review.
func (i *Item) RequestReview(by Actor, at time.Time) *Item {
	return i.change(func() { i.log(reviewRequested, by, at) })
}

// UnrequestReview takes such a request back.
func (i *Item) UnrequestReview(by Actor, at time.Time) *Item {
	return i.change(func() { i.log(reviewUnrequested, by, at) })
}

// Merge merges a pull request.
func (i *Item) Merge(by Actor, at time.Time) *Item {
	return i.change(func() { i.log(merged, by, at); i.close(by, at); i.state = Merged })
}

// ReviewState is a review's verdict, as GitHub spells it.
type ReviewState string

// The states of a review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Remarked         ReviewState = "COMMENTED"
	Pending          ReviewState = "PENDING"
)

// Review adds a review.
func (i *Item) Review(by Actor, at time.Time, state ReviewState, body string) *Item {
	return i.change(func() {
		e := i.log(reviewed, by, at)
		e.state, e.text, e.head = state, body, i.head()
	})
}

// Reply adds a comment to the review thread of that index, starting threads as
// need be. As on GitHub, the timeline does not show it.
func (i *Item) Reply(index int, by Actor, at time.Time, body string) *Item {
	return i.change(func() {
		for len(i.pull.threads) <= index {
			t := &thread{repo: i.repo}
			t.id, i.pull.threads = i.repo.server.register("PRRT", t), append(i.pull.threads, t)
		}
		e, t := i.newEvent(replied, by, at), i.pull.threads[index]
		e.state, e.text, t.replies = "SUBMITTED", body, append(t.replies, e)
	})
}

// Head returns the id of a pull request's head commit.
func (i *Item) Head() string {
	defer i.repo.server.lock()()
	return i.head()
}

func (i *Item) head() string {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, i.pull.pushes, i.id) // a hash takes any write
	return fmt.Sprintf("%016x%024d", hash.Sum64(), 0)
}

func (i *Item) resolvePull(name string, args arguments) any {
	switch name {
	case "isDraft":
		return i.pull.draft
	case "headRefOid":
		return i.head()
	case "baseRefName":
		return i.pull.base
	case "autoMergeRequest":
		if !i.pull.merges {
			return nil
		}
		return record{"__typename": "AutoMergeRequest"}
	case "isCrossRepository":
		return i.pull.head.repo != i.repo
	case "headRef":
		if i.pull.head.deleted {
			return nil
		}
		return i.pull.head
	case "reviewThreads":
		return pageOf(i.pull.threads, args)
	}
	return unmodelled{}
}

type thread struct {
	repo    *Repo
	id      string
	replies []*event
}

func (t *thread) home() *Repo { return t.repo }

func (*thread) typename() string { return "PullRequestReviewThread" }

func (t *thread) resolve(_ *execution, name string, args arguments) any {
	switch name {
	case "id":
		return t.id
	case "comments":
		return pageOf(t.replies, args)
	}
	return unmodelled{}
}
