package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/demo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/doctor"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/preview"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/importer"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func demoCommand(cmd *cobra.Command, b build) {
	cmd.Use = "demo"
	cmd.Short = "Show the whole lifecycle on a built-in sample; needs no token or network"
	cmd.Long = `Sweep a made-up repository each day for some months, under the built-in policy
with a reminder and a lock.
As text it tells the story; in any other format it is the plan for the day after.`
	cmd.Args = takes(0, 0)
	out := addFormatFlag(cmd, b.version)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		story, plan, err := demo.Play(cmd.Context(), b.builtin, time.Now())
		if err != nil {
			return stopped(err)
		}
		if out.format.value == report.Text {
			return printLines(story...)
		}
		return out.Show(plan)
	}
}

// actionName is what the workflow has for `uses`. The owner of a copy puts that copy's name here.
const actionName = "acme/reaper@main"

const dailyWorkflow = `name: Reaper
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch: {inputs: {dry-run: {type: boolean, default: true}}}
permissions: {contents: read, issues: write, pull-requests: write}
concurrency: reaper
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ` + actionName + `
        with:
          policy-file: policy.yaml
          dry-run: ${{ inputs.dry-run }}
`

func initCommand(cmd *cobra.Command, b build) {
	var preset string
	var sources []string
	var workflow bool
	cmd.Use = "init"
	cmd.Short = "Print a policy: a preset, or one imported from other bots; or a workflow"
	cmd.Example = `  reaper init --preset considerate > policy.yaml
  reaper init --import .github > policy.yaml
  reaper init --workflow > .github/workflows/reaper.yml`
	cmd.Args = takes(0, 0)
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		var text []byte
		switch {
		case workflow && (preset != "" || sources != nil):
			err = errors.New("--workflow prints no policy; give --preset or --import in a command of its own")
		case workflow:
			if strings.HasPrefix(actionName, "acme/") {
				say(actionName + " is a sample; in the workflow, replace it with your own copy of the reaper")
			}
			text = []byte(dailyWorkflow)
		case sources == nil:
			text, err = policyfile.Preset(cmp.Or(preset, policyfile.PresetNames[0]), b.builtin)
		case preset != "":
			err = errors.New("give --preset or --import, not both")
		default:
			text, err = importPolicy(sources)
		}
		if err != nil {
			return err
		}
		_, err = os.Stdout.Write(text)
		return failedOutput(err)
	}
	cmd.Flags().StringVar(&preset, "preset", "", "the preset's `NAME`: "+strings.Join(policyfile.PresetNames, ", "))
	cmd.Flags().StringArrayVar(&sources, "import", nil,
		"the `PATH` of an old bot's workflow or file, or of a folder such as .github; may be repeated")
	cmd.Flags().BoolVar(&workflow, "workflow", false, "print a daily workflow for GitHub Actions, and no policy")
	complete(cmd, "preset", policyfile.PresetNames...)
}

func importPolicy(paths []string) ([]byte, error) {
	files, err := importer.Find(paths, readYAMLFile)
	if err != nil {
		return nil, err
	}
	text, warnings, err := importer.Convert(files...)
	for _, warning := range warnings {
		say("warning: " + warning)
	}
	return text, err
}

// readYAMLFile reads no more of a file than shows that it is too large.
func readYAMLFile(name string) ([]byte, error) {
	return reading(name, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(io.LimitReader(r, policyfile.LargestFile+1))
	})
}

