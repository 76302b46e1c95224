package github

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// told returns a history as lines that a test can compare.
func told(item lifecycle.Item) (lines []string) {
	for _, e := range item.Events {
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
	s := overHTTP(t)
	pull := s.app.Pull(ana, ago(40)).
		Comment(maya, ago(30), "Hello.").Comment(robot, ago(29), "Built.").Comment(gh.Actor{}, ago(28), "Me too.").
		HiddenComment(ana, ago(27), "Buy now.", "SPAM").HiddenComment(ana, ago(26), "Old.", "outdated").
		Label(ana, ago(25), "bug").Unlabel(ana, ago(24), "bug").
		Milestone(ana, ago(23), "v1").Milestone(ana, ago(22), "").
		Assign(ana, ago(21), "bo").Unassign(ana, ago(20), "bo").
		Retitle(ana, ago(19), "Better").Edit(ana, ago(18), "Clearer.").Edit(robot, ago(17), "Clearer. Preview.").
		Review(maya, ago(16), gh.ChangesRequested, "").Reply(0, ana, ago(15), "Done.").
		Review(maya, ago(14), gh.Approved, "").
		Review(maya, ago(13), gh.Pending, "Not sent yet.").Mention(ana, ago(13)).
		Push(ago(35)).ForcePush(ana, ago(12)).Draft(ana, ago(11)).Ready(ana, ago(10)).
		RequestReview(ana, ago(9)).UnrequestReview(ana, ago(8)).Lock(ana, ago(7)).Unlock(ana, ago(6)).
		Close(ana, ago(5)).Reopen(ana, ago(4)).Merge(ana, ago(3))
	c := s.client()
	s.list(c, sweep.Query{Facts: allFacts})
	same(t, "the history", told(s.whole(c, pull)), []string{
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
	eachInFakeTime(t, map[string]func(*gh.Repo) *gh.Item{
		"auto-merge":  func(r *gh.Repo) *gh.Item { return doomed(r.Pull).AutoMerge(maya, ago(1), "merge") },
		"auto-squash": func(r *gh.Repo) *gh.Item { return doomed(r.Pull).AutoMerge(maya, ago(1), "squash") },
		"auto-rebase": func(r *gh.Repo) *gh.Item { return doomed(r.Pull).AutoMerge(maya, ago(1), "rebase") },
		"a transfer":  func(r *gh.Repo) *gh.Item { return doomed(r.Issue).Transfer(maya, ago(1)) },
		"a link":      func(r *gh.Repo) *gh.Item { return doomed(r.Issue).Connect(maya, ago(1)) },
		"a fix":       func(r *gh.Repo) *gh.Item { return doomed(r.Issue).MentionAsFixed(maya, ago(1)) },
		"a fix that mentions push out of the listing": func(r *gh.Repo) *gh.Item {
			issue := doomed(r.Issue).MentionAsFixed(maya, ago(20))
			for range tailLength {
				issue.Mention(ana, ago(10))
			}
			return issue
		},
	}, func(s *scene, saved func(*gh.Repo) *gh.Item) {
		item := saved(s.app)
		mentioned, linking := doomed(s.app.Issue).Mention(maya, ago(1)), doomed(s.app.Pull).Connect(maya, ago(1))
		s.run().complete()
		s.is(item, gh.Open, 2)
		s.is(mentioned, gh.Closed, 3, rotten)
		s.is(linking, gh.Closed, 3, rotten)
	})
}

func TestAnItemsOwnFieldsAreRead(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		pull := s.app.Pull(maya, ago(40)).Describe("A “quoted” title", "").Label(maya, ago(30), "bug").
			Draft(maya, ago(20)).Lock(maya, ago(10))
		got := s.whole(s.client(), pull)
		same(s, "the names", []string{got.ID, got.Repo, string(got.Kind), got.Title, got.URL, got.Head},
			[]string{pull.ID(), "acme/app", "pr", "A “quoted” title", "https://github.example/acme/app/pull/1",
				pull.Head()})
		same(s, "the author", got.Author, lifecycle.Actor{Login: "maya", Member: true})
		same(s, "the times", []time.Time{got.CreatedAt, got.UpdatedAt}, []time.Time{ago(40), ago(10)})
		same(s, "draft, locked, closed, partial", []bool{got.Draft, got.Locked, got.Closed, got.Partial},
			[]bool{true, true, false, false})
		same(s, "the labels", got.Labels, []string{"bug"})
	})
}

func TestAListingSaysHowFarBackItReaches(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.app.Issue(ana, ago(100)).Comment(ana, ago(50), "Hello.")
		long, pushed := s.app.Issue(ana, ago(100)), s.app.Pull(ana, ago(100)).Comment(ana, ago(5), "Rebasing.")
		for n := range 2 * tailLength {
			long.Comment(robot, ago(float64(40-n)), "Built.")
			pushed.Push(ago(300))
		}
		items, _ := s.list(s.client(), sweep.Query{})
		same(s, "which are partial", []bool{items[1].Partial, items[2].Partial, items[3].Partial},
			[]bool{false, true, true})
		same(s, "the horizons", []time.Time{items[1].Horizon, items[2].Horizon, items[3].Horizon},
			[]time.Time{{}, ago(40 - tailLength), ago(5)})
	})
}

