package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

func checkCommand(b build) *cobra.Command {
	var repo, ownFile string
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate the policy and say it in words",
		Example: `  reaper check
  reaper check --repo acme/app
  reaper check --repo-file .github/reaper.yaml`,
		Args: takes(0, 1),
	}
	choice := takePolicy(cmd, b.builtin)
	cmd.Flags().StringVar(&repo, "repo", "", "say the policy of this `OWNER/REPO`, with its layers")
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
		heading := []string{cmp.Or(ownFile, name) + " is valid.", ""}
		err = printLines(append(heading, policyfile.Describe(p)...)...)
		for _, warning := range policyfile.Warnings(p) {
			say("warning: " + warning)
		}
		return err
	}
	return cmd
}

// policyOfRepo applies the layers for a repository, with ownFile as its own unless that is "".
func policyOfRepo(p *policy.Policy, repo, ownFile string, builtin []byte) (*policy.Policy, error) {
	if t, err := target.Parse(repo); repo != "" && (err != nil || t.Number != 0 || t.IsPattern()) {
		return nil, errors.New("--repo takes one repository, as OWNER/REPO")
	} else if repo != "" {
		repo = t.Repo()
	}
	if ownFile == "" && p.ForRepo == nil {
		return p, nil
	}
	if ownFile == "" {
		return p.ForRepo(repo, "", "")
	}
	if p.RepoFile == "" {
		say("the policy names no repo-file, so " + ownFile + " is checked over the built-in policy")
		var err error
		if p, err = policyfile.Parse("", strings.NewReader("repo-file: x"), builtin); err != nil {
			return nil, err
		}
	}
	text, err := reading(ownFile, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(io.LimitReader(r, policyfile.LargestFile+1))
	})
	if err != nil {
		return nil, err
	}
	return p.ForRepo(repo, ownFile, string(text))
}
