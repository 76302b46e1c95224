package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/demo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/preview"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/importer"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

func demoCommand(cmd *cobra.Command, b build) {
	cmd.Use = "demo"
	cmd.Short = "Show the whole lifecycle on a built-in sample; needs no token or network"
	cmd.Long = `Sweep a made-up repository each day for some months, under the built-in policy
with a reminder and a lock.
As text it tells the story; in any other format it is the plan for the day after.`
	cmd.Args = takes(0, 0)
	out := addFormatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		policy, err := policyfile.Parse("demo", strings.NewReader(demo.Policy), b.builtin)
		if err != nil {
			return err
		}
		story, err := demo.Play(cmd.Context(), policy, time.Now())
		if err != nil {
			return stopped(err)
		}
		if out.format.value == report.Text {
			return printLines(story.Lines()...)
		}
		story.Plan.Policy = "the demo's policy"
		return out.Show(story.Plan)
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
