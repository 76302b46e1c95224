package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const aboutTargets = `

A TARGET is owner, owner/repo, "owner/sdk-*", owner/repo#12 or the web address of one.
Without any, it is the policy's repos, or else $GITHUB_REPOSITORY.`

func (a *app) planCommand() *cobra.Command {
	var within parsed[time.Duration]
	cmd := &cobra.Command{
		Use:   "plan [TARGET...]",
		Short: "Show what a run would do, and why",
		Long:  "Show what a run would do, and why. Nothing is written." + aboutTargets,
		Example: `  reaper plan acme/app
  reaper plan acme --format html > report.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			a.dryRun = true
			if within.given() {
				return a.digest(cmd.Context(), args, within.value)
			}
			return a.sweepAndTell(cmd.Context(), args)
		},
	}
	within.define(cmd, "within", "D", "", parseSpan, "list only what will close in this time, such as 7d or 2w")
	return a.withSweepFlags(cmd, "dry-run") // People add it out of habit, and it does no harm.
}

func (a *app) runCommand() *cobra.Command {
	return a.withSweepFlags(&cobra.Command{
		Use:     "run [TARGET...]",
		Short:   "Take each step that is due",
		Long:    `Take each step that is due. "reaper undo" can take the run back.` + aboutTargets,
		Example: "  reaper run acme/app --format json > run.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if !a.dryRun && (a.at.given() || a.snapshotFile != "") {
				return errors.New(`a run works on GitHub as it is now; --at and --snapshot go with "reaper plan"`)
			}
			return a.sweepAndTell(cmd.Context(), args)
		},
	}, "snapshot", "at")
}

// withSweepFlags gives plan and run the same flags. The help leaves out the hidden ones.
func (a *app) withSweepFlags(cmd *cobra.Command, hidden ...string) *cobra.Command {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	a.takeSweep(cmd)
	a.takeSnapshot(cmd)
	a.takeAt(cmd)
	a.recent.define(cmd, "recent", "D", "", parseSpan,
		"only answer people, on items updated in the last D, such as 30m or 7d; do nothing for idleness")
	for _, name := range hidden {
		cmd.Flag(name).Hidden = true
	}
	return cmd
}

func (a *app) sweepAndTell(ctx context.Context, args []string) error {
	if a.recent.given() && a.at.given() {
		return errors.New("--recent is about what people have just done, so it does not go with --at")
	}
	j, err := a.newJob(args, !a.dryRun)
	if err != nil {
		return err
	}
	r, err := a.sweep(ctx, j)
	if err != nil {
		return err
	}
	return errors.Join(a.show(r), tellActions(r), verdict(r.Errors))
}

func (a *app) sweep(ctx context.Context, j *job) (*result.Report, error) {
	r, err := a.carryOut(ctx, j, j.Plan)
	if err == nil {
		r.Warnings = append(r.Warnings, policyfile.Warnings(j.Policy)...)
	}
	return r, err
}

type planner func(context.Context, sweep.Source) *sweep.Plan

// carryOut holds the one gate between a dry run and a real one.
func (a *app) carryOut(ctx context.Context, j *job, makePlan planner) (*result.Report, error) {
	defer j.close()
	ctx, cancel := a.withTimeout(ctx)
	defer cancel()
	if !a.dryRun {
		ctx, _ = j.progress.stderr.stopOnFailure(ctx) // It ends with its parent.
	}
	plan := makePlan(ctx, j.source)
	if !a.dryRun {
		plan.Apply(ctx, j.tracker)
	}
	if errors.Is(plan.Stopped, sweep.ErrSetup) && !plan.Wrote() {
		return nil, plan.Stopped
	}
	plan.Report.Origin = j.origin
	return plan.Report, nil
}
