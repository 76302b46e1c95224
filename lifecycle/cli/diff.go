package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/diff"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

type diffFlags struct {
	*jobFlags
	*output
	from, ownFile string
}

func diffCommand(cmd *cobra.Command, b build) {
	cmd.Use = "diff [TARGET...] --from OLD.yaml"
	cmd.Short = "Show whose fate a change of policy changes, and which comments"
	cmd.Long = `Decide each item under an old policy and under --policy, and list those whose fate differs.
Dates take no account of limits. Nothing is written. It exits 0 whatever it finds.` + aboutTargets
	cmd.Example = `  git show main:policy.yaml | reaper diff acme --from -
  reaper diff acme/app --repo-file .github/reaper.yaml`
	f := &diffFlags{jobFlags: takeJob(cmd, b, withShard, withSnapshot), output: takeOutput(cmd)}
	cmd.Flags().StringVar(&f.from, "from", "", "the old policy's `FILE`, or \"builtin\"")
	cmd.Flags().StringVar(&f.ownFile, "repo-file", "", "try this `FILE` as the one target's own layer of the policy")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.compare(cmd.Context(), args) }
}

func (f *diffFlags) compare(ctx context.Context, args []string) error {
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
	f.policy.takesLayers = f.ownFile != ""
	j, err := f.newJob(args, false)
	if err != nil {
		return err
	}
	defer j.close()
	c, err := f.sides(j.Sweep, args)
	if err != nil {
		return err
	}
	ctx, cancel := f.github.withTimeout(ctx)
	defer cancel()
	d, err := c.Run(ctx, j.source)
	j.progress.clear()
	if errors.Is(err, tracker.ErrSetup) {
		return err
	}
	if len(d.Targets) > 0 {
		j.origin.Targets = d.Targets
	}
	d.Origin, d.From, d.RepoFile = j.origin, cmp.Or(f.from, j.origin.Policy), f.ownFile
	return errors.Join(f.Show(d), failedOutput(appendTo("GITHUB_STEP_SUMMARY", func(file *os.File) error {
		used, _ := file.Seek(0, io.SeekEnd) // What has no end to seek holds no earlier text.
		return report.DiffSummary(file, d, summaryLimit-1-int(used))
	})), verdict(d.Errors))
}

// sides gives each policy the targets and the exclusions that a plan under it would have.
func (f *diffFlags) sides(s sweep.Sweep, args []string) (c diff.Comparison, err error) {
	c = diff.Comparison{Old: s, New: s, Comments: true}
	if f.from != "" {
		if c.Old.Policy, err = f.policy.read(f.from); err != nil {
			return c, err
		}
		c.Old.Scope.Exclude = c.Old.Policy.Exclude
		if targets, err := f.targets(args, c.Old.Policy); err == nil { // or else it was given its targets in each run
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
