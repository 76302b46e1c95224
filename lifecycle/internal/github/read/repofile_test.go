package read_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const ownFile = `.github/a "quoted" name.yaml`

// A layered is the outcome of a listing in which each repository has its own needs.
type layered struct {
	files              map[string]string // the text, "absent" or the error
	items              []string
	problems, warnings []string
}

// listLayered skips a repository whose file cannot be read.
func listLayered(s *Scene, q tracker.Query, needs func(repo string) tracker.RepoNeeds) layered {
	s.Helper()
	var mu sync.Mutex
	got, begun := layered{files: map[string]string{}}, false
	add := func(to *[]string, text string) {
		mu.Lock()
		defer mu.Unlock()
		*to = append(*to, text)
	}
	q.Scope = s.Scope
	q.ForRepo = func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
		if _, again := got.files[repo]; again || begun {
			s.Errorf("%s is asked about twice, or too late", repo)
		}
		got.files[repo] = "absent"
		switch {
		case file.Err != nil:
			got.files[repo] = file.Err.Error()
			return tracker.RepoNeeds{Skip: true}
		case file.Exists:
			got.files[repo] = file.Text
		}
		return needs(repo)
	}
	s.Must(s.Client().List(s.Context(), q, tracker.Sink{
		Begin:   func(tracker.Survey) { begun = true },
		Item:    func(it item.Item) { add(&got.items, result.RefTo(&it).Name()) },
		Problem: func(target string, err error) { add(&got.problems, target+": "+err.Error()) },
		Warn:    func(warning string) { add(&got.warnings, warning) },
	}))
	slices.Sort(got.items)
	return got
}

func noNeeds(string) tracker.RepoNeeds { return tracker.RepoNeeds{} }

func TestEveryKindOfListingReadsTheFiles(t *testing.T) {
	type listing struct {
		targets []string
		query   tracker.Query
		more    int // requests, for the files
	}
	recent := tracker.Query{UpdatedSince: DaysBack(20)}
	EachInFakeTime(t, map[string]listing{
		"an owner":     {targets: []string{"acme"}},
		"patterns":     {targets: []string{"acme/a*", "acme/*b", "acme/out"}},
		"repositories": {targets: []string{"acme/app", "acme/web", "acme/out", "ACME/app"}},
		"items":        {targets: []string{"acme/app#1", "acme/web#1", "acme/out#1", "acme/app"}},
		"updated":      {targets: []string{"acme"}, query: recent},
		"searched":     {[]string{"acme"}, tracker.Query{UpdatedSince: DaysBack(20), Quick: true}, 1},
	}, func(s *Scene, c listing) {
		Active(s.App.File(ownFile, "stale: 1d"), 1)
		Active(s.Hub.Repo("acme/web"), 1)
		Active(s.Hub.Repo("acme/out").File(ownFile, ""), 1)
		s.Target(c.targets...)
		skipOut := func(repo string) tracker.RepoNeeds { return tracker.RepoNeeds{Skip: repo == "acme/out"} }
		listLayered(s, c.query, skipOut)
		without := s.Hub.Usage().Requests
		Same(s, "the requests for files that nobody wants", len(s.Asking("object")), 0)

		s.Hub.ResetUsage()
		c.query.RepoFile = ownFile
		got := listLayered(s, c.query, skipOut)
		Same(s, "the files", got.files,
			map[string]string{"acme/app": "stale: 1d", "acme/web": "absent", "acme/out": ""})
		Same(s, "the items", slices.Compact(got.items), []string{"acme/app#1", "acme/web#1"})
		Same(s, "the problems", got.problems, nil)
		Same(s, "the requests", s.Hub.Usage().Requests, without+c.more)
	})
}

