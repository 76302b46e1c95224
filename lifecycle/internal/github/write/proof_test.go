package write_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/write"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A provable is a write that takes one mutation, and what the payload says once it is made and while it is not.
type provable struct {
	open         func(*gh.Repo) *gh.Item
	write        step.Write
	made, unmade string
}

func rottenIssue(r *gh.Repo) *gh.Item { return Doomed(r.Issue) }
func rottenPull(r *gh.Repo) *gh.Item  { return Doomed(r.Pull) }

func lockedPull(r *gh.Repo) *gh.Item { return ClosedPull(r).Lock(Reaper, Ago(1)) }

// assignedIssue has cy as its assignee, and had bo.
func assignedIssue(r *gh.Repo) *gh.Item {
	return r.Issue(Ana, Ago(9)).Assign(Maya, Ago(8), "bo").Unassign(Maya, Ago(7), "bo").Assign(Maya, Ago(6), "cy")
}

func assigneeWrite(op step.Op, logins ...string) step.Write {
	return step.Write{Op: op, Assignees: logins}
}

func labelWrite(op step.Op, names ...string) step.Write {
	return step.Write{Op: op, Labels: names}
}

var provables = map[string]provable{
	AddLabels: {rottenIssue, labelWrite(step.OpAddLabels, Stale, Frozen), Frozen, "other"},
	RemoveLabels: {
		rottenIssue, labelWrite(step.OpRemoveLabels, Rotten), "[]", `[{"name":"Lifecycle/Rotten"}]`,
	},
	createLabel:         {rottenIssue, labelWrite(step.OpAddLabels, "new"), `"id"`, `"other"`},
	AddComment:          {rottenIssue, step.Write{Op: step.OpComment, Body: "Hello."}, `"node"`, `"other"`},
	"minimizeComment":   {rottenIssue, step.Write{Op: step.OpHideComment}, "true", "false"},
	"unminimizeComment": {rottenIssue, step.Write{Op: step.OpShowComment}, "false", "null"},
	"closeIssue":        {rottenIssue, step.Write{Op: step.OpClose}, "CLOSED", "OPEN"},
	"closePullRequest":  {rottenPull, step.Write{Op: step.OpClose}, "CLOSED", "MERGED"},
	"reopenIssue":       {ClosedIssue, step.Write{Op: step.OpReopen}, "OPEN", "CLOSED"},
	"reopenPullRequest": {ClosedPull, step.Write{Op: step.OpReopen}, "OPEN", "CLOSED"},
	"lockLockable":      {ClosedIssue, step.Write{Op: step.OpLock}, `"locked":true`, `"locked":false`},
	"unlockLockable":    {lockedPull, step.Write{Op: step.OpUnlock}, `"locked":false`, `"locked":null`},
	"addAssigneesToAssignable": {
		assignedIssue, assigneeWrite(step.OpAssign, "bo"), `[{"id":"U_cy"`, `[{"id":null`,
	},
	"removeAssigneesFromAssignable": {
		assignedIssue, assigneeWrite(step.OpUnassign, "cy"), "[]", `[{"id":"U_cy"}]`,
	},
	"deleteRef": {
		ClosedPull, step.Write{Op: step.OpDeleteBranch}, `"headRef":null`, `"headRef":{"id":"1"}`,
	},
}

// try makes the write, and then another. It returns how many of the two count as made.
func (p provable) try(s *Scene, arrange func()) (int, error) {
	subject, c := p.open(s.App), s.Client()
	s.List(c, AboutBranches)
	item := s.Whole(c, subject)
	for _, e := range item.Events {
		if e.ID != "" {
			p.write.CommentID = e.ID
		}
	}
	arrange()
	next := step.Write{Op: step.OpComment, Body: "Next."}
	if p.write.Op == step.OpLock {
		next = labelWrite(step.OpAddLabels, Frozen) // a locked item takes no comment
	}
	made, err := c.Write(s.Context(), item, []step.Write{p.write, next})
	return len(made), err
}

