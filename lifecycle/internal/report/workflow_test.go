package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestStepSummaryKeepsToItsBudget(t *testing.T) {
	r := bigPlan(12)
	r.Items[0].Title = "漢字の題名"
	whole := render(t, r, Markdown, Style{})
	for budget := -1; budget <= len(whole); budget++ {
		var out strings.Builder
		if err := StepSummary(&out, r, budget); err != nil {
			t.Fatal(err)
		}
		got := out.String()
		if budget == len(whole) || budget < len(cutNote(12)) {
			if want := whole[:len(whole)*(budget/len(whole))]; got != want {
				t.Fatalf("budget %d: got %q, want %q", budget, got, want)
			}
			continue
		}
		kept, noted := strings.CutSuffix(got, cutNote(12-strings.Count(got, "| [acme/app#")))
		atRow := kept == "" || strings.HasSuffix(kept, "\n") && !strings.HasSuffix(kept, "-|\n")
		if len(got) > budget || !noted || !atRow || !strings.HasPrefix(whole, kept) || budget-len(got) > 400 {
			t.Fatalf("budget %d: got %d bytes:\n%s", budget, len(got), got)
		}
	}
}

func TestOutputs(t *testing.T) {
	var out strings.Builder
	if err := Outputs(&out, cutShortRun()); err != nil {
		t.Fatal(err)
	}
	// Two items failed, a repository did, and the run stopped. The error about item 11 counts once.
	const want = "revive=1\nfreeze=0\nreopen=0\nrestore=0\nclose=1\nrotten=0\nstale=1\nremind=0\nlock=0\n" +
		"deferred=1\nfailed=4\ncomplete=false\n" +
		`items=[{"repo":"acme/app","number":7,"kind":"issue","action":"revive",` +
		`"url":"https://github.example/acme/app/issues/7"},` +
		`{"repo":"acme/app","number":2,"kind":"pr","action":"close","url":"https://github.example/acme/app/pull/2"},` +
		`{"repo":"acme/app","number":3,"kind":"issue","action":"stale",` +
		`"url":"https://github.example/acme/app/issues/3"}]` + "\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestItemsIsAListOnOneLine(t *testing.T) {
	odd := &result.Item{
		Ref:    result.Ref{Repo: "sample/app", Title: "$(id)", URL: "\nclose=9\r"},
		Action: "stale", Status: result.Planned,
	}
	for want, items := range map[string][]*result.Item{
		`[]`: nil,
		`[{"repo":"sample/app","number":0,"kind":"","action":"stale","url":"\nclose=9\r"}]`: {odd},
	} {
		var out strings.Builder
		err := Outputs(&out, &result.Report{Items: items})
		if err != nil || !strings.HasSuffix(out.String(), "\nitems="+want+"\n") {
			t.Errorf("got %q, %v; want items=%s", out.String(), err, want)
		}
	}
}

func TestAWorkflowLogGetsAnnotations(t *testing.T) {
	r := cutShortRun()
	r.Errors, r.Warnings = nil, []string{"50%0A done\n##[group]"}
	const want = "::error::acme/app#11: GitHub answered 502 four times\n::error::acme/app#14: the reply was partial\n" +
		"::warning::50%250A done ## [group]\n"
	if diff := cmp.Diff(render(t, r, Text, Style{})+want, render(t, r, Text, Style{Workflow: true})); diff != "" {
		t.Error(diff)
	}
}

func TestARefusedItemFailsOnce(t *testing.T) {
	r := &result.Report{
		Items: []*result.Item{
			{Ref: result.Ref{Repo: "sample/app", Number: 1}, Status: result.Failed, Error: "no permission"},
		},
		Errors: []result.Problem{{Target: "sample/app", Message: "no permission"}},
	}
	var out strings.Builder
	if err := Outputs(&out, r); err != nil || !strings.Contains(out.String(), "failed=1\n") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
