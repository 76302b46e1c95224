package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/backtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/diff"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/outcomes"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/snapshot"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func explainCommand(cmd *cobra.Command, b build) {
	cmd.Use = "explain OWNER/REPO#N"
	cmd.Short = "Show one item's history, what counted, and what comes when"
	cmd.Example = "  reaper explain 'acme/app#12'"
	cmd.Args = takes(1, 1)
	f := addJobFlags(cmd, b, "format", "snapshot", "at")
	cmd.Flag("format").Usage = "text or json"
	cmd.RunE = f.readOnly(func(ctx context.Context, j *job) error {
		if t := j.Scope.Targets[0]; t.Number == 0 {
			return fmt.Errorf("%s is not one item; name it as owner/repo#12, or by its web address", t)
		}
		if format := f.format.value; format != report.Text && format != report.JSON {
			return errors.New("explain prints text or json")
		}
		explanation, err := j.Explain(ctx, j.source)
		if err != nil {
			return stopped(err)
		}
		explanation.Origin = j.origin
		return f.Show(explanation)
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
	f := addJobFlags(cmd, b, "format", "shard", "snapshot")
	cmd.Flags().StringArrayVar(&others, "compare", nil, "set this policy `FILE` beside it; may be repeated")
	since.define(cmd, "since", "TIME", "", parseSince, "replay only items opened since then: 365d, a date or a time")
	cmd.RunE = f.readOnly(func(ctx context.Context, j *job) error {
		candidates := []backtest.Candidate{{Name: j.origin.Policy, Policy: j.Policy}}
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
			candidates = append(candidates, backtest.Candidate{Name: name, Policy: policy})
		}
		r, err := backtest.Run(ctx, j.Sweep, j.source, since.value, candidates...)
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
		return errors.Join(f.Show(r), failureOf(r.Errors))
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
	f := addJobFlags(cmd, b, "format", "shard", "snapshot")
	since.define(cmd, "since", "TIME", "90d", parseSince, "look at the steps since then: 7d, 2w, a date or a time")
	cmd.RunE = f.readOnly(func(ctx context.Context, j *job) error {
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
		return errors.Join(f.Show(r), failureOf(r.Errors))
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
	f := addJobFlags(cmd, b, "shard")
	cmd.Flags().BoolVar(&closed, "closed", false, "include every closed item, as a backtest needs")
	cmd.RunE = f.readOnly(func(ctx context.Context, j *job) error {
		problems, err := snapshot.Write(ctx, os.Stdout, j.source, j.Sweep, closed)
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

type diffFlags struct {
	*jobFlags
	from, ownFile string
	args          []string
}

func diffCommand(cmd *cobra.Command, b build) {
	cmd.Use = "diff [TARGET...] --from OLD.yaml"
	cmd.Short = "Show whose fate a change of policy changes, and which comments"
	cmd.Long = `Decide each item under an old policy and under --policy, and list those whose fate differs.
Dates take no account of limits. Nothing is written. It exits 0 whatever it finds.` + aboutTargets
	cmd.Example = `  git show main:policy.yaml | reaper diff acme --from -
  reaper diff acme/app --repo-file .github/reaper.yaml`
	f := &diffFlags{jobFlags: addJobFlags(cmd, b, "format", "shard", "snapshot")}
	cmd.Flags().StringVar(&f.from, "from", "", "the old policy's `FILE`, or \"builtin\"")
	cmd.Flags().StringVar(&f.ownFile, "repo-file", "", "try this `FILE` as the one target's own layer of the policy")
	cmd.PreRunE, cmd.RunE = f.prepare, f.readOnly(f.compare)
}

func (f *diffFlags) prepare(_ *cobra.Command, args []string) error {
	fromInput := 0
	for _, file := range []string{f.from, f.ownFile, f.policy.file, f.snapshotFile} {
		if file == "-" {
			fromInput++
		}
	}
	switch {
	case f.from == "" && f.ownFile == "":
		return errors.New("name the old policy with --from FILE, or a repository's new file with --repo-file FILE")
	case fromInput > 1:
		return errors.New("only one file can come from standard input")
	}
	f.args, f.policy.takesLayers = args, f.ownFile != ""
	return nil
}

func (f *diffFlags) compare(ctx context.Context, j *job) error {
	c, err := f.sides(j.Sweep)
	if err != nil {
		return err
	}
	d, err := c.Run(ctx, j.source)
	j.progress.clear()
	if errors.Is(err, tracker.ErrSetup) {
		return err
	}
	if len(d.Targets) > 0 {
		j.origin.Targets = d.Targets
	}
	d.Origin, d.From, d.RepoFile = j.origin, cmp.Or(f.from, j.origin.Policy), f.ownFile
	return errors.Join(f.Show(d), failureOf(d.Errors))
}

// sides gives each policy the targets and the exclusions that a plan under it would have.
func (f *diffFlags) sides(s sweep.Sweep) (c diff.Comparison, err error) {
	c = diff.Comparison{Old: s, New: s, Comments: true}
	if f.from != "" {
		if c.Old.Policy, err = f.policy.read(f.from); err != nil {
			return c, err
		}
		c.Old.Scope.Exclude = c.Old.Policy.Exclude
		if targets, err := f.targets(f.args, c.Old.Policy); err == nil { // or else it was given its targets in each run
			c.Old.Scope.Targets = targets
		}
	}
	if f.ownFile != "" {
		c.Old.Scope.Targets = s.Scope.Targets
		c.New.Policy, err = f.withOwnFile(s.Policy, s.Scope.Targets)
	} else if was, is := c.Old.Policy.RepoFile, s.Policy.RepoFile; was != "" && is != "" && was != is {
		err = errors.New(f.from + " names another repo-file; try each repository's new file with --repo-file")
	}
	return c, err
}

// withOwnFile returns the whole policy of the one target, so that the file which it has now is not read.
func (f *diffFlags) withOwnFile(p *policy.Policy, targets []target.Target) (*policy.Policy, error) {
	if len(targets) != 1 || targets[0].IsPattern() {
		return nil, errors.New("--repo-file takes one repository as the target, as OWNER/REPO")
	}
	if p.RepoFile == "" {
		say("warning: the policy names no repo-file, so no run would read " + f.ownFile)
	}
	text, err := readYAMLFile(f.ownFile)
	if err != nil {
		return nil, err
	}
	if p, err = p.ForRepo(targets[0].Repo(), f.ownFile, string(text)); err == nil {
		p.RepoFile = ""
	}
	return p, err
}
