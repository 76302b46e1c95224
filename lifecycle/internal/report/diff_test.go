package report

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func sampleDiff(items int) *result.Diff {
	at := time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)
	d := &result.Diff{
		At: at, Origin: result.Origin{Targets: []string{"acme"}, Policy: "policy.yaml"}, From: "old.yaml",
		RepoFile: "own.yaml", Compared: items, Errors: []result.Problem{{Target: "acme/lib"}}, Warnings: []string{"w"},
		Comments: []result.CommentChange{{About: "The closing notice", Before: "Bye.", After: "Bye, @ana."}},
	}
	for n := range items {
		d.Items = append(d.Items, result.ChangedItem{
			Ref:    result.Ref{Repo: "acme/app", Number: n + 1, Kind: item.Issue, Title: "A sample title"},
			Change: result.Changes[n%len(result.Changes)], Why: "now exempt: all issues",
			Before: result.Fate{Action: item.MarkStale, Next: step.Due{Action: item.Close, At: at}, ClosesAt: at},
			After:  result.Fate{Action: item.None},
		})
	}
	return d
}

func TestADiffKeepsTitlesAndMessagesAsText(t *testing.T) {
	for _, f := range allFormats {
		d := sampleDiff(5)
		poison(reflect.ValueOf(d), hostile, reflect.TypeFor[result.Change]())
		out := render(t, d, f, Style{})
		found := harmful.FindString(out)
		switch f {
		case Markdown:
			found += alive.FindString(ownTags.ReplaceAllString(asGitHub(t, out), ""))
		case HTML:
			found += regexp.MustCompile(`<img|<script>alert|href="[^#]`).FindString(out)
		default:
		}
		if found != "" || strings.Count(out, "add-mask") < 10 {
			t.Errorf("%s: %q came alive, or text was lost:\n%s", f, found, out)
		}
	}
}

func TestADiffsMarkdownFitsOneCommentAndSaysWhatItLeavesOut(t *testing.T) {
	d := sampleDiff(10_000)
	long := result.CommentChange{About: "A long one", After: strings.Repeat("word ", 4000)}
	d.Comments = append(d.Comments, long, long, long)
	out := render(t, d, Markdown, Style{})
	left := regexp.MustCompile(`leaving out ([\d,]+) more items`).FindStringSubmatch(out)
	if len(out) >= 65_536 || left == nil || !strings.Contains(out, "leaving out 2 more comments") {
		t.Fatalf("%d bytes, which end in %s", len(out), out[len(out)-300:])
	}
	n, _ := strconv.Atoi(strings.ReplaceAll(left[1], ",", ""))
	if listed := strings.Count(out, "A sample title"); listed == 0 || listed+n != len(d.Items) {
		t.Errorf("it lists %d items, and says that it leaves out %d", listed, n)
	}
	if whole := render(t, sampleDiff(5), Markdown, Style{}); strings.Contains(whole, "leaving out") {
		t.Errorf("a short diff is cut:\n%s", whole)
	}
}
