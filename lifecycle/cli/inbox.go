package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/inbox"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func inboxCommand(cmd *cobra.Command, b build) {
	var since parsed[moment]
	cmd.Use = "inbox [TARGET...]"
	cmd.Short = "List what waits on the maintainers: protests, answers, approvals and the unanswered"
	cmd.Long = "List what waits on the maintainers, the most urgent first. Nothing is written." + aboutTargets
	cmd.Example = `  reaper inbox acme
  reaper inbox acme/app --format html > inbox.html`
	f := addJobFlags(cmd, b, "format", "shard", "snapshot")
	since.define(cmd, "since", "TIME", "30d", parseSince,
		"list the protests against the closes since then: 7d, 2w, a date or a time")
	cmd.RunE = f.readOnly(func(ctx context.Context, j *job) error {
		if j.snapshot != nil && !slices.Contains(j.snapshot.Facts, tracker.FactKeys(policy.FactAsks)[0]) {
			return errors.New(f.snapshotFile + ": this snapshot does not hold which comments ask; take it again")
		}
		r, err := inbox.Find(ctx, j.Sweep, j.source, since.value)
		j.progress.clear()
		if errors.Is(err, tracker.ErrSetup) {
			return err
		}
		if r.Since.After(r.At) {
			return sinceInFuture(since, r.At)
		}
		r.Origin = j.origin
		if j.snapshot != nil && !j.snapshot.Closed {
			r.Warnings = append(r.Warnings, "the snapshot was taken without --closed, so protests may be missing")
		}
		return errors.Join(f.Show(r), failureOf(r.Errors))
	})
}
