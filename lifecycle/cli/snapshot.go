package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/snapshot"
)

func snapshotCommand(b build) *cobra.Command {
	var closed bool
	cmd := &cobra.Command{
		Use:   "snapshot [TARGET...]",
		Short: "Save items and their histories, to try policies without a token",
		Long: "Write items and their histories to standard output, for --snapshot on plan, explain and backtest." +
			aboutTargets,
		Example: `  reaper snapshot acme/app --closed > app.json
  reaper backtest --snapshot app.json`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f := takeJob(cmd, b, withShard)
	cmd.Flags().BoolVar(&closed, "closed", false, "include every closed item, as a backtest needs")
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		taking := snapshot.Taking{
			Scope: j.Scope, Closed: closed, RepoFile: j.Policy.RepoFile, Now: j.Now, Progress: j.Progress,
		}
		problems, err := taking.Write(ctx, os.Stdout, j.source)
		j.progress.clear()
		if err != nil {
			return stopped(err)
		}
		for _, problem := range problems {
			say(problem.Target + ": " + problem.Message)
		}
		if len(problems) > 0 {
			return incomplete{errors.New("the snapshot lacks what could not be read, and records that")}
		}
		return nil
	})
	return cmd
}
