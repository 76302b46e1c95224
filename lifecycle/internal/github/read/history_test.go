package read_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// told returns a history as lines that a test can compare.
func told(it item.Item) (lines []string) {
	for _, e := range it.Events {
		line := fmt.Sprintf("%.0f %s %s %s", time.Since(e.At).Hours()/24, e.Actor, e.Type, e.Name)
		marks := map[string]bool{"(member)": e.Actor.Member, "(hidden)": e.Hidden && !e.Spam, "(spam)": e.Spam}
		for word, holds := range marks {
			if holds {
				line += word
			}
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func TestEveryKindOfEventIsRead(t *testing.T) {
	s := OverHTTP(t)
	pull := s.App.Pull(Ana, Ago(40)).
		Comment(Maya, Ago(30), "Hello.").Comment(Robot, Ago(29), "Built.").Comment(gh.Actor{}, Ago(28), "Me too.").
		HiddenComment(Ana, Ago(27), "Buy now.", "SPAM").HiddenComment(Ana, Ago(26), "Old.", "outdated").
		Label(Ana, Ago(25), "bug").Unlabel(Ana, Ago(24), "bug").
		Milestone(Ana, Ago(23), "v1").Milestone(Ana, Ago(22), "").
		Assign(Ana, Ago(21), "bo").Unassign(Ana, Ago(20), "bo").
		Retitle(Ana, Ago(19), "Better").Edit(Ana, Ago(18), "Clearer.").Edit(Robot, Ago(17), "Clearer. Preview.").
		Review(Maya, Ago(16), gh.ChangesRequested, "").Reply(0, Ana, Ago(15), "Done.").
		Review(Maya, Ago(14), gh.Approved, "").
		Review(Maya, Ago(13), gh.Pending, "Not sent yet.").Mention(Ana, Ago(13)).
		Push(Ago(35)).ForcePush(Ana, Ago(12)).Draft(Ana, Ago(11)).Ready(Ana, Ago(10)).
		RequestReview(Ana, Ago(9)).UnrequestReview(Ana, Ago(8)).Lock(Ana, Ago(7)).Unlock(Ana, Ago(6)).
		Close(Ana, Ago(5)).Reopen(Ana, Ago(4)).Merge(Ana, Ago(3))
	c := s.Client()
	s.List(c, tracker.Query{Facts: AllFacts})
	Same(t, "the history", told(s.Whole(c, pull)), []string{
		"35 a deleted account committed",
		"30 maya commented (member)", "29 ci[bot] commented", "28 a deleted account commented",
		"27 ana commented (spam)", "26 ana commented (hidden)",
		"25 ana labeled bug", "24 ana unlabeled bug", "23 ana milestoned v1", "22 ana demilestoned v1",
		"21 ana assigned bo", "20 ana unassigned bo", "19 ana retitled", "18 ana edited", "17 ci[bot] edited",
		"16 maya reviewed (member)", "15 ana replied", "14 maya approved (member)",
		"12 ana force-pushed", "11 ana made-draft", "10 ana made-ready", "9 ana review-requested",
		"8 ana review-unrequested",
		"7 ana locked", "6 ana unlocked", "5 ana closed", "4 ana reopened", "3 ana merged", "3 ana closed",
	})
}

func TestActsThatMoveNoUpdateTimeStopAClose(t *testing.T) {
	EachInFakeTime(t, map[string]func(*gh.Repo) *gh.Item{
		"auto-merge":  func(r *gh.Repo) *gh.Item { return Doomed(r.Pull).AutoMerge(Maya, Ago(1), "merge") },
		"auto-squash": func(r *gh.Repo) *gh.Item { return Doomed(r.Pull).AutoMerge(Maya, Ago(1), "squash") },
		"auto-rebase": func(r *gh.Repo) *gh.Item { return Doomed(r.Pull).AutoMerge(Maya, Ago(1), "rebase") },
		"a transfer":  func(r *gh.Repo) *gh.Item { return Doomed(r.Issue).Transfer(Maya, Ago(1)) },
		"a link":      func(r *gh.Repo) *gh.Item { return Doomed(r.Issue).Connect(Maya, Ago(1)) },
		"a fix":       func(r *gh.Repo) *gh.Item { return Doomed(r.Issue).MentionAsFixed(Maya, Ago(1)) },
		"a fix that mentions push out of the listing": func(r *gh.Repo) *gh.Item {
			issue := Doomed(r.Issue).MentionAsFixed(Maya, Ago(20))
			for range read.TailLength {
				issue.Mention(Ana, Ago(10))
			}
			return issue
		},
	}, func(s *Scene, saved func(*gh.Repo) *gh.Item) {
		it := saved(s.App)
		mentioned, linking := Doomed(s.App.Issue).Mention(Maya, Ago(1)), Doomed(s.App.Pull).Connect(Maya, Ago(1))
		s.Run().Complete()
		s.Is(it, gh.Open, 2)
		s.Is(mentioned, gh.Closed, 3, Rotten)
		s.Is(linking, gh.Closed, 3, Rotten)
	})
}

func TestAnItemsOwnFieldsAreRead(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		pull := s.App.Pull(Maya, Ago(40)).Describe("A “quoted” title", "").Label(Maya, Ago(30), "bug").
			Draft(Maya, Ago(20)).Lock(Maya, Ago(10))
		got := s.Whole(s.Client(), pull)
		Same(s, "the names", []string{got.ID, got.Repo, string(got.Kind), got.Title, got.URL, got.Head},
			[]string{pull.ID(), "acme/app", "pr", "A “quoted” title", "https://github.example/acme/app/pull/1",
				pull.Head()})
		Same(s, "the author", got.Author, item.Actor{Login: "maya", Member: true})
		Same(s, "the times", []time.Time{got.CreatedAt, got.UpdatedAt}, []time.Time{Ago(40), Ago(10)})
		Same(s, "draft, locked, closed, partial", []bool{got.Draft, got.Locked, got.Closed, got.Partial},
			[]bool{true, true, false, false})
		Same(s, "the labels", got.Labels, []string{"bug"})
	})
}

func TestAListingSaysHowFarBackItReaches(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.App.Issue(Ana, Ago(100)).Comment(Ana, Ago(50), "Hello.")
		long, pushed := s.App.Issue(Ana, Ago(100)), s.App.Pull(Ana, Ago(100)).Comment(Ana, Ago(5), "Rebasing.")
		for n := range 2 * read.TailLength {
			long.Comment(Robot, Ago(float64(40-n)), "Built.")
			pushed.Push(Ago(300))
		}
		items, _ := s.List(s.Client(), tracker.Query{})
		Same(s, "which are partial", []bool{items[1].Partial, items[2].Partial, items[3].Partial},
			[]bool{false, true, true})
		Same(s, "the horizons", []time.Time{items[1].Horizon, items[2].Horizon, items[3].Horizon},
			[]time.Time{{}, Ago(40 - read.TailLength), Ago(5)})
	})
}

