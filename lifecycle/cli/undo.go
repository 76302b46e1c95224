package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func (a *app) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo REPORT.json",
		Short: "Take a run back",
		Long: `Take each item that a run marked or closed back to fresh, and hide the run's notices.
An item that a person has acted on since is left alone. It is safe to do twice.`,
		Example: "  reaper undo run.json --dry-run",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := reading(args[0], func(r io.Reader) (*report.Report, error) { return report.Read(args[0], r) })
			if err != nil {
				return err
			}
			undoing, err := sweep.NewUndoing(run)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			policy, name, err := a.policy(false)
			if err != nil {
				return err
			}
			j, err := a.jobFor(policy, name, nil)
			if err != nil {
				return err
			}
			j.origin.Targets = run.Targets
			r, err := a.carryOut(cmd.Context(), j, func(ctx context.Context, source sweep.Source) *sweep.Plan {
				return j.PlanUndo(ctx, source, undoing)
			})
			if err != nil {
				return err
			}
			return errors.Join(a.show(r), verdict(r.Errors))
		},
	}
	a.takeGitHub(cmd)
	a.takeFormat(cmd)
	a.takeDryRun(cmd)
	return cmd
}
