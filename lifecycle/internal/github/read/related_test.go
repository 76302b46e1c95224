package read_test

import (
	"slices"
	"strings"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// elsewhere opens an issue that no run lists.
func elsewhere(s *Scene) *gh.Item { return s.Hub.Repo("acme/lib").Issue(Ana, Ago(400)) }

func TestWorkElsewhereIsInAWholeHistory(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := s.App.Issue(Ana, Ago(50)).
			AddPart(Ana, Ago(40), elsewhere(s).Close(Maya, Ago(20))).
			BlockOn(Ana, Ago(39), elsewhere(s).Close(Maya, Ago(10))).
			Retype(Ana, Ago(38), "Bug").MarkDuplicate(Ana, Ago(37)).
			Link(s.App.Pull(Ana, Ago(30)).Merge(Maya, Ago(15))).Link(s.App.Pull(Ana, Ago(30)).Close(Maya, Ago(5)))
		whole := s.Whole(s.Client(), issue)
		Same(s, "the history", told(whole), []string{
			"40 ana related", "39 ana related", "38 ana retyped", "37 ana marked-duplicate",
			"15 a deleted account fix-merged", "10 a deleted account unblocked",
		})
		Same(s, "open and closed", []int{whole.OpenBlockers, whole.ClosedBlockers}, []int{0, 2})

		s.Hub.ResetUsage()
		whole = s.Whole(s.Client(), issue.AddPart(Ana, Ago(3), elsewhere(s)))
		Same(s, "open and closed", []int{whole.OpenBlockers, whole.ClosedBlockers}, []int{1, 2})
		Same(s, "the requests while one is open", len(s.Hub.Requests()), 1)
	})
}

func TestAPlanGivesAWholeWaitAfterWorkElsewhere(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		want := map[*gh.Item]item.Action{}
		for days, action := range map[float64]item.Action{89: item.None, 91: item.MarkStale} {
			fix := s.Hub.Repo("acme/lib").Pull(Ana, Ago(200)).Merge(Maya, Ago(days))
			want[s.App.Issue(Ana, Ago(300)).AddPart(Ana, Ago(200), elsewhere(s).Close(Maya, Ago(days)))] = action
			want[s.App.Issue(Ana, Ago(300)).Connect(Ana, Ago(200)).Link(fix)] = action
		}
		plan := s.Plan().Complete()
		for issue, action := range want {
			Same(s, "the step of "+issue.String(), plan.Of(issue).Action, action)
		}
		Same(s, "the requests for closings", len(s.Asking("subIssues")), 1)
	})
}

func TestWhatTheTokenCannotSeeKeepsAnIssueOpen(t *testing.T) {
	for name, errs := range map[string][]gh.Error{"in silence": nil, "refused": {gh.Forbidden}, "by SAML": {gh.SAML}} {
		t.Run(name, func(t *testing.T) {
			InFakeTime(t, func(s *Scene) {
				epic := s.App.Issue(Ana, Ago(300)).AddPart(Ana, Ago(200), elsewhere(s).Close(Maya, Ago(150))).
					AddPart(Ana, Ago(200), elsewhere(s).Close(Maya, Ago(1)))
				linked := s.App.Issue(Ana, Ago(300)).Link(s.App.Pull(Ana, Ago(1)))
				plain := s.App.Issue(Ana, Ago(300))
				s.Policy = "exempt: [{linked-pr: true}]"
				s.Spoil(func(r gh.Reply) gh.Reply {
					for _, entry := range []string{"subIssues.nodes.1", "linkedPRs.nodes.0", "fixes.nodes.0"} {
						r = r.Null(gh.Under(entry), errs...)
					}
					return r
				})
				s.Run().Complete().Warns()
				s.Is(epic, gh.Open, 0)
				s.Is(linked, gh.Open, 0)
				s.Is(plain, gh.Open, 1, Stale)
			})
		})
	}
}

func TestAServerOrATokenWithoutAnExtraKeepsTheOthers(t *testing.T) {
	const summary = "issueDependenciesSummary"
	// failOn answers as a server whose schema lacks each of the names.
	failOn := func(s *Scene, complaints map[string]string) {
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			var errs []gh.Error
			for name, complaint := range complaints {
				if strings.Contains(r.Query, name) {
					errs = append(errs, gh.Error{Message: complaint})
				}
			}
			if errs != nil {
				return gh.Errors(errs...)
			}
			return serve()
		})
	}
	EachInFakeTime(t, map[string]func(*Scene){
		"an older server": func(s *Scene) {
			failOn(s, map[string]string{
				summary:               "Field '" + summary + "' doesn't exist on type 'Issue'",
				"assignedActors":      "Field 'assignedActors' doesn't exist on type 'Issue'",
				"BlockedByAddedEvent": "No such type BlockedByAddedEvent, so it can't be a fragment condition",
				"ParentIssueAdded":    `Unknown type "ParentIssueAddedEvent". Did you mean "IssueTypeChangedEvent"?`,
			})
		},
		"a refusal": func(s *Scene) {
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under(summary), gh.Forbidden) })
		},
	}, func(s *Scene, without func(*Scene)) {
		epic := s.App.Issue(Ana, Ago(300)).AddPart(Ana, Ago(200), elsewhere(s))
		retyped := s.App.Issue(Ana, Ago(300)).Retype(Ana, Ago(5), "Bug")
		assigned := s.App.Issue(Ana, Ago(300)).Assign(Maya, Ago(200), "bo")
		blocked := s.App.Issue(Ana, Ago(300)).BlockOn(Ana, Ago(200), elsewhere(s))
		s.Policy = `exempt: [{assignees: ["*"]}]`
		without(s)
		s.Run().Complete().Warns()
		for _, spared := range []*gh.Item{epic, retyped, assigned} {
			s.Is(spared, gh.Open, 0)
		}
		s.Is(blocked, gh.Open, 1, Stale)
		if strings.Contains(s.Logged.String(), "retrying") {
			s.Errorf("it waited to try again: %s", &s.Logged)
		}
	})
}

