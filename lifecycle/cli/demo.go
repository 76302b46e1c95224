package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/demo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

func demoCommand(b build) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole lifecycle on a built-in sample; needs no token or network",
		Long: `Sweep a made-up repository each day for some months, under the built-in policy
with a reminder and a lock.
As text it tells the story; in any other format it is the plan for the day after.`,
		Args: takes(0, 0),
	}
	out := takeOutput(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		policy, err := policyfile.Parse("demo", strings.NewReader(demo.Policy), b.builtin)
		if err != nil {
			return err
		}
		story, err := demo.Play(cmd.Context(), policy, time.Now())
		if err != nil {
			return stopped(err)
		}
		if out.format.value == report.Text {
			return printLines(story.Lines()...)
		}
		story.Plan.Policy = "the demo's policy"
		return out.Show(story.Plan)
	}
	return cmd
}
