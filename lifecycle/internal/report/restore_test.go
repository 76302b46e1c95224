package report

import (
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

func TestARestoreIsCountedAndItsHeadingFitsAnyStep(t *testing.T) {
	r, it := emptyPlan(), idleItem(1, 100)
	it.Action, it.Status, it.Reason = item.Restore, result.Planned, "takes back the stale step of 2030-01-01"
	r.Command, r.Items = result.Undo, []*result.Item{it}
	const heading = "Would be restored (1): what the reaper did is taken back\n"
	if got := render(t, r, Text, Style{}); !strings.Contains(got, heading) {
		t.Errorf("%q is not in:\n%s", heading, got)
	}
	var outputs strings.Builder
	if err := Outputs(&outputs, r); err != nil || !strings.Contains(outputs.String(), "\nrestore=1\n") {
		t.Errorf("got %q, %v", outputs.String(), err)
	}
}