func TestAWriteCountsOnlyIfGitHubShowsIt(t *testing.T) {
	type shape struct {
		arrange func(s *Scene, mutation string)
		says    string // the refusal, if GitHub gives one
		class   error
	}
	refuse := func(message string) func(*Scene, string) {
		return func(s *Scene, mutation string) { s.App.Refuse(mutation, message, 1) }
	}
	shapes := map[string]shape{
		"a null inside, with an error": {arrange: refuse("Not today."), says: "Not today."},
		"a null inside, with no error": {arrange: refuse(""), class: tracker.ErrUncertain},
		"throttled":                    {arrange: refuse("was submitted too quickly"), class: tracker.ErrWaited},
		"an error with no path": {says: "Not today.", arrange: func(s *Scene, mutation string) {
			s.App.Refuse(mutation, "Not today.", 1)
			s.Spoil(gh.Reply.Pathless)
		}},
		"a null payload, with no error": {class: tracker.ErrUncertain, arrange: func(s *Scene, mutation string) {
			s.Always(mutation, gh.Raw(200, `{"data":{"`+mutation+`":null}}`))
		}},
		"an empty payload": {class: tracker.ErrUncertain, arrange: func(s *Scene, mutation string) {
			s.Always(mutation, gh.Raw(200, `{"data":{"`+mutation+`":{}}}`))
		}},
		"an error that only hides the proof": {class: tracker.ErrUncertain, arrange: func(s *Scene, mutation string) {
			hidden := gh.Forbidden
			hidden.Path = []any{mutation, "proof"}
			s.Always(mutation, gh.Raw(200, `{"data":{"`+mutation+`":{}}}`).Beside(hidden))
		}},
		"a payload that shows no change": {class: tracker.ErrUncertain, arrange: func(s *Scene, mutation string) {
			s.Spoil(func(r gh.Reply) gh.Reply {
				p := provables[mutation]
				r.Body = bytes.ReplaceAll(r.Body, []byte(p.made), []byte(p.unmade))
				return r
			})
		}},
	}
	for mutation, p := range provables {
		t.Run(mutation, func(t *testing.T) {
			InFakeTime(t, func(s *Scene) {
				if made, err := p.try(s, func() {}); made != 2 || err != nil {
					s.Errorf("unhindered, %d were made: %v", made, err)
				}
			})
			EachInFakeTime(t, shapes, func(s *Scene, c shape) {
				made, err := p.try(s, func() { c.arrange(s, mutation) })
				refused := err != nil && err.Error() == c.says && !errors.Is(err, tracker.ErrUncertain)
				if made != 0 || !refused && (c.class == nil || !errors.Is(err, c.class)) {
					s.Errorf("%d count as made, with the error %v", made, err)
				}
				Same(s, "the writes", s.Writes(), []string{mutation})
			})
		})
	}
}

func TestEveryKindOfWriteHasItsProofTested(t *testing.T) {
	for name, op := range write.MutationNames() {
		if provables[name].write.Op != op {
			t.Errorf("provables lacks %s", name)
		}
	}
}

func TestAHoleInTheLabelsProvesNoRemoval(t *testing.T) {
	bodies := map[string]string{
		"no labels": `null`, "no nodes": `{"nodes":null}`,
		"a null label": `{"nodes":[null]}`, "a null name": `{"nodes":[{"name":null}]}`,
	}
	EachInFakeTime(t, bodies, func(s *Scene, labels string) {
		made, err := provables[RemoveLabels].try(s, func() {
			s.Always(RemoveLabels, gh.Raw(200, `{"data":{"`+RemoveLabels+`":{"labelable":{"labels":`+labels+`}}}}`))
		})
		if made != 0 || !errors.Is(err, tracker.ErrUncertain) {
			s.Errorf("%d count as made, with the error %v", made, err)
		}
	})
}

func TestADeletionCountsOnceAReadShowsTheBranchGone(t *testing.T) {
	type answer struct {
		hook gh.Interceptor
		made int
	}
	hidden := gh.Forbidden
	hidden.Path = []any{"node", "headRef"}
	EachInFakeTime(t, map[string]answer{
		"the answer is lost": {made: 2, hook: func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if !r.Asks("deleteRef") {
				return serve()
			}
			time.AfterFunc(time.Second, func() { serve() })
			return gh.BadGateway()
		}},
		"the pull request is null": {hook: func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks("headRef") && !r.Asks("refUpdateRule") {
				return serve().Null(gh.Under("node"))
			}
			return serve()
		}},
		"the branch cannot be read": {hook: func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks("headRef") && !r.Asks("refUpdateRule") {
				return serve().Beside(hidden)
			}
			return serve()
		}},
	}, func(s *Scene, c answer) {
		made, _ := provables["deleteRef"].try(s, func() { s.Hub.Intercept(c.hook) })
		Same(s, "the writes that count", made, c.made)
	})
}

func TestAClosingNoticeThatIsRefusedClosesNothing(t *testing.T) {
	messages := map[string]string{"silently": "", "throttled": "was submitted too quickly", "aloud": "Not today."}
	EachInFakeTime(t, messages, func(s *Scene, message string) {
		issue := Doomed(s.App.Refuse(AddComment, message, 100).Issue)
		if run := s.Run(); run.Report.Complete || run.Of(issue).Status == result.Done {
			s.Errorf("the status is %s, with the errors %v", run.Of(issue).Status, run.Report.Errors)
		}
		s.Is(issue, gh.Open, 2, Rotten)
		s.WantAReadBetweenComments()
	})
}

func TestANoticeThatIsDroppedAfterItsLabelIsSentAgain(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issues := Idle(s.App, 2)
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			defer s.App.Refuse(AddComment, "", 1)
			return serve()
		})
		s.Run().Complete()
		s.Is(issues[1], gh.Open, 1, Stale)
		Same(s, "the writes", s.Writes(), []string{AddLabels, AddComment, AddLabels, AddComment, AddComment})
	})
}
