package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/outcomes"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func outcomesCommand(b build) *cobra.Command {
	var since parsed[moment]
	cmd := &cobra.Command{
		Use:   "outcomes [TARGET...]",
		Short: "Show what really came of the reaper's steps: rescues, closes and protests",
		Long: "Count the items that were marked, rescued, closed and reopened, and list the closed ones\n" +
			"on which a person has commented since. Nothing is written." + aboutTargets,
		Example: `  reaper outcomes acme
  reaper outcomes acme/app --since 2w --format markdown`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f, out := takeJob(cmd, b, withShard, withSnapshot), takeOutput(cmd)
	since.define(cmd, "since", "TIME", "90d", parseSince, "look at the steps since then: 7d, 2w, a date or a time")
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		r, err := outcomes.Find(ctx, j.Sweep, j.source, since.value)
		j.progress.clear()
		if errors.Is(err, sweep.ErrSetup) {
			return err
		}
		if r.Since.After(r.At) {
			return fmt.Errorf("--since %s lies in the future; it is now %s", since.text, r.At.Format(time.RFC3339))
		}
		r.Origin = j.origin
		if j.snapshot != nil && !j.snapshot.Closed {
			r.Warnings = append(r.Warnings, lacksClosed)
		}
		return errors.Join(out.Show(r), verdict(r.Errors))
	})
	return cmd
}
