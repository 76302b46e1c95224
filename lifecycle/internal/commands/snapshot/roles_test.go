package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

const askedOnly = "exempt: [{waiting-on: maintainers}]"

// marksIn returns the numbers of the items that a plan marks, and how many warnings it has.
func marksIn(t *testing.T, snapshot, policy string) string {
	t.Helper()
	r, err := plan(t, snapshot, policy)
	if err != nil || !r.Complete {
		t.Fatalf("got %+v, %v", r, err)
	}
	var marked []int
	for _, it := range r.Items {
		if it.Action == item.MarkStale {
			marked = append(marked, it.Number)
		}
	}
	return fmt.Sprintf("%v, %d warnings", marked, len(r.Warnings))
}

func TestAStoredSnapshotHoldsAsksAndRoles(t *testing.T) {
	whole := contents(t, "testdata/snapshot-v1-roles.json")
	lacking := strings.NewReplacer(`"role":"read",`, "", `"role":"triage",`, "").Replace(whole)
	for _, c := range []struct{ snapshot, policy, want string }{
		{whole, askedOnly, "[1 2 4], 0 warnings"},
		{lacking, askedOnly, "[1 4], 1 warnings"},
		{lacking, "", "[1 2 3 4], 0 warnings"},
	} {
		if got := marksIn(t, c.snapshot, c.policy); got != c.want {
			t.Errorf("under %q: got %s, want %s", c.policy, got, c.want)
		}
	}
}

func TestASnapshotKeepsRolesAndWhetherACommentAsks(t *testing.T) {
	now := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	held := &memory.Tracker{Now: func() time.Time { return now }, Triagers: []string{"hal"}}
	for n, words := range []string{"@ana, is it the zebra?", "@zebra, is it so?"} {
		it := &item.Item{
			ID: words, Repo: "sample/app", Number: n + 1, Kind: item.Issue,
			Author: item.Actor{Login: "ana"}, CreatedAt: now.AddDate(-1, 0, 0),
		}
		it.Apply(item.Event{
			Type: item.Commented, At: it.CreatedAt, Actor: item.Actor{Login: "hal"}, Text: item.ParseText(words),
		})
		held.Items = append(held.Items, it)
	}
	var taken bytes.Buffer
	taking := sweep.Sweep{Policy: &policy.Policy{}, Now: held.Now, Progress: sweep.Silent{}}
	if _, err := Write(t.Context(), &taken, held, taking, false); err != nil {
		t.Fatal(err)
	}
	got := marksIn(t, taken.String(), askedOnly)
	if got != "[1], 0 warnings" || strings.Contains(taken.String(), "zebra") {
		t.Errorf("got %s from %s", got, &taken)
	}
}

func TestASnapshotWithoutAsksIsRefusedUnderWaitingOn(t *testing.T) {
	_, err := plan(t, contents(t, "testdata/snapshot-v1.json"), askedOnly)
	if !errors.Is(err, tracker.ErrSetup) || !strings.Contains(err.Error(), "take it again") {
		t.Errorf("got %v", err)
	}
}
