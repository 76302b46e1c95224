package github

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const ownFile = `.github/a "quoted" name.yaml`

// A layered is the outcome of a listing in which each repository has its own needs.
type layered struct {
	files              map[string]string // the text, "absent" or the error
	items              []string
	problems, warnings []string
}

// listLayered skips a repository whose file cannot be read.
func (s *scene) listLayered(q sweep.Query, needs func(repo string) sweep.RepoNeeds) layered {
	s.Helper()
	var mu sync.Mutex
	got, begun := layered{files: map[string]string{}}, false
	add := func(to *[]string, text string) {
		mu.Lock()
		defer mu.Unlock()
		*to = append(*to, text)
	}
	q.Scope = s.scope
	q.ForRepo = func(repo string, file sweep.RepoFile) sweep.RepoNeeds {
		if _, again := got.files[repo]; again || begun {
			s.Errorf("%s is asked about twice, or too late", repo)
		}
		got.files[repo] = "absent"
		switch {
		case file.Err != nil:
			got.files[repo] = file.Err.Error()
			return sweep.RepoNeeds{Skip: true}
		case file.Exists:
			got.files[repo] = file.Text
		}
		return needs(repo)
	}
	s.must(s.client().List(s.Context(), q, sweep.Sink{
		Begin:   func(sweep.Survey) { begun = true },
		Item:    func(item lifecycle.Item) { add(&got.items, result.RefTo(&item).Name()) },
		Problem: func(target string, err error) { add(&got.problems, target+": "+err.Error()) },
		Warn:    func(warning string) { add(&got.warnings, warning) },
	}))
	slices.Sort(got.items)
	return got
}

func noNeeds(string) sweep.RepoNeeds { return sweep.RepoNeeds{} }

func TestEveryKindOfListingReadsTheFiles(t *testing.T) {
	type listing struct {
		targets []string
		query   sweep.Query
		more    int // requests, for the files
	}
	recent := sweep.Query{UpdatedSince: daysBack(20)}
	eachInFakeTime(t, map[string]listing{
		"an owner":     {targets: []string{"acme"}},
		"patterns":     {targets: []string{"acme/a*", "acme/*b", "acme/out"}},
		"repositories": {targets: []string{"acme/app", "acme/web", "acme/out", "ACME/app"}},
		"items":        {targets: []string{"acme/app#1", "acme/web#1", "acme/out#1", "acme/app"}},
		"updated":      {targets: []string{"acme"}, query: recent},
		"searched":     {[]string{"acme"}, sweep.Query{UpdatedSince: daysBack(20), Quick: true}, 1},
	}, func(s *scene, c listing) {
		active(s.app.File(ownFile, "stale: 1d"), 1)
		active(s.hub.Repo("acme/web"), 1)
		active(s.hub.Repo("acme/out").File(ownFile, ""), 1)
		s.target(c.targets...)
		skipOut := func(repo string) sweep.RepoNeeds { return sweep.RepoNeeds{Skip: repo == "acme/out"} }
		s.listLayered(c.query, skipOut)
		without := s.hub.Usage().Requests
		same(s, "the requests for files that nobody wants", len(s.asking("object")), 0)

		s.hub.ResetUsage()
		c.query.RepoFile = ownFile
		got := s.listLayered(c.query, skipOut)
		same(s, "the files", got.files,
			map[string]string{"acme/app": "stale: 1d", "acme/web": "absent", "acme/out": ""})
		same(s, "the items", slices.Compact(got.items), []string{"acme/app#1", "acme/web#1"})
		same(s, "the problems", got.problems, nil)
		same(s, "the requests", s.hub.Usage().Requests, without+c.more)
	})
}

