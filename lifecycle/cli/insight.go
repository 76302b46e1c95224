package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/backtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/snapshot"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const lacksClosed = "The snapshot was taken without --closed, so it lacks the closed and merged items, " +
	"and the counts are too low."

// looking wraps a command that only reads.
func (a *app) looking(look func(context.Context, *job) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		j, err := a.newJob(args, false)
		if err != nil {
			return err
		}
		defer j.close()
		ctx, cancel := a.withTimeout(cmd.Context())
		defer cancel()
		return look(ctx, j)
	}
}

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "explain OWNER/REPO#N",
		Short:             "Show one item's history, what counted, and what comes when",
		Example:           "  reaper explain 'acme/app#12'",
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.looking(func(ctx context.Context, j *job) error {
			if t := j.Scope.Targets[0]; t.Number == 0 {
				return fmt.Errorf("%s is not one item; name it as owner/repo#12, or by its web address", t)
			}
			if format := a.format.value; format != report.Text && format != report.JSON {
				return errors.New("explain prints text or json")
			}
			explanation, err := j.Explain(ctx, j.source)
			if err != nil {
				return stopped(err)
			}
			explanation.Origin = j.origin
			return a.show(explanation)
		}),
	}
	a.takeGitHub(cmd)
	a.takeFormat(cmd)
	a.takeSnapshot(cmd)
	a.takeAt(cmd)
	cmd.Flag("format").Usage = "text or json"
	return cmd
}

func (a *app) snapshotCommand() *cobra.Command {
	var closed bool
	cmd := &cobra.Command{
		Use:   "snapshot [TARGET...]",
		Short: "Save items and their histories, to try policies without a token",
		Long: "Write items and their histories to standard output, for --snapshot on plan, explain and backtest." +
			aboutTargets,
		Example: `  reaper snapshot acme/app --closed > app.json
  reaper backtest --snapshot app.json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.looking(func(ctx context.Context, j *job) error {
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
		}),
	}
	a.takeGitHub(cmd)
	a.takeShard(cmd)
	cmd.Flags().BoolVar(&closed, "closed", false, "include every closed item, as a backtest needs")
	return cmd
}

func (a *app) backtestCommand() *cobra.Command {
	var others []string
	cmd := &cobra.Command{
		Use:   "backtest [TARGET...]",
		Short: "Replay the policy over past history, and count the closes you would regret",
		Long: "Replay the policy over past history: what would it have closed, and what did people come back to?" +
			aboutTargets,
		Example: `  reaper backtest acme/app --compare gentler.yaml
  reaper backtest acme/app --format html > backtest.html`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.looking(func(ctx context.Context, j *job) error {
			b := backtest.Backtest{
				Candidates: []backtest.Candidate{{Name: j.origin.Policy, Policy: j.Policy}},
				Scope:      j.Scope, Now: j.Now, Progress: j.Progress,
			}
			repoFile := j.Policy.RepoFile
			for _, name := range others {
				policy, err := a.readPolicy(name)
				if err != nil {
					return err
				}
				if policy.RepoFile != "" && repoFile != "" && policy.RepoFile != repoFile {
					return errors.New(name + " names another repo-file; the policies of one backtest must share it")
				}
				repoFile = cmp.Or(repoFile, policy.RepoFile)
				b.Candidates = append(b.Candidates, backtest.Candidate{Name: name, Policy: policy})
			}
			r, err := b.Run(ctx, j.source)
			j.progress.clear()
			if errors.Is(err, sweep.ErrSetup) {
				return err
			}
			r.Targets = j.origin.Targets
			if j.snapshot != nil && !j.snapshot.Closed {
				r.Caveats = append([]string{lacksClosed}, r.Caveats...)
				say("warning: " + lacksClosed)
			}
			return errors.Join(a.show(r), verdict(r.Errors))
		}),
	}
	a.takeGitHub(cmd)
	a.takeFormat(cmd)
	a.takeShard(cmd)
	a.takeSnapshot(cmd)
	cmd.Flags().StringArrayVar(&others, "compare", nil, "set this policy `FILE` beside it; may be repeated")
	return cmd
}
