package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

const ownFile = ".github/reaper.yaml"

var takenAt = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

// withFiles has one open issue in each repository.
func withFiles(files map[string]string, repos ...string) *memory.Tracker {
	m := &memory.Tracker{Now: func() time.Time { return takenAt }, Files: files}
	for _, repo := range repos {
		it := &item.Item{ID: repo, Repo: repo, Number: 1, Kind: item.Issue, CreatedAt: takenAt}
		m.Items = append(m.Items, it)
	}
	return m
}

// refusing cannot read the file of sample/secret.
type refusing struct{ *memory.Tracker }

func (r refusing) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	forRepo := q.ForRepo
	q.ForRepo = func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
		if repo == "sample/secret" {
			file = tracker.RepoFile{Err: errors.New("refused")}
		}
		return forRepo(repo, file)
	}
	return r.Tracker.List(ctx, q, sink)
}

func takeText(t *testing.T, source tracker.Source) (string, []result.Problem) {
	var text strings.Builder
	taking := sweep.Sweep{
		Policy: &policy.Policy{RepoFile: ownFile}, Now: func() time.Time { return takenAt }, Progress: sweep.Silent{},
	}
	problems, err := Write(t.Context(), &text, source, taking, false)
	if err != nil {
		t.Fatal(err)
	}
	return text.String(), problems
}

func opened(t *testing.T, text string) *File {
	file, err := Open("app.json", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// calls returns what a listing says, with the lines after "begin" in order of their text.
func calls(t *testing.T, source tracker.Source, path string, needs map[string]tracker.RepoNeeds) (lines []string) {
	var mu sync.Mutex
	note := func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, fmt.Sprintf(format, args...))
	}
	begun := 0
	q := tracker.Query{RepoFile: path, ForRepo: func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
		note("%s %t %q %v", repo, file.Exists, file.Text, file.Err)
		return needs[repo]
	}}
	if err := source.List(t.Context(), q, tracker.Sink{
		Begin: func(s tracker.Survey) {
			note("begin %q", s.Warnings)
			begun = len(lines)
		},
		Item:    func(it item.Item) { note("%s#%d", it.Repo, it.Number) },
		Problem: func(target string, err error) { note("%s: %v", target, err) },
	}); err != nil {
		note("%v", err)
	}
	slices.Sort(lines[begun:])
	return lines
}

func wantCalls(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASnapshotKeepsTheFiles(t *testing.T) {
	files := map[string]string{"sample/app": "stale: 1d", "sample/empty": ""}
	source := refusing{withFiles(files, "sample/app", "sample/empty", "sample/none", "sample/secret")}
	text, problems := takeText(t, source)
	wantCalls(t, []string{fmt.Sprint(problems)}, "[{sample/secret .github/reaper.yaml: refused <nil>}]")
	needs := map[string]tracker.RepoNeeds{"sample/secret": {Skip: true}, "sample/app": {Locks: []policy.LockSearch{{}}}}
	wantCalls(t, calls(t, opened(t, text), ownFile, needs),
		`sample/app true "stale: 1d" <nil>`, `sample/empty true "" <nil>`, `sample/none false "" <nil>`,
		`sample/secret false "" refused`,
		`begin ["this snapshot lacks the items that are due a lock; take it with --closed"]`,
		"sample/app#1", "sample/empty#1", "sample/none#1")
	wantCalls(t, calls(t, opened(t, text), "", nil)[:1], `sample/app false "" <nil>`)
	wantCalls(t, calls(t, opened(t, text), "other.yaml", nil), `app.json: the policy's repo-file is "other.yaml", `+
		"and this snapshot does not hold those files; take it again with this policy")
}

func TestFilesTogetherMayBeLargerThanAnEntry(t *testing.T) {
	files, repos := map[string]string{}, strings.Fields("a/1 a/2 a/3 a/4")
	for _, repo := range repos {
		files[repo] = strings.Repeat("<", 1<<20) // each takes six bytes in JSON
	}
	text, _ := takeText(t, withFiles(files, repos...))
	if got := opened(t, text).repos; len(text) < largestEntry || len(got) != 4 || *got[3].Text != files["a/4"] {
		t.Errorf("%d bytes hold %d repositories", len(text), len(got))
	}
}

func TestAReleasedSnapshotNamesItsRepositoriesBeforeItsItems(t *testing.T) {
	released := contents(t, "testdata/snapshot-v1.json")
	wantCalls(t, calls(t, opened(t, released), "", nil), `sample/app false "" <nil>`, "begin []", "sample/app#2")
	needs := map[string]tracker.RepoNeeds{"sample/app": {Facts: policy.FactBase}}
	wantCalls(t, calls(t, opened(t, released), "", needs)[2:],
		"sample/app: its policy uses base, and this snapshot does not hold that; take it again")
}

func TestMemoryFindsWhatASearchForLocksWould(t *testing.T) {
	m := withFiles(nil)
	for n, it := range []item.Item{
		{Labels: []string{"bug"}}, {Labels: []string{"bug"}, Locked: true}, {}, {Labels: []string{"bug", "keep"}},
		{Labels: []string{"bug"}, Events: []item.Event{{Type: item.WasClosed, At: takenAt}}},
	} {
		it.Repo, it.Number, it.Kind, it.Closed = "sample/app", n+1, item.Issue, true
		m.Items = append(m.Items, &it)
	}
	needs := map[string]tracker.RepoNeeds{"sample/app": {Locks: []policy.LockSearch{
		{Kind: item.Issue, ClosedFor: time.Hour, Labels: []string{"Bug"}, Without: []string{"keep"}},
		{Kind: item.PullRequest},
	}}}
	wantCalls(t, calls(t, m, "", needs)[2:], "sample/app#1")
}
