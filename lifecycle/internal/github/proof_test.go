package github

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A provable is a write that takes one mutation, and what the payload says once it is made and while it is not.
type provable struct {
	open         func(*gh.Repo) *gh.Item
	write        lifecycle.Write
	made, unmade string
}

func rottenIssue(r *gh.Repo) *gh.Item { return doomed(r.Issue) }
func rottenPull(r *gh.Repo) *gh.Item  { return doomed(r.Pull) }
func closedIssue(r *gh.Repo) *gh.Item { return doomed(r.Issue).Reap(reaper, ago(1)) }
func closedPull(r *gh.Repo) *gh.Item  { return doomed(r.Pull).Reap(reaper, ago(1)) }

func lockedPull(r *gh.Repo) *gh.Item { return closedPull(r).Lock(reaper, ago(1)) }

// assignedIssue has cy as its assignee, and had bo.
func assignedIssue(r *gh.Repo) *gh.Item {
	return r.Issue(ana, ago(9)).Assign(maya, ago(8), "bo").Unassign(maya, ago(7), "bo").Assign(maya, ago(6), "cy")
}

func assigneeWrite(op lifecycle.Op, logins ...string) lifecycle.Write {
	return lifecycle.Write{Op: op, Assignees: logins}
}

func labelWrite(op lifecycle.Op, names ...string) lifecycle.Write {
	return lifecycle.Write{Op: op, Labels: names}
}

var provables = map[string]provable{
	addLabels: {rottenIssue, labelWrite(lifecycle.OpAddLabels, stale, frozen), frozen, "other"},
	removeLabels: {
		rottenIssue, labelWrite(lifecycle.OpRemoveLabels, rotten), "[]", `[{"name":"Lifecycle/Rotten"}]`,
	},
	createLabel:         {rottenIssue, labelWrite(lifecycle.OpAddLabels, "new"), `"id"`, `"other"`},
	addComment:          {rottenIssue, lifecycle.Write{Op: lifecycle.OpComment, Body: "Hello."}, `"node"`, `"other"`},
	"minimizeComment":   {rottenIssue, lifecycle.Write{Op: lifecycle.OpHideComment}, "true", "false"},
	"closeIssue":        {rottenIssue, lifecycle.Write{Op: lifecycle.OpClose}, "CLOSED", "OPEN"},
	"closePullRequest":  {rottenPull, lifecycle.Write{Op: lifecycle.OpClose}, "CLOSED", "MERGED"},
	"reopenIssue":       {closedIssue, lifecycle.Write{Op: lifecycle.OpReopen}, "OPEN", "CLOSED"},
	"reopenPullRequest": {closedPull, lifecycle.Write{Op: lifecycle.OpReopen}, "OPEN", "CLOSED"},
	"lockLockable":      {closedIssue, lifecycle.Write{Op: lifecycle.OpLock}, `"locked":true`, `"locked":false`},
	"unlockLockable":    {lockedPull, lifecycle.Write{Op: lifecycle.OpUnlock}, `"locked":false`, `"locked":null`},
	"addAssigneesToAssignable": {
		assignedIssue, assigneeWrite(lifecycle.OpAssign, "bo"), `[{"id":"U_cy"`, `[{"id":null`,
	},
	"removeAssigneesFromAssignable": {
		assignedIssue, assigneeWrite(lifecycle.OpUnassign, "cy"), "[]", `[{"id":"U_cy"}]`,
	},
	"deleteRef": {
		closedPull, lifecycle.Write{Op: lifecycle.OpDeleteBranch}, `"headRef":null`, `"headRef":{"id":"1"}`,
	},
}

// try makes the write, and then another. It returns how many of the two count as made.
func (p provable) try(s *scene, arrange func()) (int, error) {
	subject, c := p.open(s.app), s.client()
	s.list(c, aboutBranches)
	item := s.whole(c, subject)
	for _, e := range item.Events {
		if e.ID != "" {
			p.write.CommentID = e.ID
		}
	}
	arrange()
	next := lifecycle.Write{Op: lifecycle.OpComment, Body: "Next."}
	if p.write.Op == lifecycle.OpLock {
		next = labelWrite(lifecycle.OpAddLabels, frozen) // a locked item takes no comment
	}
	made, err := c.Write(s.Context(), item, []lifecycle.Write{p.write, next})
	return len(made), err
}

