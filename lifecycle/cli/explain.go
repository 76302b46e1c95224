package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

func explainCommand(b build) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "explain OWNER/REPO#N",
		Short:             "Show one item's history, what counted, and what comes when",
		Example:           "  reaper explain 'acme/app#12'",
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f, out := takeJob(cmd, b, withSnapshot, withAt), takeOutput(cmd)
	cmd.Flag("format").Usage = "text or json"
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		if t := j.Scope.Targets[0]; t.Number == 0 {
			return fmt.Errorf("%s is not one item; name it as owner/repo#12, or by its web address", t)
		}
		if format := out.format.value; format != report.Text && format != report.JSON {
			return errors.New("explain prints text or json")
		}
		explanation, err := j.Explain(ctx, j.source)
		if err != nil {
			return stopped(err)
		}
		explanation.Origin = j.origin
		return out.Show(explanation)
	})
	return cmd
}
