package write_test

import (
	"fmt"
	"slices"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
			func(r *gh.Repo) *gh.Item { return r.Issue(Ana, Ago(100)) },
			[]string{AddLabels, AddComment}, gh.Open, "", []string{Stale},
		},
		"rotten": {
			func(r *gh.Repo) *gh.Item { return r.Pull(Ana, Ago(200)).MarkStale(Reaper, Ago(31)) },
			[]string{AddLabels, RemoveLabels, AddComment}, gh.Open, "", []string{Rotten},
		},
		"close an issue": {
			func(r *gh.Repo) *gh.Item { return Doomed(r.Issue) },
			[]string{AddComment, "closeIssue"}, gh.Closed, "NOT_PLANNED", []string{Rotten},
		},
		"close a pull request": {
			func(r *gh.Repo) *gh.Item { return Doomed(r.Pull) },
			[]string{AddComment, "closePullRequest"}, gh.Closed, "", []string{Rotten},
		},
		"close on command": {
			func(r *gh.Repo) *gh.Item { return r.Issue(Ana, Ago(5)).Comment(Ana, Ago(1), "/close") },
			[]string{"closeIssue"}, gh.Closed, "COMPLETED", nil,
		},
		"revive": {
			func(r *gh.Repo) *gh.Item { return Doomed(r.Issue).Comment(Ana, Ago(1), "Still so.") },
			[]string{RemoveLabels}, gh.Open, "", nil,
		},
		"freeze": {
			func(r *gh.Repo) *gh.Item { return Doomed(r.Issue).Comment(Ana, Ago(1), "/lifecycle frozen") },
			[]string{AddLabels, RemoveLabels}, gh.Open, "", []string{Frozen},
		},
		"reopen an issue": {
			func(r *gh.Repo) *gh.Item { return ReopenAsked(r.Issue) },
			[]string{"reopenIssue", RemoveLabels}, gh.Open, "", nil,
		},
		"reopen a pull request": {
			func(r *gh.Repo) *gh.Item { return ReopenAsked(r.Pull) },
			[]string{"reopenPullRequest", RemoveLabels}, gh.Open, "", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := OverHTTP(t)
			item := c.item(s.App)
			Same(t, "the status", s.Run().Complete().Of(item).Status, result.Done)
			s.Run().Complete()
			Same(t, "the writes of two runs", s.Writes(), c.writes)
			Same(t, "the state and reason", []string{string(item.State()), item.CloseReason()},
				[]string{string(c.state), c.reason})
			Same(t, "the labels", item.Labels(), c.labels)
		})
	}
}

func TestAnUndoHidesTheNotice(t *testing.T) {
	s := OverHTTP(t)
	issue := s.IssueIn("acme/app")
	s.Undo(s.Run().Complete()).Complete()
	s.Is(issue, gh.Open, 1)
	Same(t, "why the notice is hidden", issue.Notices()[0].Hidden, "outdated")
}

func TestARepositoryThatRefusesIsTriedOnceForEachKind(t *testing.T) {
	s := OverHTTP(t)
	s.App.Deny(AddLabels)
	refused, fine := append(Idle(s.App, 5), s.App.Pull(Ana, Ago(100))), s.IssueIn("acme/web")
	s.Target("acme")
	s.Run().Fails(`acme/app: the token may not change labels; give it "issues: write" and "pull-requests: write"`)
	for _, item := range refused {
		s.Is(item, gh.Open, 0)
	}
	s.Is(fine, gh.Open, 1, Stale)
	Same(t, "the tries: two refused, one made", len(s.Asking(AddLabels)), 3)
}

func TestARefusedNoticeClosesNothing(t *testing.T) {
	s := OverHTTP(t)
	issue := Doomed(s.App.Deny(AddComment).Issue)
	s.Run().Fails("the token may not comment")
	s.Is(issue, gh.Open, 2, Rotten)
}

func TestARefusedLabelGetsNoNoticeHoweverManyRunsTry(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(s.App, 2)
	s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.App.Deny(AddLabels)
		return serve()
	})
	for range 2 {
		s.Run().Fails("may not change labels")
		s.Is(issues[1], gh.Open, 0)
	}
	s.App.Deny()
	s.Run().Complete()
	s.Is(issues[1], gh.Open, 1, Stale)
}

func TestAnItemThatIsSealedOrGoneMeanwhileIsNoFailure(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		seal   func(*Scene, *gh.Item)
	}{
		"locked":   {AddComment, func(_ *Scene, i *gh.Item) { i.Lock(Maya, Ago(0)) }},
		"archived": {AddComment, func(s *Scene, _ *gh.Item) { s.App.Archive() }},
		"deleted":  {InHistory, func(_ *Scene, i *gh.Item) { i.Delete() }},
		"full": {AddComment, func(_ *Scene, i *gh.Item) {
			for range 2500 {
				i.Comment(Robot, Ago(0), "Built.")
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := OverHTTP(t)
			issue := Doomed(s.App.Issue)
			s.AtFirst(c.before, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
				c.seal(s, issue)
				return serve()
			})
			Same(t, "the status", s.Run().Complete().Of(issue).Status, result.Changed)
			s.Is(issue, gh.Open, 2, Rotten)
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
		InFakeTime(t, func(s *Scene) {
			issue := Doomed(s.App.Issue)
			s.Always(AddComment, gh.Errors(gh.Error{Message: message}))
			Same(s, "the status after: "+message, s.Run().Of(issue).Status, want)
			Same(s, "the writes after: "+message, s.Writes(), []string{AddComment})
		})
	}
}

func TestAnItemThatTakesNoMoreLabelsFailsAlone(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(s.App, 2)
	for n := range 100 {
		issues[0].Label(Robot, Ago(100), fmt.Sprint("area/", n))
	}
	s.Run().Fails("acme/app#1: Issues cannot have more than 100 labels")
	if len(issues[0].Notices()) > 0 || slices.Contains(issues[0].Labels(), Stale) {
		t.Error("the full one was marked")
	}
	s.Is(issues[1], gh.Open, 1, Stale)
}

func TestAPullRequestThatCannotBeReopenedGetsOneReply(t *testing.T) {
	s := OverHTTP(t)
	pull := ReopenAsked(s.App.Pull)
	s.App.DeleteBranch("topic-1")
	s.Run().Fails("GitHub will not reopen it")
	s.Run().Complete()
	s.Is(pull, gh.Closed, 4, Rotten)
	Same(t, "the writes of two runs", s.Writes(), []string{"reopenPullRequest", AddComment})
}
