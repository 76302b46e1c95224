package github

import (
	"fmt"
	"slices"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	addLabels    = "addLabelsToLabelable"
	removeLabels = "removeLabelsFromLabelable"
	addComment   = "addComment"
)

func TestEachStepMakesItsMutationsInOrder(t *testing.T) {
	for name, c := range map[string]struct {
		item   func(*gh.Repo) *gh.Item
		writes []string
		state  gh.State
		reason string
		labels []string
	}{
		"stale": {
			func(r *gh.Repo) *gh.Item { return r.Issue(ana, ago(100)) },
			[]string{addLabels, addComment}, gh.Open, "", []string{stale},
		},
		"rotten": {
			func(r *gh.Repo) *gh.Item { return r.Pull(ana, ago(200)).MarkStale(reaper, ago(31)) },
			[]string{addLabels, removeLabels + "+" + addComment}, gh.Open, "", []string{rotten},
		},
		"close an issue": {
			func(r *gh.Repo) *gh.Item { return doomed(r.Issue) },
			[]string{addComment, "closeIssue"}, gh.Closed, "NOT_PLANNED", []string{rotten},
		},
		"close a pull request": {
			func(r *gh.Repo) *gh.Item { return doomed(r.Pull) },
			[]string{addComment, "closePullRequest"}, gh.Closed, "", []string{rotten},
		},
		"close on command": {
			func(r *gh.Repo) *gh.Item { return r.Issue(ana, ago(5)).Comment(ana, ago(1), "/close") },
			[]string{"closeIssue"}, gh.Closed, "COMPLETED", nil,
		},
		"revive": {
			func(r *gh.Repo) *gh.Item { return doomed(r.Issue).Comment(ana, ago(1), "Still so.") },
			[]string{removeLabels}, gh.Open, "", nil,
		},
		"freeze": {
			func(r *gh.Repo) *gh.Item { return doomed(r.Issue).Comment(ana, ago(1), "/lifecycle frozen") },
			[]string{addLabels, removeLabels}, gh.Open, "", []string{frozen},
		},
		"reopen an issue": {
			func(r *gh.Repo) *gh.Item { return reopenAsked(r.Issue) },
			[]string{"reopenIssue", removeLabels}, gh.Open, "", nil,
		},
		"reopen a pull request": {
			func(r *gh.Repo) *gh.Item { return reopenAsked(r.Pull) },
			[]string{"reopenPullRequest", removeLabels}, gh.Open, "", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := overHTTP(t)
			item := c.item(s.app)
			same(t, "the status", s.run().complete().of(item).Status, result.Done)
			s.run().complete()
			same(t, "the writes of two runs", s.writes(), c.writes)
			same(t, "the state and reason", []string{string(item.State()), item.CloseReason()},
				[]string{string(c.state), c.reason})
			same(t, "the labels", item.Labels(), c.labels)
		})
	}
}

func (s *scene) undo(run outcome) outcome {
	undoing, err := sweep.NewUndoing(run.Report)
	s.must(err)
	c := s.client()
	p := s.sweep().PlanUndo(s.Context(), c, undoing)
	p.Apply(s.Context(), c)
	return outcome{Plan: p, scene: s}
}

func TestAnUndoHidesTheNotice(t *testing.T) {
	s := overHTTP(t)
	issue := s.issueIn("acme/app")
	s.undo(s.run().complete()).complete()
	s.is(issue, gh.Open, 1)
	same(t, "why the notice is hidden", issue.Notices()[0].Hidden, "outdated")
}

func TestANoticeRidesWithItsLabelOnceTheRepositoryHasTakenOne(t *testing.T) {
	s := overHTTP(t)
	idle(s.app, 2)
	s.app.Pull(ana, ago(99))
	s.run().complete()
	same(t, "the writes", s.writes(),
		[]string{addLabels, addComment, addLabels + "+" + addComment, addLabels, addComment})
}