func TestALongTimelineIsReadToItsStart(t *testing.T) {
	s := OverHTTP(t)
	issue := s.App.Issue(Ana, Ago(500)).Comment(Ana, Ago(499), "/lifecycle frozen")
	for n := range 250 {
		issue.Comment(Robot, Ago(float64(400-n)), "Built.")
	}
	whole := s.Whole(s.Client(), issue)
	inOrder := slices.IsSortedFunc(whole.Events, func(a, b item.Event) int { return a.At.Compare(b.At) })
	if len(whole.Events) != 251 || !inOrder || whole.Partial || !whole.Horizon.IsZero() {
		t.Errorf("%d events, in order %t, partial %t, horizon %s", len(whole.Events), inOrder, whole.Partial,
			whole.Horizon)
	}
	s.Run().Complete()
	s.Is(issue, gh.Open, 0, Frozen)
}

func TestEveryReplyOfEveryThreadIsRead(t *testing.T) {
	s := OverHTTP(t)
	pull := Doomed(s.App.Pull).Reply(0, Ana, Ago(20), "Still on it.")
	for n := range 130 {
		pull.Reply(0, Robot, Ago(10), "Lint.").Reply(1+n, Robot, Ago(10), "Lint.")
	}
	replies := slices.DeleteFunc(s.Whole(s.Client(), pull).Events,
		func(e item.Event) bool { return e.Type != item.Replied })
	Same(t, "the replies", len(replies), 261)
	s.Run().Complete()
	s.Is(pull, gh.Open, 2)
}

func TestHistoriesAreReadManyToARequest(t *testing.T) {
	s := OverHTTP(t)
	for range 70 {
		s.App.Pull(Ana, Ago(100))
	}
	s.Plan().Complete()
	Same(t, "the requests", len(s.Asking(InHistory)), 2)
}

func TestAnItemWithTheMostCommentsIsSkipped(t *testing.T) {
	s := OverHTTP(t)
	issue := s.App.Issue(Ana, Ago(300))
	for range 2500 {
		issue.Comment(Ana, Ago(200), "+1")
	}
	Same(t, "the cause", s.Run().Complete().Of(issue).Cause, step.CauseFull)
	Same(t, "the writes", s.Writes(), nil)
}

func TestWordsAreOutdatedWhereNoDateShowsTheLaterPush(t *testing.T) {
	type pushCase struct {
		then func(*gh.Item)
		want []bool // of the request for changes, the comment, and the approval
	}
	EachInFakeTime(t, map[string]pushCase{
		"no push":       {func(*gh.Item) {}, []bool{false, false, false}},
		"a new commit":  {func(i *gh.Item) { i.Push(Ago(1)) }, []bool{false, false, false}},
		"a force-push":  {func(i *gh.Item) { i.Push(Ago(30)).ForcePush(Ana, Ago(1)) }, []bool{false, false, false}},
		"an old commit": {func(i *gh.Item) { i.Push(Ago(30)) }, []bool{true, true, true}},
		"another head":  {func(i *gh.Item) { i.PushUnseen() }, []bool{true, false, true}},
	}, func(s *Scene, c pushCase) {
		pull := s.App.Pull(Ana, Ago(20)).Into("release").Push(Ago(19)).Review(Maya, Ago(12), gh.ChangesRequested, "").
			Comment(Maya, Ago(11), "Please rebase.").Review(Maya, Ago(10), gh.Approved, "")
		c.then(pull)
		items, _ := s.List(s.Client(), tracker.Query{Facts: policy.FactAsks | policy.FactBase})
		var outdated, asks []bool
		for _, e := range items[1].Events {
			if e.Actor.Login == "maya" {
				outdated, asks = append(outdated, e.Outdated), append(asks, e.AsksChanges)
			}
		}
		Same(s, "which are outdated", outdated, c.want)
		Same(s, "which ask for changes", asks, []bool{true, false, false})
		Same(s, "the base", items[1].Base, "release")
	})
}