func checkCommand(cmd *cobra.Command, b build) {
	var repo, ownFile string
	var comments bool
	cmd.Use = "check [FILE]"
	cmd.Short = "Validate the policy and say it in words"
	cmd.Example = `  reaper check
  reaper check --comments
  reaper check --repo acme/app
  reaper check --repo-file .github/reaper.yaml`
	cmd.Args = takes(0, 1)
	choice := addPolicyFlag(cmd, b.builtin)
	cmd.Flags().StringVar(&repo, "repo", "", "say the policy of this `OWNER/REPO`, with its layers")
	cmd.Flags().BoolVar(&comments, "comments", false, "print every comment that the policy can post, on sample items")
	cmd.Flags().StringVar(&ownFile, "repo-file", "", "check this `FILE` as a repository's own layer of the policy")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			choice.file = args[0]
		}
		p, name, err := choice.chosen(false)
		if err == nil && repo+ownFile != "" {
			p, err = policyOfRepo(p, repo, ownFile, b.builtin)
		}
		if err != nil {
			return err
		}
		said := policyfile.Describe(p)
		if comments {
			said = commentLines(preview.Comments(p, time.Now()))
		}
		err = printLines(append([]string{cmp.Or(ownFile, name) + " is valid.", ""}, said...)...)
		for _, warning := range policyfile.AllWarnings(p) {
			say("warning: " + warning)
		}
		return err
	}
}

// policyOfRepo applies the layers for a repository, with ownFile as its own unless that is "".
func policyOfRepo(p *policy.Policy, repo, ownFile string, builtin []byte) (*policy.Policy, error) {
	if t, err := target.Parse(repo); repo != "" && (err != nil || t.Number != 0 || t.IsPattern()) {
		return nil, errors.New("--repo takes one repository, as OWNER/REPO")
	} else if repo != "" {
		repo = t.Repo()
	}
	switch {
	case ownFile == "" && p.ForRepo == nil:
		return p, nil
	case ownFile == "":
		return p.ForRepo(repo, "", "")
	case p.RepoFile == "":
		say("the policy names no repo-file, so " + ownFile + " is checked over the built-in policy")
		var err error
		if p, err = policyfile.Parse("", strings.NewReader("repo-file: x"), builtin); err != nil {
			return nil, err
		}
	}
	text, err := readYAMLFile(ownFile)
	if err != nil {
		return nil, err
	}
	return p.ForRepo(repo, ownFile, string(text))
}

func commentLines(examples []result.Example) []string {
	if examples == nil {
		return []string{"It posts no comment."}
	}
	lines := []string{"Each different comment, on a sample item that is opened today:"}
	for _, e := range examples {
		lines = append(lines, "", e.About+":")
		for line := range strings.SplitSeq(e.Text, "\n") {
			lines = append(lines, "  | "+line)
		}
	}
	return lines
}

const writingUntried = "A run would work, as far as reading shows. Writing is untried"

func doctorCommand(cmd *cobra.Command, b build) {
	var testRepo string
	cmd.Use = "doctor [TARGET...]"
	cmd.Short = "Check that a run would work, and name the remedy where it would not"
	cmd.Long = `Check the policy, the token, the server and the points that a run needs.
Nothing is written, except with --write-test. Exit status: 0 if no check fails, else 1.` + aboutTargets
	cmd.Example = `  reaper doctor acme/app
  reaper doctor --write-test acme/sandbox`
	f := addJobFlags(cmd, b, "shard", "dry-run")
	cmd.Flag("dry-run").Usage = "refuse --write-test"
	cmd.Flags().StringVar(&testRepo, "write-test", "",
		"open one issue in this `OWNER/REPO`, try each kind of write on it, and close it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if testRepo != "" {
			if f.dryRun {
				return errors.New("--write-test writes, and this is a dry run; leave out one of the two")
			}
			t, err := f.targets([]string{testRepo}, &policy.Policy{})
			if err != nil || t[0].IsPattern() || t[0].Number != 0 {
				return errors.New("--write-test takes one repository, as OWNER/REPO")
			}
			testRepo = t[0].Repo()
		}
		out := doctorOutput{sound: writingUntried + "; see --write-test."}
		examine(cmd.Context(), f, args, testRepo, &out)
		return out.verdict(b.versionLine())
	}
}

