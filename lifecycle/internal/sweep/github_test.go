package sweep_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A farHub is a GitHub whose clock is ahead of this machine's. The stand-in
// goes by this machine's, so every time is moved on its way in and out.
type farHub struct {
	*gh.Server
	ahead time.Duration
}

// timeOfDay leaves out the date, since a search for a letter is many times faster than one for a digit.
var timeOfDay = regexp.MustCompile(`T\d\d:\d\d:\d\dZ`)

func moveTimes(body io.Reader, by time.Duration) io.ReadCloser {
	text, _ := io.ReadAll(body) // it is in memory
	for _, found := range timeOfDay.FindAllIndex(text, -1) {
		whole := text[found[0]-len(time.DateOnly) : found[1]]
		at, _ := time.Parse(time.RFC3339, string(whole))
		copy(whole, at.Add(by).Format(time.RFC3339))
	}
	return io.NopCloser(bytes.NewReader(text))
}

func (h farHub) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Body = moveTimes(req.Body, -h.ahead)
	reply, err := h.Server.RoundTrip(req)
	if err == nil {
		reply.Body = moveTimes(reply.Body, h.ahead)
		reply.Header.Set("Date", time.Now().Add(h.ahead).UTC().Format(http.TimeFormat))
	}
	return reply, err
}

// refusals are the ways in which GitHub fails to show a write.
var refusals = []string{"an error", "a bare null", "throttled", "a rate limit", "no answer", "no answer, but made"}

// refuse meets the coming write requests with these refusals. "" lets one through.
func (h farHub) refuse(repo *gh.Repo, shapes []string, reached tally) {
	var mu sync.Mutex
	h.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		mu.Lock()
		defer mu.Unlock()
		if !r.Writes() || len(shapes) == 0 {
			return serve()
		}
		shape := shapes[0]
		shapes = shapes[1:]
		reached[shape]++
		messages := map[string]string{"an error": "Not today.", "throttled": "was submitted too quickly"}
		switch shape {
		case "an error", "a bare null", "throttled":
			repo.Refuse(r.Mutations[0], messages[shape], 1)
		case "a rate limit":
			return gh.SecondaryLimit(time.Minute)
		case "no answer":
			return gh.BadGateway()
		case "no answer, but made":
			serve()
			return gh.Reply{}
		}
		return serve()
	})
}

func (h farHub) run(t *rapid.T, p *policy.Policy) *result.Report {
	client, err := github.New(github.Options{
		URL: "https://api.github.example/graphql", Transport: h, Token: gh.Token, MaxWait: time.Hour,
	})
	if err != nil {
		t.Fatal(err)
	}
	scope := target.Scope{Targets: []target.Target{{Owner: "acme", Name: "app"}}}
	plan := sweep.Sweep{Policy: p, Scope: scope, Now: client.Now}.Plan(context.Background(), client)
	plan.Apply(context.Background(), client)
	return plan.Report
}

// An outcome counts what each kind of write has left on a pull request.
type outcome map[step.Op]int

func outcomeOf(repo *gh.Repo, pull *gh.Item) outcome {
	locked, _ := pull.Locked()
	return outcome{
		step.OpAddLabels: len(pull.Labels()), step.OpComment: len(pull.Notices()),
		step.OpClose: either(pull.State() == gh.Closed, 1, 0), step.OpLock: either(locked, 1, 0),
		step.OpDeleteBranch: either(repo.HasBranch("topic-1"), 0, 1),
	}
}

