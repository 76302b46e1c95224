package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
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
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			a.dryRun = true
			if within.given() {
				return a.digest(cmd.Context(), args, within.value)
			}
			return a.sweepAndTell(cmd.Context(), args)
		},
	}
	a.takeSweep(cmd)
	a.takeRecent(cmd)
	a.takeSnapshot(cmd)
	a.takeAt(cmd)
	within.define(cmd, "within", "D", "", parseSpan, "list only what will close in this time, such as 7d or 2w")
	a.takeDryRun(cmd) // harmless, and people add it
	cobra.CheckErr(cmd.Flags().MarkHidden("dry-run"))
	return cmd
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "run [TARGET...]",
		Short:             "Take each step that is due",
		Long:              `Take each step that is due. Keep the JSON report, and "reaper undo" can take the run back.` + aboutTargets,
		Example:           "  reaper run acme/app --format json > run.json",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !a.dryRun && (a.at.given() || a.snapshotFile != "") {
				return errors.New(`a run works on GitHub as it is now; --at and --snapshot go with "reaper plan"`)
			}
			return a.sweepAndTell(cmd.Context(), args)
		},
	}
	a.takeSweep(cmd)
	a.takeRecent(cmd)
	a.takeDryRun(cmd)
	a.takeSnapshot(cmd)
	a.takeAt(cmd)
	cobra.CheckErr(errors.Join(cmd.Flags().MarkHidden("snapshot"), cmd.Flags().MarkHidden("at")))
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
	j.Recent = a.recent.value
	r, err := a.sweep(ctx, j)
	if err != nil {
		return err
	}
	return errors.Join(a.show(r), tellActions(r), verdict(r.Errors))
}

func (a *app) sweep(ctx context.Context, j *job) (*report.Report, error) {
	r, err := a.carryOut(ctx, j, j.Plan)
	if err == nil {
		r.Warnings = append(r.Warnings, policyfile.Warnings(j.Policy)...)
	}
	return r, err
}

// carryOut holds the one gate between a dry run and a real one.
func (a *app) carryOut(ctx context.Context, j *job, makePlan func(context.Context, sweep.Source) *sweep.Plan) (*report.Report, error) {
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
