package write_test

import (
	"fmt"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
)

const createLabel = "createLabel"

// bare points the scene at a repository that has no labels.
func bare(s *Scene) *gh.Repo {
	s.Target("acme/bare")
	return s.Hub.Repo("acme/bare")
}

func TestAMissingLabelIsCreatedOnce(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(bare(s), 2)
	s.Run().Complete()
	s.Is(issues[1], gh.Open, 1, Stale)
	Same(t, "the writes", s.Writes(), []string{createLabel, AddLabels, AddComment, AddLabels, AddComment})
}

func TestALabelIsFoundInAnyCaseOnAnyPage(t *testing.T) {
	s := OverHTTP(t)
	repo := bare(s)
	for n := range 450 {
		repo.AddLabels(fmt.Sprint("area/", n))
		if n == 220 {
			repo.AddLabels("Lifecycle/Stale")
		}
	}
	issues := Idle(repo, 2)
	s.Run().Complete()
	s.Is(issues[1], gh.Open, 1, "Lifecycle/Stale")
	Same(t, "the labels created", len(s.Asking(createLabel)), 0)
	Same(t, "further pages of labels", len(s.Asking("node"))-len(s.Asking(AddComment)), 2)
}

func TestALabelThatAnotherCreatesFirstIsUsed(t *testing.T) {
	type answer = func(serve func() gh.Reply) gh.Reply
	EachInFakeTime(t, map[string]answer{
		"the name is taken": func(serve func() gh.Reply) gh.Reply { return serve() },
		"in other words": func(func() gh.Reply) gh.Reply {
			return gh.Errors(gh.Error{Type: "UNPROCESSABLE", Message: "Name must be unique"})
		},
		"no answer": func(func() gh.Reply) gh.Reply { return gh.BadGateway() },
	}, func(s *Scene, answer answer) {
		repo := bare(s)
		issue := repo.Issue(Ana, Ago(100))
		s.AtFirst(createLabel, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			repo.AddLabels(Stale)
			return answer(serve)
		})
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
		Same(s, "the writes", s.Writes(), []string{createLabel, AddLabels, AddComment})
	})
}

func TestALabelThatMayNotBeCreatedMeansNoNotice(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(bare(s).Deny(createLabel), 3)
	s.Run().Fails("acme/bare: the token may not create labels")
	s.Is(issues[0], gh.Open, 0)
	Same(t, "the writes", s.Writes(), []string{createLabel})
}

func TestALabelDeletedDuringTheRunIsCreatedAgain(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(s.App, 2)
	s.AtFirst(AddLabels, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.App.DeleteLabel(Stale)
		return serve()
	})
	s.Run().Fails("acme/app#1: Could not resolve")
	s.Is(issues[0], gh.Open, 0)
	s.Is(issues[1], gh.Open, 1, Stale)
}

func TestAHoleInTheLabelsCreatesNone(t *testing.T) {
	s := OverHTTP(t)
	issue := s.IssueIn("acme/app")
	s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Holding("name", Stale)) })
	s.Run().Fails("hole")
	s.Is(issue, gh.Open, 0)
	Same(t, "the writes", s.Writes(), nil)
}
