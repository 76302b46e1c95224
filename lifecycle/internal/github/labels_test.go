package github

import (
	"fmt"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
)

const createLabel = "createLabel"

// bare points the scene at a repository that has no labels.
func (s *scene) bare() *gh.Repo {
	s.target("acme/bare")
	return s.hub.Repo("acme/bare")
}

func TestAMissingLabelIsCreatedOnce(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.bare(), 2)
	s.run().complete()
	s.is(issues[1], gh.Open, 1, stale)
	same(t, "the writes", s.writes(), []string{createLabel, addLabels, addComment, addLabels + "+" + addComment})
}

func TestALabelIsFoundInAnyCaseOnAnyPage(t *testing.T) {
	s := overHTTP(t)
	repo := s.bare()
	for n := range 450 {
		repo.AddLabels(fmt.Sprint("area/", n))
		if n == 220 {
			repo.AddLabels("Lifecycle/Stale")
		}
	}
	issues := idle(repo, 2)
	s.run().complete()
	s.is(issues[1], gh.Open, 1, "Lifecycle/Stale")
	same(t, "the labels created", len(s.asking(createLabel)), 0)
	same(t, "further pages of labels", len(s.asking("node"))-len(s.asking(addComment)), 2)
}

func TestALabelThatAnotherCreatesFirstIsUsed(t *testing.T) {
	type answer = func(serve func() gh.Reply) gh.Reply
	eachInFakeTime(t, map[string]answer{
		"the name is taken": func(serve func() gh.Reply) gh.Reply { return serve() },
		"in other words": func(func() gh.Reply) gh.Reply {
			return gh.Errors(gh.Error{Type: "UNPROCESSABLE", Message: "Name must be unique"})
		},
		"no answer": func(func() gh.Reply) gh.Reply { return gh.BadGateway() },
	}, func(s *scene, answer answer) {
		repo := s.bare()
		issue := repo.Issue(ana, ago(100))
		s.atFirst(createLabel, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			repo.AddLabels(stale)
			return answer(serve)
		})
		s.run().complete()
		s.is(issue, gh.Open, 1, stale)
		same(s, "the writes", s.writes(), []string{createLabel, addLabels, addComment})
	})
}

func TestALabelThatMayNotBeCreatedMeansNoNotice(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.bare().Deny(createLabel), 3)
	s.run().fails("acme/bare: the token may not create labels")
	s.is(issues[0], gh.Open, 0)
	same(t, "the writes", s.writes(), []string{createLabel})
}

func TestALabelDeletedDuringTheRunIsCreatedAgain(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.app, 2)
	s.atFirst(addLabels, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.app.DeleteLabel(stale)
		return serve()
	})
	s.run().fails("acme/app#1: Could not resolve")
	s.is(issues[0], gh.Open, 0)
	s.is(issues[1], gh.Open, 1, stale)
}

func TestAHoleInTheLabelsCreatesNone(t *testing.T) {
	s := overHTTP(t)
	issue := s.issueIn("acme/app")
	s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Holding("name", stale)) })
	s.run().fails("hole")
	s.is(issue, gh.Open, 0)
	same(t, "the writes", s.writes(), nil)
}