func examine(ctx context.Context, f *jobFlags, args []string, testRepo string, out *doctorOutput) {
	progress := newProgress()
	p := examinePolicy(f.policy, out)
	client, notConnected := f.github.connect(progress.log)
	out.failed(doctor.Token, notConnected)
	if p == nil {
		return
	}
	if testRepo != "" && len(args) == 0 {
		args = []string{testRepo}
	}
	targets, err := f.targets(args, p)
	out.failed(doctor.Targets, err)
	if notConnected != nil || err != nil {
		return
	}

	ctx, cancel := f.github.withTimeout(ctx)
	defer cancel()
	examination := doctor.Examine(ctx, sweep.Sweep{
		Policy: p, Scope: target.Scope{Targets: targets, Exclude: p.Exclude, Shard: f.shard.value},
		Now: client.Now, Progress: progress, Log: progress.log,
	}, client)
	progress.clear()
	for _, r := range examination.Results() {
		if testRepo == "" || r.Check != doctor.Writing || r.Bad() {
			out.tell(r)
		}
	}
	if testRepo != "" {
		signal.Ignore(syscall.SIGPIPE) // A closed pipe must not end the test while its issue is open.
		out.sound = "A run would work."
		if slices.ContainsFunc(targets, func(t target.Target) bool { return !strings.EqualFold(t.Repo(), testRepo) }) {
			out.sound = writingUntried + " outside " + testRepo + "."
		}
		examination.WriteTest(ctx, testRepo, out.tell)
	}
}

// examinePolicy returns nil if there is no valid policy.
func examinePolicy(choice *policyChoice, out *doctorOutput) *policy.Policy {
	p, name, err := choice.chosen(false)
	if err != nil {
		out.failed(doctor.Policy, err)
		return nil
	}
	r := doctor.Result{Status: doctor.OK, Check: doctor.Policy, Text: name + " is valid"}
	if name == builtinPolicyName && choice.file == "" {
		r.Status = doctor.Failed // the other checks go on, under the built-in policy
		r.Text = `there is no policy.yaml, so a run would refuse; write one with "reaper init", ` +
			"or say --policy builtin"
	}
	if choice.wasEmpty {
		r.Status, r.Text = doctor.Failed, name+" is empty: "+errEmptyPolicy.Error()
	}
	out.tell(r)
	for _, warning := range policyfile.AllWarnings(p) {
		out.tell(doctor.Result{Status: doctor.Warning, Check: doctor.Policy, Text: warning})
	}
	return p
}

// A doctorOutput prints each result as it comes, and remembers the worst.
type doctorOutput struct {
	sound       string // the last line if nothing is bad
	bad, broken bool
	printed     strings.Builder
	err         error
}

func (o *doctorOutput) print(line string) {
	o.printed.WriteString(line + "\n")
	if o.err == nil {
		_, o.err = fmt.Fprintln(os.Stdout, line)
	}
}

func (o *doctorOutput) tell(r doctor.Result) {
	o.bad = o.bad || r.Bad()
	o.broken = o.broken || r.Status == doctor.Broken
	if r.Status == doctor.Verbatim {
		o.print(r.Text)
	} else {
		o.print(fmt.Sprintf("%-8s %-14s %s", r.Status, r.Check, inert.Line(r.Text)))
	}
}

func (o *doctorOutput) failed(check string, err error) {
	if err != nil {
		o.tell(doctor.Result{Status: doctor.Failed, Check: check, Text: err.Error()})
	}
}

func (o *doctorOutput) verdict(version string) error {
	switch {
	case !o.bad:
		o.print("\n" + o.sound)
	case o.broken:
		o.print("\nGitHub did not do as " + version + " assumes. Please paste these lines into a bug report.")
	}
	if err := errors.Join(o.err, appendTextSummary(o.printed.String())); err != nil || !o.bad {
		return failedOutput(err)
	}
	return incomplete{errors.New("a run would not work; see the lines that say FAILED or BROKEN")}
}