func TestAFileThatCannotBeReadIsNotAbsent(t *testing.T) {
	type unreadable struct {
		arrange func(*scene)
		says    string
	}
	holding := func(text string) func(*scene) { return func(s *scene) { s.app.File(ownFile, text) } }
	rewritten := func(from, to string) func(*scene) {
		return func(s *scene) {
			s.app.File(ownFile, "x")
			s.spoil(func(r gh.Reply) gh.Reply {
				r.Body = bytes.ReplaceAll(r.Body, []byte(from), []byte(to))
				return r
			})
		}
	}
	eachInFakeTime(t, map[string]unreadable{
		"forbidden":   {func(s *scene) { s.app.Withhold("contents") }, `give it "contents: read"`},
		"binary":      {holding("s\x00t\x00"), "save it as UTF-8"},
		"truncated":   {holding(strings.Repeat("#", 600<<10)), "only its start"},
		"too large":   {holding(strings.Repeat("#", 1<<20+1)), "over 1 MiB"},
		"a directory": {func(s *scene) { s.app.File(ownFile+"/inner", "") }, "not a file"},
		"a null text": {rewritten(`"text":"x"`, `"text":null`), "no text"},
		"no field":    {rewritten(`"file":{`, `"other":{`), errHole.Error()},
	}, func(s *scene, c unreadable) {
		active(s.app, 1)
		active(s.hub.Repo("acme/web"), 1)
		c.arrange(s)
		for _, targets := range [][]string{{"acme"}, {"acme/app", "acme/web"}, {"acme/app#1", "acme/web#1"}} {
			s.target(targets...)
			got := s.listLayered(sweep.Query{RepoFile: ownFile}, noNeeds)
			if !strings.Contains(got.files["acme/app"], c.says) {
				s.Errorf("%s: the file is %.80q", targets, got.files["acme/app"])
			}
			same(s, "the items and problems", append(got.items, got.problems...), []string{"acme/web#1"})
		}
	})
}

func TestAnErrorWithNoPathMayBeAboutAFile(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		active(s.app.Withhold("contents"), 1)
		s.spoil(gh.Reply.Pathless)
		s.target("acme/app", "acme/gone") // whose null would explain the error too
		same(s, "the items", s.listLayered(sweep.Query{RepoFile: ownFile}, noNeeds).items, nil)
	})
}

func TestFilesThatAreTooHeavyFailNoOtherRepository(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		for n := range 30 {
			active(s.hub.Repo(fmt.Sprint("acme/r", n)).File(ownFile, "# large"), 1)
		}
		active(s.app.File(ownFile, "# never served"), 1)
		s.spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte("# large")) > 4 || bytes.Contains(r.Body, []byte("# never")) {
				return gh.BadGateway()
			}
			return r
		})
		s.target("acme")
		got := s.listLayered(sweep.Query{RepoFile: ownFile}, noNeeds)
		if len(got.items) != 30 || got.problems != nil || !strings.Contains(got.files["acme/app"], "502") {
			s.Errorf("%d items, the problems %q and the file %q", len(got.items), got.problems, got.files["acme/app"])
		}
	})
}

func TestAFactOfOneRepositoryIsAskedOfNoOther(t *testing.T) {
	s := olderServer(t)
	for _, name := range []string{"acme/app", "acme/typed", "acme/web"} {
		s.issueIn(name).Assign(maya, ago(1), "bo")
	}
	facts := map[string]lifecycle.Facts{"acme/app": lifecycle.FactAssignees, "acme/typed": lifecycle.FactType}
	needs := func(repo string) sweep.RepoNeeds { return sweep.RepoNeeds{Facts: facts[repo]} }
	for _, targets := range [][]string{{"acme"}, {"acme/app#1", "acme/typed#1", "acme/web#1"}} {
		s.target(targets...)
		var assigned []string
		s.spoil(func(r gh.Reply) gh.Reply {
			for _, name := range []string{"acme/app", "acme/web"} {
				if bytes.Contains(r.Body, []byte(name+"/issues")) && bytes.Contains(r.Body, []byte(`"assignees"`)) {
					assigned = append(assigned, name)
				}
			}
			return r
		})
		got := s.listLayered(sweep.Query{}, needs)
		same(t, "whose assignees were read", assigned, []string{"acme/app"})
		same(t, "the items", got.items, []string{"acme/app#1", "acme/web#1"})
		same(t, "the problems", got.problems,
			[]string{"acme/typed: its policy uses types, and this server is too old for that"})
	}
}
