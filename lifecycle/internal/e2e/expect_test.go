//go:build e2e && linux

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// A backlog is a test server on which acme/app has one item that is due, and one that is not.
type backlog struct {
	*githubtest.Server
	url          string
	idle, recent *githubtest.Item
}

func newBacklog(t *testing.T) *backlog {
	b := &backlog{Server: githubtest.New(t)}
	b.idle, b.recent = b.addIssue("acme/app", 100), b.addIssue("acme/app", 10)
	b.url = b.Start()
	return b
}

func (b *backlog) addIssue(repo string, idleDays float64) *githubtest.Item {
	return b.Repo(repo).Issue(githubtest.User("ana"), githubtest.DaysAgo(idleDays))
}

// wantOnlyRead checks that the reaper came, and sent no mutation.
func (b *backlog) wantOnlyRead(t *testing.T) {
	t.Helper()
	if requests := b.Requests(); len(requests) == 0 || slices.ContainsFunc(requests, (*githubtest.Request).Writes) {
		t.Errorf("usage is %+v, want reads and no write", b.Usage())
	}
}

func wantStale(t *testing.T, items ...*githubtest.Item) {
	t.Helper()
	for _, item := range items {
		if !slices.Equal(item.Labels(), []string{"lifecycle/stale"}) || len(item.Notices()) != 1 {
			t.Errorf("%s has labels %q and %d notices, want lifecycle/stale and one",
				item, item.Labels(), len(item.Notices()))
		}
	}
}

func wantUntouched(t *testing.T, items ...*githubtest.Item) {
	t.Helper()
	for _, item := range items {
		if slices.Contains(item.Labels(), "lifecycle/stale") || len(item.Notices()) != 0 {
			t.Errorf("%s has labels %q and %d notices, want it untouched", item, item.Labels(), len(item.Notices()))
		}
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func replaceOnce(t *testing.T, text, before, after string) string {
	t.Helper()
	if n := strings.Count(text, before); n != 1 {
		t.Fatalf("%q occurs %d times, want once, in:\n%s", before, n, text)
	}
	return strings.Replace(text, before, after, 1)
}

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
