package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/snapshot"
)

// demoPolicy adds to the built-in policy what that leaves off.
const demoPolicy = `reminders: [{name: review, match: {kind: pr}, after: 30d, message: "Any reviewer?"}]
per-repo: {sample/app: {lock: 7d}}`

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole lifecycle on a built-in sample; needs no token or network",
		Long: `Sweep a made-up repository each day for some months, under the built-in policy
with a reminder and a lock.
As text it tells the story; in any other format it is the plan for the day after.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := policyfile.Parse("demo", strings.NewReader(demoPolicy), a.builtin)
			if err != nil {
				return err
			}
			demo, err := snapshot.PlayDemo(cmd.Context(), policy, time.Now())
			if err != nil {
				return stopped(err)
			}
			if a.format.value == report.Text {
				return printLines(story(demo)...)
			}
			demo.Plan.Policy = "the demo's policy"
			return a.show(demo.Plan)
		},
	}
	a.takeFormat(cmd)
	return cmd
}

var stepWords = map[lifecycle.Action]string{
	lifecycle.MarkStale: "goes stale", lifecycle.MarkRotten: "goes rotten", lifecycle.Close: "is closed",
	lifecycle.Revive: "is saved", lifecycle.Freeze: "is frozen", lifecycle.Reopen: "is reopened",
	lifecycle.Remind: "gets a reminder", lifecycle.Lock: "is locked",
}

func story(demo *snapshot.Demo) []string {
	const opening = "A made-up repository, %s, is swept each day for %d days. These are opened on day 0:"
	lines := []string{fmt.Sprintf(opening, snapshot.SampleRepo, snapshot.SampleDays), ""}
	for _, followed := range demo.Followed {
		lines = append(lines, fmt.Sprintf("  #%d  %-5s  %s", followed.Number, followed.Kind, followed.Title))
	}
	for i, event := range demo.Events {
		day := ""
		if i == 0 || event.Day != demo.Events[i-1].Day {
			lines, day = append(lines, ""), fmt.Sprint("day ", event.Day)
		}
		if remark, step := event.Remark, event.Step; remark != nil {
			lines = append(lines, fmt.Sprintf("%-8s #%d %s says %q", day, remark.Number, remark.Actor, remark.Says))
		} else {
			why, sinceClose, _ := strings.Cut(step.Reason, "; ")
			if step.Action == lifecycle.Lock {
				why = sinceClose + " the close"
			}
			lines = append(lines, fmt.Sprintf("%-8s #%d %s: %s", day, step.Number, stepWords[step.Action], why))
		}
	}
	lines = append(lines, "", "Reminders and locks are off unless you ask for them. Here the policy says:", "")
	for line := range strings.SplitSeq(demoPolicy, "\n") {
		lines = append(lines, "  "+line)
	}
	const aboutNotices = "Each mark comes with a notice, and the next waits its full time after it. The first was:"
	lines = append(lines, "", aboutNotices, "")
	for line := range strings.SplitSeq(strings.ReplaceAll(demo.Notice, ". If", ".\nIf"), "\n") {
		lines = append(lines, strings.TrimRight("  | "+line, " "))
	}
	return append(lines, "", "See your own repository, with nothing written: reaper plan OWNER/REPO")
}