func TestAFileThatCannotBeReadIsNotAbsent(t *testing.T) {
	type unreadable struct {
		arrange func(*Scene)
		says    string
	}
	holding := func(text string) func(*Scene) { return func(s *Scene) { s.App.File(ownFile, text) } }
	rewritten := func(from, to string) func(*Scene) {
		return func(s *Scene) {
			s.App.File(ownFile, "x")
			s.Spoil(func(r gh.Reply) gh.Reply {
				r.Body = bytes.ReplaceAll(r.Body, []byte(from), []byte(to))
				return r
			})
		}
	}
	EachInFakeTime(t, map[string]unreadable{
		"forbidden":   {func(s *Scene) { s.App.Withhold("contents") }, `give it "contents: read"`},
		"binary":      {holding("s\x00t\x00"), "save it as UTF-8"},
		"truncated":   {holding(strings.Repeat("#", 600<<10)), "only its start"},
		"too large":   {holding(strings.Repeat("#", 1<<20+1)), "over 1 MiB"},
		"a directory": {func(s *Scene) { s.App.File(ownFile+"/inner", "") }, "not a file"},
		"a null text": {rewritten(`"text":"x"`, `"text":null`), "no text"},
		"no field":    {rewritten(`"file":{`, `"other":{`), transport.ErrHole.Error()},
	}, func(s *Scene, c unreadable) {
		Active(s.App, 1)
		Active(s.Hub.Repo("acme/web"), 1)
		c.arrange(s)
		for _, targets := range [][]string{{"acme"}, {"acme/app", "acme/web"}, {"acme/app#1", "acme/web#1"}} {
			s.Target(targets...)
			got := listLayered(s, tracker.Query{RepoFile: ownFile}, noNeeds)
			if !strings.Contains(got.files["acme/app"], c.says) {
				s.Errorf("%s: the file is %.80q", targets, got.files["acme/app"])
			}
			Same(s, "the items and problems", append(got.items, got.problems...), []string{"acme/web#1"})
		}
	})
}

func TestAnErrorWithNoPathMayBeAboutAFile(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Active(s.App.Withhold("contents"), 1)
		s.Spoil(gh.Reply.Pathless)
		s.Target("acme/app", "acme/gone") // whose null would explain the error too
		Same(s, "the items", listLayered(s, tracker.Query{RepoFile: ownFile}, noNeeds).items, nil)
	})
}

func TestFilesThatAreTooHeavyFailNoOtherRepository(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		for n := range 30 {
			Active(s.Hub.Repo(fmt.Sprint("acme/r", n)).File(ownFile, "# large"), 1)
		}
		Active(s.App.File(ownFile, "# never served"), 1)
		s.Spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte("# large")) > 4 || bytes.Contains(r.Body, []byte("# never")) {
				return gh.BadGateway()
			}
			return r
		})
		s.Target("acme")
		got := listLayered(s, tracker.Query{RepoFile: ownFile}, noNeeds)
		if len(got.items) != 30 || got.problems != nil || !strings.Contains(got.files["acme/app"], "502") {
			s.Errorf("%d items, the problems %q and the file %q", len(got.items), got.problems, got.files["acme/app"])
		}
	})
}

func TestAFactOfOneRepositoryIsAskedOfNoOther(t *testing.T) {
	s := olderServer(t)
	for _, name := range []string{"acme/app", "acme/typed", "acme/web"} {
		s.IssueIn(name).Assign(Maya, Ago(1), "bo")
	}
	facts := map[string]policy.Facts{"acme/app": policy.FactAssignees, "acme/typed": policy.FactType}
	needs := func(repo string) tracker.RepoNeeds { return tracker.RepoNeeds{Facts: facts[repo]} }
	for _, targets := range [][]string{{"acme"}, {"acme/app#1", "acme/typed#1", "acme/web#1"}} {
		s.Target(targets...)
		var assigned []string
		s.Spoil(func(r gh.Reply) gh.Reply {
			for _, name := range []string{"acme/app", "acme/web"} {
				if bytes.Contains(r.Body, []byte(name+"/issues")) && bytes.Contains(r.Body, []byte(`"assignees"`)) {
					assigned = append(assigned, name)
				}
			}
			return r
		})
		got := listLayered(s, tracker.Query{}, needs)
		Same(t, "whose assignees were read", assigned, []string{"acme/app"})
		Same(t, "the items", got.items, []string{"acme/app#1", "acme/web#1"})
		Same(t, "the problems", got.problems,
			[]string{"acme/typed: its policy uses types, and this server is too old for that"})
	}
}