func TestAWriteCountsOnlyIfGitHubShowsIt(t *testing.T) {
	type shape struct {
		arrange func(s *scene, mutation string)
		says    string // the refusal, if GitHub gives one
		class   error
	}
	refuse := func(message string) func(*scene, string) {
		return func(s *scene, mutation string) { s.app.Refuse(mutation, message, 1) }
	}
	shapes := map[string]shape{
		"a null inside, with an error": {arrange: refuse("Not today."), says: "Not today."},
		"a null inside, with no error": {arrange: refuse(""), class: sweep.ErrUncertain},
		"throttled":                    {arrange: refuse("was submitted too quickly"), class: sweep.ErrWaited},
		"an error with no path": {says: "Not today.", arrange: func(s *scene, mutation string) {
			s.app.Refuse(mutation, "Not today.", 1)
			s.spoil(gh.Reply.Pathless)
		}},
		"a null payload, with no error": {class: sweep.ErrUncertain, arrange: func(s *scene, mutation string) {
			s.always(mutation, gh.Raw(200, `{"data":{"n0":null}}`))
		}},
		"an empty payload": {class: sweep.ErrUncertain, arrange: func(s *scene, mutation string) {
			s.always(mutation, gh.Raw(200, `{"data":{"n0":{}}}`))
		}},
		"an error that only hides the proof": {class: sweep.ErrUncertain, arrange: func(s *scene, mutation string) {
			hidden := gh.Forbidden
			hidden.Path = []any{"n0", "proof"}
			s.always(mutation, gh.Raw(200, `{"data":{"n0":{}}}`).Beside(hidden))
		}},
		"a payload that shows no change": {class: sweep.ErrUncertain, arrange: func(s *scene, mutation string) {
			s.spoil(func(r gh.Reply) gh.Reply {
				p := provables[mutation]
				r.Body = bytes.ReplaceAll(r.Body, []byte(p.made), []byte(p.unmade))
				return r
			})
		}},
	}
	for mutation, p := range provables {
		t.Run(mutation, func(t *testing.T) {
			inFakeTime(t, func(s *scene) {
				if made, err := p.try(s, func() {}); made != 2 || err != nil {
					s.Errorf("unhindered, %d were made: %v", made, err)
				}
			})
			eachInFakeTime(t, shapes, func(s *scene, c shape) {
				made, err := p.try(s, func() { c.arrange(s, mutation) })
				refused := err != nil && err.Error() == c.says && !errors.Is(err, sweep.ErrUncertain)
				if made != 0 || !refused && (c.class == nil || !errors.Is(err, c.class)) {
					s.Errorf("%d count as made, with the error %v", made, err)
				}
				same(s, "the writes", s.writes(), []string{mutation})
			})
		})
	}
}

func TestEveryKindOfWriteHasItsProofTested(t *testing.T) {
	for op, build := range mutations {
		for _, kind := range []lifecycle.Kind{lifecycle.Issue, lifecycle.PullRequest} {
			if name := build(itemWrite{item: &lifecycle.Item{Kind: kind}}).name; provables[name].write.Op != op {
				t.Errorf("provables lacks %s", name)
			}
		}
	}
}

func TestAHoleInTheLabelsProvesNoRemoval(t *testing.T) {
	bodies := map[string]string{
		"no labels": `null`, "no nodes": `{"nodes":null}`,
		"a null label": `{"nodes":[null]}`, "a null name": `{"nodes":[{"name":null}]}`,
	}
	eachInFakeTime(t, bodies, func(s *scene, labels string) {
		made, err := provables[removeLabels].try(s, func() {
			s.always(removeLabels, gh.Raw(200, `{"data":{"n0":{"labelable":{"labels":`+labels+`}}}}`))
		})
		if made != 0 || !errors.Is(err, sweep.ErrUncertain) {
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
	eachInFakeTime(t, map[string]answer{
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
	}, func(s *scene, c answer) {
		made, _ := provables["deleteRef"].try(s, func() { s.hub.Intercept(c.hook) })
		same(s, "the writes that count", made, c.made)
	})
}

func TestAClosingNoticeThatIsRefusedClosesNothing(t *testing.T) {
	messages := map[string]string{"silently": "", "throttled": "was submitted too quickly", "aloud": "Not today."}
	eachInFakeTime(t, messages, func(s *scene, message string) {
		issue := doomed(s.app.Refuse(addComment, message, 100).Issue)
		if run := s.run(); run.Report.Complete || run.of(issue).Status == result.Done {
			s.Errorf("the status is %s, with the errors %v", run.of(issue).Status, run.Report.Errors)
		}
		s.is(issue, gh.Open, 2, rotten)
		s.wantAReadBetweenComments()
	})
}

func TestANoticeThatIsDroppedBesideItsLabelIsSentAgain(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issues := idle(s.app, 2)
		s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			defer s.app.Refuse(addComment, "", 1)
			return serve()
		})
		s.run().complete()
		s.is(issues[1], gh.Open, 1, stale)
		same(s, "the writes", s.writes(), []string{addLabels, addComment, addLabels + "+" + addComment, addComment})
	})
}