func TestAnUnknownTypeOfEventIsLeftOutAtOnce(t *testing.T) {
	EachInFakeTime(t, map[string]string{
		"no such type": "No such type BlockedByAddedEvent, so it can't be a fragment condition",
		"unknown type": `Unknown type "BlockedByAddedEvent".`,
		"an enum": `Variable $issueEvents of type [IssueTimelineItemsItemType!]! was provided invalid value ` +
			`for 9 (Expected "BLOCKED_BY_ADDED_EVENT" to be one of: ISSUE_COMMENT, SUB_ISSUE_ADDED_EVENT)`,
	}, func(s *Scene, complaint string) {
		issue := Idle(s.App, 1)[0]
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if strings.Contains(r.Query, "BlockedByAddedEvent") {
				return gh.Errors(gh.Error{Message: complaint})
			}
			return serve()
		})
		Same(s, "the time spent on waits", s.Run().Complete().Took, 0)
		s.Is(issue, gh.Open, 1, Stale)
	})
}

func TestAnAppIsAnAssignee(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.App.Issue(Ana, Ago(9)).Assign(Maya, Ago(8), "bo").Assign(Maya, Ago(8), "coder[bot]")
		items, _ := s.List(s.Client(), tracker.Query{Facts: policy.FactAssignees})
		Same(s, "the assignees", items[1].Assignees, []string{"bo", "coder[bot]"})
		Same(s, "the event's name", items[1].Events[1].Name, "coder[bot]")
		for _, name := range []string{"coder", "coder[bot]"} {
			s.Policy = `{stale: 1d, exempt: [{assignees: ["` + name + `"]}]}`
			Same(s, "the step, with "+name+" exempt", s.Plan().Report.Items[0].Action, item.None)
		}
	})
}

func TestOnlyWhatMayBeAnAskKeepsItsAddress(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		pull := s.App.Pull(Ana, Ago(50)).Comment(Maya, Ago(40), "Nice.").Comment(Maya, Ago(39), "Do you need it?").
			Review(Maya, Ago(38), gh.ChangesRequested, "").Reply(0, Maya, Ago(37), "This leaks.")
		for range 25 { // more than a first page
			pull.Reply(0, Ana, Ago(36), "Hm.")
		}
		c := s.Client()
		s.List(c, tracker.Query{Facts: policy.FactAsks})
		events := s.Whole(c, pull).Events
		for i, e := range events {
			hasAddress := strings.HasPrefix(e.URL, "https://github.example/acme/app/pull/1#")
			Same(s, "an address, and the start of a thread", []bool{hasAddress, e.OpensThread},
				[]bool{i >= 1 && i <= 3, i == 3})
		}
		Same(s, "the events", len(events), 29)
	})
}

func TestReviewsAndPushesSayMore(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		pull := s.App.Pull(Ana, Ago(50)).Push(Ago(49)).
			Review(gh.Actor{Login: "hal", CanPush: true}, Ago(40), gh.Approved, "").
			Review(gh.User("bo"), Ago(39), gh.Remarked, "Buy now.").HideLast("abuse")
		before := pull.Head()
		pull.Rebase(Robot, Ago(30), Ago(49)).Enqueue(Ana, Ago(20))
		Same(s, "the history", s.Whole(s.Client(), pull).Events, []item.Event{
			{Type: item.Committed, At: Ago(49)},
			{Type: item.Approved, At: Ago(40), Actor: item.Actor{Login: "hal", Role: item.Triager}},
			{Type: item.Reviewed, At: Ago(39), Actor: item.Actor{Login: "bo"}, Hidden: true, Spam: true},
			{Type: item.Committed, At: Ago(30), Written: Ago(49)},
			{
				Type: item.ForcePushed, At: Ago(30), Actor: item.Actor{Login: "ci", App: true},
				Before: before, After: pull.Head(),
			},
			{Type: item.Queued, At: Ago(20), Actor: item.Actor{Login: "ana"}},
		})
	})
}

func TestWhatTheReaperLockedThisWeekIsListed(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.App.Issue(Ana, Ago(400)).Close(Maya, Ago(300)).Lock(Reaper, Ago(6))
		s.App.Pull(Ana, Ago(400)).Merge(Maya, Ago(300)).Lock(Reaper, Ago(6))
		s.App.Issue(Ana, Ago(400)).Close(Maya, Ago(300)).Lock(Maya, Ago(6))
		s.App.Issue(Ana, Ago(400)).Close(Maya, Ago(300)).Lock(Reaper, Ago(8)).Label(Maya, Ago(1), "bug")
		locking := func(string, tracker.RepoFile) tracker.RepoNeeds {
			return tracker.RepoNeeds{Locks: []policy.LockSearch{{}}}
		}
		for _, target := range []string{"acme", "acme/app"} {
			s.Target(target)
			listed := s.ListedNumbers(tracker.Query{ClosedWithin: policy.CommandLife, ForRepo: locking})
			if !slices.Equal(listed, []int{1, 2}) {
				s.Errorf("%s lists %v", target, listed)
			}
		}
	})
}