func TestP1AndP8HoldThroughTheClientWithAWrongClockAndRefusedWrites(t *testing.T) {
	t.Parallel()
	reached := tally{}
	p := parsePolicy(t, "{stale: 10d, rotten: skip, close: {after: 5d, delete-branch: true}, lock: 7d}")
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			hub := farHub{gh.New(t), pick(t, "ahead", 0, 40*day, -40*day, 3*day, -3*time.Hour)}
			repo := hub.Repo("acme/app").AddLabels("lifecycle/stale")
			pull, lastSign := repo.Pull(gh.User("ana"), time.Now()), time.Now()
			for range 3 {
				short := either(pull.Notices() == nil, 10*day, 5*day) - time.Hour
				time.Sleep(pick(t, "gap", 10*day, 10*day, short+time.Hour, short))
				if pull.State() == gh.Open && oneIn(t, 8, "a comment") {
					pull.Comment(gh.User("bo"), time.Now(), "Any news?")
					lastSign = time.Now()
				}
				shapes := some(t, "refusal", slices.Concat(refusals, []string{"", "", ""}), 0, 1, 2, 3)
				hub.refuse(repo, shapes, reached)
				before, due := outcomeOf(repo, pull), pull.Notices() == nil && time.Since(lastSign) >= 10*day
				r := hub.run(t, p)
				after := outcomeOf(repo, pull)
				if due && shapes == nil && after[step.OpComment] == 0 {
					t.Fatalf("it is not marked, though it is due by GitHub's clock: %+v", r.Errors)
				}
				checkReport(t, r, before, after, reached)
				hub.checkNotices(t, pull, after, lastSign)
			}
		})
	})
	reached.require(t, append([]string{"close", "delete-branch", "lock"}, refusals...)...)
}

// checkReport fails unless the report lists exactly the writes that were made.
func checkReport(t *rapid.T, r *result.Report, before, after outcome, reached tally) {
	var claimed []result.Write
	for _, item := range r.Items {
		claimed = append(claimed, either(item.Status == result.Deferred, nil, item.Writes)...)
	}
	for op := range after {
		listed := slices.ContainsFunc(claimed, func(w result.Write) bool { return w.Op == op })
		reached[string(op)] += either(listed, 1, 0)
		if listed != (after[op] > before[op]) || after[op] > before[op]+1 {
			t.Fatalf("%s: the report lists %v, and GitHub went from %v to %v", op, claimed, before, after)
		}
	}
}

// checkNotices fails if a write came without the one before it, or before its time on GitHub's clock.
func (h farHub) checkNotices(t *rapid.T, pull *gh.Item, now outcome, lastSign time.Time) {
	var last gh.Comment
	for _, notice := range pull.Notices() {
		st, _ := announced(notice.Body)
		lastStep, _ := announced(last.Body)
		_, date := promised(notice.Body)
		silence := notice.At.Sub(lastSign)
		wrongMark := silence >= 0 && silence < 10*day ||
			date != notice.At.Add(h.ahead+5*day).Format(time.DateOnly)
		wrongClose := lastStep != "stale" || notice.At.Sub(last.At) < 5*day
		if st == "stale" && wrongMark || st == "close" && wrongClose {
			t.Fatalf("after a sign of life at %v, and %+v, came %+v", lastSign, last, notice)
		}
		last = notice
	}
	st, _ := announced(last.Body)
	closed := now[step.OpClose] == 1
	if closed && (st != "close" || lastSign.After(last.At)) || !closed && now[step.OpDeleteBranch] == 1 ||
		now[step.OpLock] == 1 && (!closed || time.Since(last.At) < 7*day) {
		t.Fatalf("it has come to %v after %+v", now, last)
	}
}

func TestP8ANoticeFollowsItsProvenLabels(t *testing.T) {
	t.Parallel()
	reached := tally{}
	p := parsePolicy(t, "{stale: 10d, rotten: 5d, close: never}")
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			hub := farHub{Server: gh.New(t)}
			repo := hub.Repo("acme/app").AddLabels("lifecycle/stale", "lifecycle/rotten")
			issues := []*gh.Item{repo.Issue(gh.User("ana"), time.Now()), repo.Issue(gh.User("bo"), time.Now())}
			for range 2 {
				time.Sleep(10 * day)
				unhindered := make([]string, pick(t, "requests before the first refusal", 0, 1, 2, 3, 4))
				hub.refuse(repo, append(unhindered, some(t, "refusal", refusals, 0, 1, 2)...), reached)
				noticed := []int{len(issues[0].Notices()), len(issues[1].Notices())}
				hub.run(t, p)
				for i, issue := range issues {
					for _, notice := range issue.Notices()[noticed[i]:] {
						st, _ := announced(notice.Body)
						reached[st]++
						if !slices.Equal(issue.Labels(), []string{"lifecycle/" + st}) {
							t.Fatalf("a %s notice came with the labels %v", st, issue.Labels())
						}
					}
				}
			}
		})
	})
	reached.require(t, append([]string{"stale", "rotten"}, refusals...)...)
}
