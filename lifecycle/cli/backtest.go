package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/backtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func backtestCommand(b build) *cobra.Command {
	var others []string
	cmd := &cobra.Command{
		Use:   "backtest [TARGET...]",
		Short: "Replay the policy over past history, and count the closes you would regret",
		Long: "Replay the policy over past history: what would it have closed, and what did people come back to?" +
			aboutTargets,
		Example: `  reaper backtest acme/app --compare gentler.yaml
  reaper backtest acme/app --format html > backtest.html`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f, out := takeJob(cmd, b, withShard, withSnapshot), takeOutput(cmd)
	cmd.Flags().StringArrayVar(&others, "compare", nil, "set this policy `FILE` beside it; may be repeated")
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		replay := backtest.Backtest{
			Candidates: []backtest.Candidate{{Name: j.origin.Policy, Policy: j.Policy}},
			Scope:      j.Scope, Now: j.Now, Progress: j.Progress,
		}
		repoFile := j.Policy.RepoFile
		for _, name := range others {
			policy, err := f.policy.read(name)
			if err != nil {
				return err
			}
			if policy.RepoFile != "" && repoFile != "" && policy.RepoFile != repoFile {
				return errors.New(name + " names another repo-file; the policies of one backtest must share it")
			}
			repoFile = cmp.Or(repoFile, policy.RepoFile)
			replay.Candidates = append(replay.Candidates, backtest.Candidate{Name: name, Policy: policy})
		}
		r, err := replay.Run(ctx, j.source)
		j.progress.clear()
		if errors.Is(err, sweep.ErrSetup) {
			return err
		}
		r.Targets = j.origin.Targets
		if j.snapshot != nil && !j.snapshot.Closed {
			r.Caveats = append([]string{lacksClosed}, r.Caveats...)
			say("warning: " + lacksClosed)
		}
		return errors.Join(out.Show(r), verdict(r.Errors))
	})
	return cmd
}
