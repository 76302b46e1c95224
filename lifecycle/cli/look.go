package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/backtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/outcomes"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/snapshot"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func explainCommand(cmd *cobra.Command, b build) {
	cmd.Use = "explain OWNER/REPO#N"
	cmd.Short = "Show one item's history, what counted, and what comes when"
	cmd.Example = "  reaper explain 'acme/app#12'"
	cmd.Args = takes(1, 1)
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
}

func backtestCommand(cmd *cobra.Command, b build) {
	var others []string
	var since parsed[moment]
	cmd.Use = "backtest [TARGET...]"
	cmd.Short = "Replay the policy over past history, and count the closes you would regret"
	cmd.Long = "Replay the policy over past history: what would it have closed, and what did people come back to?" +
		aboutTargets
	cmd.Example = `  reaper backtest acme/app --compare gentler.yaml
  reaper backtest acme/app --format html > backtest.html`
	f, out := takeJob(cmd, b, withShard, withSnapshot), takeOutput(cmd)
	cmd.Flags().StringArrayVar(&others, "compare", nil, "set this policy `FILE` beside it; may be repeated")
	since.define(cmd, "since", "TIME", "", parseSince, "replay only items opened since then: 365d, a date or a time")
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		replay := backtest.Backtest{
			Candidates: []backtest.Candidate{{Name: j.origin.Policy, Policy: j.Policy}},
			Scope:      j.Scope, Since: since.value, Now: j.Now, Progress: j.Progress,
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
		if errors.Is(err, tracker.ErrSetup) {
			return err
		}
		if r.OpenedSince.After(r.At) {
			return sinceInFuture(since, r.At)
		}
		r.Targets = j.origin.Targets
		if j.snapshot != nil && !j.snapshot.Closed {
			r.Caveats = append([]string{lacksClosed}, r.Caveats...)
			say("warning: " + lacksClosed)
		}
		return errors.Join(out.Show(r), verdict(r.Errors))
	})
}

func outcomesCommand(cmd *cobra.Command, b build) {
	var since parsed[moment]
	cmd.Use = "outcomes [TARGET...]"
	cmd.Short = "Show what really came of the reaper's steps: rescues, closes and protests"
	cmd.Long = "Count the items that were marked, rescued, closed and reopened, and list the closed ones\n" +
		"on which a person has commented since. Nothing is written." + aboutTargets
	cmd.Example = `  reaper outcomes acme
  reaper outcomes acme/app --since 2w --format markdown`
	f, out := takeJob(cmd, b, withShard, withSnapshot), takeOutput(cmd)
	since.define(cmd, "since", "TIME", "90d", parseSince, "look at the steps since then: 7d, 2w, a date or a time")
	cmd.RunE = f.looking(func(ctx context.Context, j *job) error {
		r, err := outcomes.Find(ctx, j.Sweep, j.source, since.value)
		j.progress.clear()
		if errors.Is(err, tracker.ErrSetup) {
			return err
		}
		if r.Since.After(r.At) {
			return sinceInFuture(since, r.At)
		}
		r.Origin = j.origin
		if j.snapshot != nil && !j.snapshot.Closed {
			r.Warnings = append(r.Warnings, lacksClosed)
		}
		return errors.Join(out.Show(r), verdict(r.Errors))
	})
}

func sinceInFuture(since parsed[moment], now time.Time) error {
	return fmt.Errorf("--since %s lies in the future; it is now %s", since.text, now.Format(time.RFC3339))
}

func snapshotCommand(cmd *cobra.Command, b build) {
	var closed bool
	cmd.Use = "snapshot [TARGET...]"
	cmd.Short = "Save items and their histories, to try policies without a token"
	cmd.Long = "Write items and their histories to standard output, for --snapshot on plan, explain and backtest." +
		aboutTargets
	cmd.Example = `  reaper snapshot acme/app --closed > app.json
  reaper backtest --snapshot app.json`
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
}