func TestALongTimelineIsReadToItsStart(t *testing.T) {
	s := overHTTP(t)
	issue := s.app.Issue(ana, ago(500)).Comment(ana, ago(499), "/lifecycle frozen")
	for n := range 250 {
		issue.Comment(robot, ago(float64(400-n)), "Built.")
	}
	whole := s.whole(s.client(), issue)
	inOrder := slices.IsSortedFunc(whole.Events, func(a, b lifecycle.Event) int { return a.At.Compare(b.At) })
	if len(whole.Events) != 251 || !inOrder || whole.Partial || !whole.Horizon.IsZero() {
		t.Errorf("%d events, in order %t, partial %t, horizon %s", len(whole.Events), inOrder, whole.Partial,
			whole.Horizon)
	}
	s.run().complete()
	s.is(issue, gh.Open, 0, frozen)
}

func TestEveryReplyOfEveryThreadIsRead(t *testing.T) {
	s := overHTTP(t)
	pull := doomed(s.app.Pull).Reply(0, ana, ago(20), "Still on it.")
	for n := range 130 {
		pull.Reply(0, robot, ago(10), "Lint.").Reply(1+n, robot, ago(10), "Lint.")
	}
	replies := slices.DeleteFunc(s.whole(s.client(), pull).Events,
		func(e lifecycle.Event) bool { return e.Type != lifecycle.Replied })
	same(t, "the replies", len(replies), 261)
	s.run().complete()
	s.is(pull, gh.Open, 2)
}

func TestHistoriesAreReadManyToARequest(t *testing.T) {
	s := overHTTP(t)
	for range 70 {
		s.app.Pull(ana, ago(100))
	}
	s.plan().complete()
	same(t, "the requests", len(s.asking(inHistory)), 2)
}

func TestAnItemWithTheMostCommentsIsSkipped(t *testing.T) {
	s := overHTTP(t)
	issue := s.app.Issue(ana, ago(300))
	for range 2500 {
		issue.Comment(ana, ago(200), "+1")
	}
	same(t, "the cause", s.run().complete().of(issue).Cause, lifecycle.CauseFull)
	same(t, "the writes", s.writes(), nil)
}

func TestAnApprovalIsOutdatedWhereNoDateShowsTheLaterPush(t *testing.T) {
	type pushCase struct {
		then func(*gh.Item)
		want []bool // of the command, and of the review
	}
	eachInFakeTime(t, map[string]pushCase{
		"no push":       {func(*gh.Item) {}, []bool{false, false}},
		"a new commit":  {func(i *gh.Item) { i.Push(ago(1)) }, []bool{false, false}},
		"a force-push":  {func(i *gh.Item) { i.Push(ago(30)).ForcePush(ana, ago(1)) }, []bool{false, false}},
		"an old commit": {func(i *gh.Item) { i.Push(ago(30)) }, []bool{true, true}},
		"another head":  {func(i *gh.Item) { i.PushUnseen() }, []bool{false, true}},
	}, func(s *scene, c pushCase) {
		pull := s.app.Pull(ana, ago(20)).Into("release").Push(ago(19)).Review(maya, ago(12), gh.ChangesRequested, "").
			Comment(maya, ago(11), "/lgtm").Review(maya, ago(10), gh.Approved, "")
		c.then(pull)
		items, _ := s.list(s.client(), sweep.Query{Facts: lifecycle.FactReviews | lifecycle.FactBase})
		var outdated, asks []bool
		for _, e := range items[1].Events {
			if e.Actor.Login == "maya" {
				outdated, asks = append(outdated, e.Outdated), append(asks, e.AsksChanges)
			}
		}
		same(s, "which are outdated", outdated, append([]bool{false}, c.want...))
		same(s, "which ask for changes", asks, []bool{true, false, false})
		same(s, "the base", items[1].Base, "release")
	})
}