func TestARepositoryThatRefusesIsTriedOnceForEachKind(t *testing.T) {
	s := overHTTP(t)
	s.app.Deny(addLabels)
	refused, fine := append(idle(s.app, 5), s.app.Pull(ana, ago(100))), s.issueIn("acme/web")
	s.target("acme")
	s.run().fails(`acme/app: the token may not change labels; give it "issues: write" and "pull-requests: write"`)
	for _, item := range refused {
		s.is(item, gh.Open, 0)
	}
	s.is(fine, gh.Open, 1, stale)
	same(t, "the tries: two refused, one made", len(s.asking(addLabels)), 3)
}

func TestARefusedNoticeClosesNothing(t *testing.T) {
	s := overHTTP(t)
	issue := doomed(s.app.Deny(addComment).Issue)
	s.run().fails("the token may not comment")
	s.is(issue, gh.Open, 2, rotten)
}

func TestALabelRefusedBesideItsNoticeIsAllThatTheNextRunWrites(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.app, 2)
	s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.app.Deny(addLabels)
		return serve()
	})
	s.run().fails("may not change labels")
	s.app.Deny()
	s.run().complete()
	s.is(issues[1], gh.Open, 1, stale)
}

func TestAnItemThatIsSealedOrGoneMeanwhileIsNoFailure(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		seal   func(*scene, *gh.Item)
	}{
		"locked":   {addComment, func(_ *scene, i *gh.Item) { i.Lock(maya, ago(0)) }},
		"archived": {addComment, func(s *scene, _ *gh.Item) { s.app.Archive() }},
		"deleted":  {inHistory, func(_ *scene, i *gh.Item) { i.Delete() }},
		"full": {addComment, func(_ *scene, i *gh.Item) {
			for range 2500 {
				i.Comment(robot, ago(0), "Built.")
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := overHTTP(t)
			issue := doomed(s.app.Issue)
			s.atFirst(c.before, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
				c.seal(s, issue)
				return serve()
			})
			same(t, "the status", s.run().complete().of(issue).Status, result.Changed)
			s.is(issue, gh.Open, 2, rotten)
		})
	}
}

// GitHub's type for these refusals is not known, nor whether data comes with them.
func TestARefusalIsKnownByItsWordsAndNotTriedAgain(t *testing.T) {
	for message, want := range map[string]result.Status{
		"Unable to create comment because issue is locked":              result.Changed,
		"Repository was archived so is read-only":                       result.Changed,
		"Commenting is disabled on issues with more than 2500 comments": result.Changed,
		"Body is too long (maximum is 65536 characters)":                result.Failed,
		"Issues cannot have more than 100 labels":                       result.Failed,
		"Resource not accessible by integration":                        result.Failed,
	} {
		inFakeTime(t, func(s *scene) {
			issue := doomed(s.app.Issue)
			s.always(addComment, gh.Errors(gh.Error{Message: message}))
			same(s, "the status after: "+message, s.run().of(issue).Status, want)
			same(s, "the writes after: "+message, s.writes(), []string{addComment})
		})
	}
}

func TestAnItemThatTakesNoMoreLabelsFailsAlone(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.app, 2)
	for n := range 100 {
		issues[0].Label(robot, ago(100), fmt.Sprint("area/", n))
	}
	s.run().fails("acme/app#1: Issues cannot have more than 100 labels")
	if len(issues[0].Notices()) > 0 || slices.Contains(issues[0].Labels(), stale) {
		t.Error("the full one was marked")
	}
	s.is(issues[1], gh.Open, 1, stale)
}

func TestAPullRequestThatCannotBeReopenedGetsOneReply(t *testing.T) {
	s := overHTTP(t)
	pull := reopenAsked(s.app.Pull)
	s.app.DeleteBranch("topic-1")
	s.run().fails("GitHub will not reopen it")
	s.run().complete()
	s.is(pull, gh.Closed, 4, rotten)
	same(t, "the writes of two runs", s.writes(), []string{"reopenPullRequest", addComment})
}
