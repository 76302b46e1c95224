package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

type fataler interface{ Fatal(...any) }

func contents(t fataler, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parsePolicy(t fataler, text string) *policy.Policy {
	p, err := policyfile.Parse("test", strings.NewReader(text), []byte(contents(t, "../../../../policy.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func plan(t *testing.T, snapshot, policy string, targets ...target.Target) (*result.Report, error) {
	file, err := Open("app.json", strings.NewReader(snapshot))
	if err != nil {
		return nil, err
	}
	now := func() time.Time { return file.At }
	s := sweep.Sweep{Policy: parsePolicy(t, policy), Scope: target.Scope{Targets: targets}, Now: now}
	p := s.Plan(t.Context(), file)
	return p.Report, p.Stopped
}

// olderServer lacks issue types.
type olderServer struct{ *memory.Tracker }

func (s olderServer) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	begin := sink.Begin
	sink.Begin = func(survey tracker.Survey) {
		survey.Lacking = policy.FactType
		begin(survey)
	}
	return s.Tracker.List(ctx, q, sink)
}

func TestAReleasedSnapshotOpensWhole(t *testing.T) {
	released := contents(t, "testdata/snapshot-v1.json")
	file, err := Open("v1", strings.NewReader(released))
	if err != nil {
		t.Fatal(err)
	}
	held := &memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: time.Now}
	sink := tracker.Sink{
		Begin: func(tracker.Survey) {},
		Item:  func(it item.Item) { held.Items = append(held.Items, &it) },
	}
	if err := file.List(t.Context(), tracker.Query{Closed: true}, sink); err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	taking := sweep.Sweep{
		Scope: target.Scope{Targets: []target.Target{{Owner: "sample", Name: "*"}}}, Policy: &policy.Policy{},
		Now: func() time.Time { return file.At }, Progress: sweep.Silent{},
	}
	if _, err := Write(t.Context(), &again, olderServer{held}, taking, true); err != nil {
		t.Fatal(err)
	}
	facts := regexp.MustCompile(`"facts":\[[^]]*"assignees",[^]]*"pinned","upvotes","waiting-on"\],`)
	if !facts.Match(again.Bytes()) {
		t.Errorf("it does not name the facts that it holds: %.300s", &again)
	}
	const repos = "\"repos\":[\n{\"repo\":\"sample/app\"}\n],"
	asReleased := strings.Replace(facts.ReplaceAllString(again.String(), ""), repos, "", 1)
	var want, got any // the order of the keys is no part of the format
	err = errors.Join(json.Unmarshal([]byte(released), &want), json.Unmarshal([]byte(asReleased), &got))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASnapshotPlansTheSameHoweverItIsSaved(t *testing.T) {
	clean := contents(t, "testdata/snapshot-v1.json")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		strings.Replace(clean, `"closed"`, `"new":[1],"closed"`, 1),
	} {
		r, err := plan(t, text, "")
		if err != nil || len(r.Items) != 1 || r.Items[0].Action != item.MarkRotten || !r.Complete {
			t.Errorf("got %+v, %v", r, err)
		}
	}
}

func TestAnUnfitSnapshotIsRefused(t *testing.T) {
	clean := contents(t, "testdata/snapshot-v1.json")
	cases := map[string]string{
		"": "not a snapshot", "stale: 90d": "not a snapshot",
		`{"version":1,"dry_run":true,"items":[]}`:                      "not a snapshot",
		strings.Replace(clean, `"version":1`, `"version":2`, 1):        "use a newer reaper",
		strings.Replace(clean, `"kind":"pr"`, `"kind":"x"`, 1):         "damaged",
		strings.Replace(clean, "/lifecycle frozen", "/x", 1):           "damaged",
		strings.Replace(clean, "1893456000", "1993456000", 1):          "damaged",
		strings.Replace(clean, "v2", strings.Repeat("x", 17<<20), 1):   "over 16 MiB",
		strings.Replace(clean, `"v2"`, strings.Repeat("[", 20_000), 1): "damaged",
		strings.Replace(clean, "1893456000", "1893456000000", 1):       "not in seconds",
		clean + clean: "more follows its end",
	}
	for cut := len(`{"format":"reaper-snapshot",`); cut < len(clean)-1; cut++ {
		cases[clean[:cut]] = "cut off"
	}
	for text, want := range cases {
		if _, err := plan(t, text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %s", len(text), err, want)
		}
	}
	_, err := plan(t, clean, "exempt: [{types: [Epic]}]")
	if !errors.Is(err, tracker.ErrSetup) || !strings.Contains(err.Error(), "the policy uses types") {
		t.Errorf("got %v", err)
	}
}

func TestWhatASnapshotLacksIsAnError(t *testing.T) {
	partial := strings.Replace(contents(t, "testdata/snapshot-v1.json"),
		`"errors":[]`, `"errors":[{"target":"sample/shut","message":"forbidden"}]`, 1)
	r, err := plan(t, partial, "", target.Target{Owner: "sample", Name: "empty"},
		target.Target{Owner: "other", Name: "*"}, target.Target{Owner: "sample", Name: "app", Number: 9})
	want := []result.Problem{
		{Target: "other", Message: "the snapshot does not hold it"},
		{Target: "sample/app#9", Message: "the snapshot does not hold it"},
		{Target: "sample/shut", Message: "missing from the snapshot: forbidden"},
	}
	if diff := cmp.Diff(want, r.Errors); diff != "" || err != nil || r.Complete {
		t.Error(diff, err)
	}
}

func TestAnOlderSnapshotRefusesAPolicyThatNeedsANewerFact(t *testing.T) {
	older := contents(t, "testdata/snapshot-v1.json")
	_, err := plan(t, older, "exempt: [{opened-by: maintainers, state: open}]\nactivity-by: [assignees]")
	if err != nil {
		t.Errorf("it holds all that this needs, but: %v", err)
	}
	_, err = plan(t, older, "exempt: [{auto-merge: true}]")
	if err == nil || !strings.Contains(err.Error(), "auto-merge") {
		t.Errorf("got %v, want a refusal that names auto-merge", err)
	}
}

func TestASnapshotOpensWholeWithItsKeysInAnyOrder(t *testing.T) {
	for _, name := range []string{"snapshot-v1.json", "snapshot-v1-roles.json"} {
		clean := strings.Replace(contents(t, "testdata/"+name),
			`"errors":[]`, `"errors":[{"target":"sample/shut","message":"forbidden"}]`, 1)
		var fields map[string]any
		var indented bytes.Buffer
		err := errors.Join(json.Unmarshal([]byte(clean), &fields), json.Indent(&indented, []byte(clean), "", "  "))
		sorted, _ := json.MarshalIndent(fields, "", "  ")
		want, _ := plan(t, clean, "")
		if err != nil || len(want.Items) == 0 || len(want.Errors) != 1 {
			t.Fatal(want, err)
		}
		wanted, _ := json.Marshal(want)
		for how, text := range map[string]string{
			"sorted": string(sorted), "indented": indented.String(),
			"with a note at its end": strings.TrimSuffix(clean, "}\n") + `,"note":"mine"}`,
		} {
			r, err := plan(t, text, "")
			if got, _ := json.Marshal(r); err != nil || !bytes.Equal(got, wanted) {
				t.Errorf("%s, %s: got %s, %v", name, how, got, err)
			}
		}
		_, err = plan(t, string(sorted[:len(sorted)/2]), "")
		if err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("%s, sorted and cut off: got %v", name, err)
		}
	}
	late := strings.Replace(contents(t, "testdata/snapshot-v1-roles.json"),
		`"errors":[]`, `"errors":[],"closed":true`, 1)
	if _, err := plan(t, late, ""); err == nil || !strings.Contains(err.Error(), `"closed" must come before "items"`) {
		t.Errorf("got %v", err)
	}
}
