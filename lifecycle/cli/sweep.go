package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

const aboutTargets = `

A TARGET is owner, owner/repo, "owner/sdk-*", owner/repo#12 or the web address of one.
Without any, it is the policy's repos, or else $GITHUB_REPOSITORY.`

func planCommand(b build) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [TARGET...]",
		Short: "Show what a run would do, and why",
		Long:  "Show what a run would do, and why. Nothing is written." + aboutTargets,
		Example: `  reaper plan acme/app
  reaper plan acme --format html > report.html`,
	}
	s := takeSweep(cmd, b, "dry-run") // People add it out of habit, and it does no harm.
	s.within.define(cmd, "within", "D", "", parseSpan, "list only what will close in this time, such as 7d or 2w")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s.dryRun = true
		return s.sweepAndTell(cmd.Context(), args)
	}
	return cmd
}

func runCommand(b build) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [TARGET...]",
		Short:   "Take each step that is due",
		Long:    `Take each step that is due. "reaper undo" can take the run back.` + aboutTargets,
		Example: "  reaper run acme/app --format json > run.json",
	}
	s := takeSweep(cmd, b, "snapshot", "at")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !s.dryRun && (s.at.given() || s.snapshotFile != "") {
			return errors.New(`a run works on GitHub as it is now; --at and --snapshot go with "reaper plan"`)
		}
		return s.sweepAndTell(cmd.Context(), args)
	}
	return cmd
}

// sweepFlags are those of plan and run.
type sweepFlags struct {
	*jobFlags
	*output
	recent parsed[time.Duration]
	within parsed[time.Duration] // It makes a plan into a digest.
}

// takeSweep gives plan and run the same flags. The help leaves out the hidden ones.
func takeSweep(cmd *cobra.Command, b build, hidden ...string) *sweepFlags {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	f := takeJob(cmd, b, withShard, withDryRun, withLimit, withSnapshot, withAt)
	s := &sweepFlags{jobFlags: f, output: takeOutput(cmd)}
	s.recent.define(cmd, "recent", "D", "", parseSpan,
		"only answer people, on items updated in the last D, such as 30m or 7d; do nothing for idleness")
	for _, name := range hidden {
		cmd.Flag(name).Hidden = true
	}
	return s
}

func (s *sweepFlags) sweepAndTell(ctx context.Context, args []string) error {
	switch {
	case s.recent.given() && s.within.given():
		return errors.New("--within does not go with --recent, which passes over the idle items that will close")
	case s.recent.given() && s.at.given():
		return errors.New("--recent is about what people have just done, so it does not go with --at")
	}
	j, err := s.newJob(args, !s.dryRun)
	if err != nil {
		return err
	}
	j.Recent = s.recent.value
	if s.within.given() {
		j.ExtraFacts = policy.FactAssignees
	}
	r, err := s.sweep(ctx, j)
	if err != nil {
		return err
	}
	if s.within.given() {
		r.KeepClosingWithin(s.within.value)
	}
	return errors.Join(s.Show(r), tellActions(r), verdict(r.Errors))
}
