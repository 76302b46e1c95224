package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// StepSummary writes the Markdown of a report or a diff in at most budget bytes. If it does not
// fit, it is cut after a row and ends by saying what was left out. A budget too
// small even for that gets nothing.
func StepSummary(w io.Writer, of result.Result, budget int) error {
	var text string
	switch r := of.(type) {
	case *result.Report:
		text = run{r}.markdownWithin(budget)
	case *result.Diff:
		text = outlineDiff(r).markdownWithin(budget)
	default:
		return fmt.Errorf("cannot sum up %T", r)
	}
	_, err := io.WriteString(w, text)
	return err
}

func (r run) markdownWithin(budget int) string {
	if !r.ClosesBy.IsZero() {
		return cutToFit(markdownOf(r.digest()), len(r.Items), budget, r.digestCutNote)
	}
	o := r.outline()
	listed := sum(each(o.Sections, func(s section) int { return len(s.Items) }))
	return cutToFit(markdownOf(o), listed, budget, cutNote)
}

// cutToFit cuts blocks that list this many items to a budget of bytes, and then adds a note of how many are left.
func cutToFit(blocks iter.Seq[block], left, budget int, cutNote func(left int) string) string {
	var page strings.Builder
	cutAt, note := 0, ""
	for b := range blocks {
		if here := cutNote(left); page.Len()+len(here) <= budget {
			cutAt, note = page.Len(), here
		}
		if page.Len()+len(b.text) > budget {
			return page.String()[:cutAt] + note
		}
		page.WriteString(b.text)
		left -= b.items
	}
	return page.String()
}

func cutNote(itemsLeft int) string {
	what := "the rest"
	if itemsLeft > 0 {
		what = plural(itemsLeft, "more item")
	}
	return "\n**Cut to fit, leaving out " + what + ".** `--format markdown` gives the whole report.\n"
}

// Outputs writes the lines for $GITHUB_OUTPUT: a count for each action, and
// deferred, failed, complete and items. Failed counts the items that failed and the
// errors that are about no listed item.
func Outputs(w io.Writer, of *result.Report) error {
	r := run{of}
	totals := r.Totals()
	var lines bytes.Buffer
	for _, action := range result.Actions {
		fmt.Fprintf(&lines, "%s=%d\n", action, totals.Actions[action])
	}
	// A repository's refusal is counted already, in the items that it failed.
	refusals := map[result.Problem]bool{}
	changes := []change{} // the steps that were taken or, in a dry run, would be
	for _, it := range r.Items {
		if it.Status == result.Failed {
			refusals[result.Problem{Target: it.Repo, Message: it.Error}] = true
		}
		if it.Status == result.Done || it.Status == result.Planned {
			changes = append(changes, change{it.Repo, it.Number, it.Kind, it.Action, it.URL})
		}
	}
	others := r.errorsApartFrom(func(*result.Item) bool { return true })
	others = slices.DeleteFunc(others, func(p result.Problem) bool {
		return refusals[result.Problem{Target: p.Target, Message: p.Message}]
	})
	failed := totals.Statuses[result.Failed] + len(others)
	fmt.Fprintf(&lines, "deferred=%d\nfailed=%d\ncomplete=%t\n", totals.Statuses[result.Deferred], failed, r.Complete)
	items, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	fmt.Fprintf(&lines, "items=%s\n", items)
	_, err = lines.WriteTo(w)
	return err
}

// A change is an entry of the output "items". It has no title or other text that a stranger can choose,
// since a later step may paste it into a script.
type change struct {
	Repo   string      `json:"repo"`
	Number int         `json:"number"`
	Kind   item.Kind   `json:"kind"`
	Action item.Action `json:"action"`
	URL    string      `json:"url"`
}

// annotationLimit is how many annotations of one level GitHub shows for a step.
const annotationLimit = 10

// annotate puts the errors and warnings on the front page of a workflow run.
func (t *terminal) annotate(f *frame) {
	put := func(level string, messages []string) {
		for _, message := range messages[:min(len(messages), annotationLimit)] {
			t.put("::" + level + "::" + strings.ReplaceAll(inert.Line(message), "%", "%25"))
		}
	}
	if t.style.Workflow {
		put("error", f.Errors)
		put("warning", f.Warnings)
	}
}
