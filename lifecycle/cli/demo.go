package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/snapshot"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole lifecycle on a built-in sample; needs no token or network",
		Long: `Sweep a made-up repository each day for some months, under the built-in policy.
As text it tells the story; in any other format it is the plan for the day after.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			policy, err := a.readPolicy(builtinPolicyName)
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
			demo.Plan.Policy = builtinPolicyName
			return a.show(demo.Plan)
		},
	}
	a.takeFormat(cmd)
	return cmd
}

var stepsTold = map[lifecycle.Action]string{
	lifecycle.MarkStale: "goes stale", lifecycle.MarkRotten: "goes rotten", lifecycle.Close: "is closed",
	lifecycle.Revive: "is saved", lifecycle.Freeze: "is frozen", lifecycle.Reopen: "is reopened",
}

func story(demo *snapshot.Demo) []string {
	lines := []string{fmt.Sprintf("A made-up repository, %s, is swept each day for %d days. These are opened on day 0:", snapshot.SampleRepo, snapshot.SampleDays), ""}
	for _, lead := range demo.Leads {
		lines = append(lines, fmt.Sprintf("  #%d  %-5s  %s", lead.Number, lead.Kind, lead.Title))
	}
	for i, scene := range demo.Scenes {
		day := ""
		if i == 0 || scene.Day != demo.Scenes[i-1].Day {
			lines, day = append(lines, ""), fmt.Sprint("day ", scene.Day)
		}
		if remark := scene.Remark; remark != nil {
			lines = append(lines, fmt.Sprintf("%-8s #%d %s says %q", day, remark.Number, remark.Actor, remark.Says))
		} else {
			why, _, _ := strings.Cut(scene.Step.Reason, ";")
			lines = append(lines, fmt.Sprintf("%-8s #%d %s: %s", day, scene.Step.Number, stepsTold[scene.Step.Action], why))
		}
	}
	lines = append(lines, "", "Each step comes with a notice, and the next waits its full time after it. The first was:", "")
	for line := range strings.SplitSeq(strings.ReplaceAll(demo.Notice, ". If", ".\nIf"), "\n") {
		lines = append(lines, strings.TrimRight("  | "+line, " "))
	}
	return append(lines, "", "See your own repository, with nothing written: reaper plan OWNER/REPO")
}
