package github_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A tape records a server's replies and plays them back, so that a benchmark's
// time and allocations are the client's alone.
type tape struct {
	server http.RoundTripper // nil once it plays back

	mu      sync.Mutex
	replies map[string][][]byte // by request, in order
	played  map[string]int
	size    int
}

func newTape(server http.RoundTripper) *tape {
	return &tape{server: server, replies: map[string][][]byte{}, played: map[string]int{}}
}

func (t *tape) rewind() {
	t.server = nil
	clear(t.played)
}

func (t *tape) RoundTrip(req *http.Request) (*http.Response, error) {
	asked, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.server != nil {
		if err := t.record(req, asked); err != nil {
			return nil, err
		}
	}
	key := string(asked)
	t.played[key]++
	if t.played[key] > len(t.replies[key]) {
		return nil, fmt.Errorf("not on the tape: %s", asked)
	}
	reply := t.replies[key][t.played[key]-1]
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}

func (t *tape) record(req *http.Request, asked []byte) error {
	req = req.Clone(req.Context())
	req.Body = io.NopCloser(bytes.NewReader(asked))
	resp, err := t.server.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	t.replies[string(asked)], t.size = append(t.replies[string(asked)], reply), t.size+len(reply)
	return err
}

func BenchmarkPlan(b *testing.B) { benchmarkSweep(b, false) }

func BenchmarkRun(b *testing.B) { benchmarkSweep(b, true) }

func benchmarkSweep(b *testing.B, apply bool) {
	for _, items := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint("items=", items), func(b *testing.B) {
			s := NewScene(b)
			due := s.Hub.Generate(gh.Organisation{Login: "sample", Repos: items / 50, Items: items, Seed: 1})
			s.Hub.SetBudget(1_000_000)
			s.Target("sample")
			recording, sweep, now := newTape(s.Hub), s.Sweep(), time.Now()
			s.Options.Transport, sweep.Now = recording, func() time.Time { return now }
			once := func() {
				c := s.Client()
				plan, status := sweep.Plan(b.Context(), c), result.Planned
				if apply {
					plan.Apply(b.Context(), c)
					status = result.Done
				}
				if r := plan.Report; !r.Complete || len(r.Items) != items ||
					r.Totals().Statuses[status] != due.Total() {
					b.Fatalf("%v of %d due, with the errors %v", r.Totals().Statuses, due.Total(), r.Errors)
				}
				recording.rewind()
			}
			once()
			used := s.Hub.Usage()
			s.Hub, s.App = nil, nil // or the collector would go through the server's world too
			b.ReportAllocs()
			for b.Loop() {
				once()
			}
			b.ReportMetric(float64(due.Total()), "due")
			b.ReportMetric(float64(used.Requests), "requests")
			b.ReportMetric(float64(used.Points), "points")
			b.ReportMetric(float64(used.Writes), "writes")
			b.ReportMetric(float64(recording.size)/1e6, "reply-MB")
		})
	}
}

// BenchmarkFirstRun counts what the default limit costs in a repository that never had a stale bot.
// Nine items in ten are due, one in seven is a pull request, and one in three has more events than are listed.
func BenchmarkFirstRun(b *testing.B) {
	for b.Loop() {
		s := NewScene(b)
		s.Policy = "limit: 100"
		for n := range 10_000 {
			open, idle := s.App.Issue, 100+float64(10_000-n)/5
			if n%7 == 0 {
				open = s.App.Pull
			}
			it := open(Ana, Ago(idle+1))
			if n%10 == 0 {
				idle = 30
			}
			for range []int{1, 2, 12}[n%3] {
				it.Comment(Ana, Ago(idle), "Any news?")
			}
		}
		plan, run := s.Plan().Complete().Report.API, s.Run().Complete().Report.API
		b.ReportMetric(float64(plan.Requests), "plan-requests")
		b.ReportMetric(float64(plan.Points), "plan-points")
		b.ReportMetric(float64(run.Requests), "run-requests")
		b.ReportMetric(float64(run.Points), "run-points")
	}
}

// BenchmarkRecent counts what it costs to read the items that were updated lately. Its times include the server's.
func BenchmarkRecent(b *testing.B) {
	for _, items := range []int{1_000, 10_000, 100_000} {
		s := NewScene(b)
		s.Hub.Generate(gh.Organisation{Login: "sample", Repos: items / 50, Items: items, Seed: 1})
		s.Hub.SetBudget(0)
		s.Target("sample")
		for _, back := range []time.Duration{11 * time.Minute, time.Hour, 7 * 24 * time.Hour} {
			b.Run(fmt.Sprint("items=", items, "/back=", back), func(b *testing.B) {
				since := time.Now().Add(-back)
				query := tracker.Query{UpdatedSince: func(time.Time) time.Time { return since }, Quick: true}
				var survey tracker.Survey
				for b.Loop() {
					s.Hub.ResetUsage()
					_, survey = s.List(s.Client(), query)
				}
				b.ReportMetric(float64(survey.Items), "updated")
				b.ReportMetric(float64(s.Hub.Usage().Requests), "requests")
				b.ReportMetric(float64(s.Hub.Usage().Points), "points")
			})
		}
	}
}

// reportCost counts what one sweep costs. Its times include the server's.
func reportCost(s *Scene, b *testing.B, sweep func() Outcome) {
	b.Helper()
	s.Hub.ResetUsage()
	statuses := sweep().Complete().Report.Totals().Statuses
	b.ReportMetric(float64(statuses[result.Planned]+statuses[result.Done]), "steps")
	b.ReportMetric(float64(s.Hub.Usage().Requests), "requests")
	b.ReportMetric(float64(s.Hub.Usage().Points), "points")
}

// BenchmarkPolicies plans 200 repositories, of which every fourth has a file.
func BenchmarkPolicies(b *testing.B) {
	considerate, err := policyfile.Preset("considerate", nil)
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ name, policy, file string }{
		{"none", "", ""},
		{"considerate", string(considerate), ""},
		{"files", "repo-file: own.yaml", "exempt: [{labels: [proposal]}]"},
		{"files with a fact", "repo-file: own.yaml", "exempt: [{assignees: [bo]}]"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := NewScene(b)
			s.Hub.Generate(gh.Organisation{Login: "sample", Repos: 200, Items: 10_000, Seed: 1})
			s.Hub.SetBudget(0)
			for n := 4; n <= 200; n += 4 {
				s.Hub.Repo(fmt.Sprint("sample/sample-", n)).File("own.yaml", c.file)
			}
			s.Target("sample")
			s.Policy += "\n" + c.policy
			for b.Loop() {
				reportCost(s, b, s.Plan)
			}
		})
	}
}

// BenchmarkLocks sweeps one repository that has only closed issues, under a limit of 50.
func BenchmarkLocks(b *testing.B) {
	for _, c := range []struct{ due, locked, spared int }{
		{0, 10_000, 0}, {10, 10_000, 0}, {1_000, 0, 0}, {10_000, 0, 0}, {0, 0, 1_000},
	} {
		for _, command := range []string{"plan", "run"} {
			b.Run(fmt.Sprintf("due=%d/locked=%d/spared=%d/%s", c.due, c.locked, c.spared, command), func(b *testing.B) {
				for b.Loop() {
					s := NewScene(b)
					s.Policy = "{lock: 365d, limit: 50}"
					for n := range c.due + c.locked + c.spared {
						switch issue := s.App.Issue(Ana, Ago(500+float64(n)/10)).Close(Maya, Ago(400)); {
						case n < c.locked:
							issue.Lock(Reaper, Ago(30))
						case n < c.locked+c.spared:
							issue.Comment(Ana, Ago(30), "Me too.")
						}
					}
					reportCost(s, b, map[string]func() Outcome{"plan": s.Plan, "run": s.Run}[command])
				}
			})
		}
	}
}
