package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/importer"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const (
	defaultPolicyFile = "policy.yaml"
	builtinPolicyName = "builtin"
)

// policy returns the policy that the flags choose, and its name. A sweep that
// writes never falls back on the built-in one, since a missing file may mean a missing checkout.
func (a *app) policy(writes bool) (*lifecycle.Policy, string, error) {
	name := cmp.Or(a.policyFile, defaultPolicyFile)
	policy, err := a.readPolicy(name)
	if !errors.Is(err, fs.ErrNotExist) || a.policyFile != "" {
		return policy, name, err
	}
	const missing = "there is no policy.yaml here"
	if _, err := os.Stat("policy.yml"); err == nil {
		return nil, "", errors.New(missing + ", but a policy.yml; rename it, or say --policy policy.yml")
	}
	if writes {
		return nil, "", errors.New(missing +
			`; write one with "reaper init", name one with --policy FILE, or say --policy builtin`)
	}
	say(missing + ", so the built-in policy is used")
	policy, err = a.readPolicy(builtinPolicyName)
	return policy, builtinPolicyName, err
}

func (a *app) readPolicy(name string) (*lifecycle.Policy, error) {
	if name == builtinPolicyName {
		return policyfile.Parse(name, bytes.NewReader(nil), a.builtin)
	}
	return reading(name, func(r io.Reader) (*lifecycle.Policy, error) {
		text := bufio.NewReader(r)
		if _, err := text.Peek(1); errors.Is(err, io.EOF) { // A failed `init > policy.yaml` leaves it so.
			say(name + " is empty, so every key has its built-in value")
		}
		return policyfile.Parse(name, text, a.builtin)
	})
}

// open takes "-" for standard input.
func open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(name)
}

func reading[T any](name string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := open(name)
	if err != nil {
		return value, err
	}
	value, err = read(file)
	return value, errors.Join(err, file.Close())
}

func (a *app) checkCommand() *cobra.Command {
	var repo, ownFile string
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate the policy and say it in words",
		Example: `  reaper check
  reaper check --repo acme/app
  reaper check --repo-file .github/reaper.yaml`,
		Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				a.policyFile = args[0]
			}
			policy, name, err := a.policy(false)
			if err == nil && repo+ownFile != "" {
				policy, err = a.policyOfRepo(policy, repo, ownFile)
			}
			if err != nil {
				return err
			}
			heading := []string{cmp.Or(ownFile, name) + " is valid.", ""}
			err = printLines(append(heading, policyfile.Describe(policy)...)...)
			for _, warning := range policyfile.Warnings(policy) {
				say("warning: " + warning)
			}
			return err
		},
	}
	a.takePolicy(cmd)
	cmd.Flags().StringVar(&repo, "repo", "", "say the policy of this `OWNER/REPO`, with its layers")
	cmd.Flags().StringVar(&ownFile, "repo-file", "", "check this `FILE` as a repository's own layer of the policy")
	return cmd
}

// policyOfRepo applies the layers for a repository, with ownFile as its own unless that is "".
func (a *app) policyOfRepo(policy *lifecycle.Policy, repo, ownFile string) (*lifecycle.Policy, error) {
	if t, err := target.Parse(repo); repo != "" && (err != nil || t.Number != 0 || t.IsPattern()) {
		return nil, errors.New("--repo takes one repository, as OWNER/REPO")
	} else if repo != "" {
		repo = t.Repo()
	}
	if ownFile == "" && policy.ForRepo == nil {
		return policy, nil
	}
	if ownFile == "" {
		return policy.ForRepo(repo, "", "")
	}
	if policy.RepoFile == "" {
		say("the policy names no repo-file, so " + ownFile + " is checked over the built-in policy")
		var err error
		if policy, err = policyfile.Parse("", strings.NewReader("repo-file: x"), a.builtin); err != nil {
			return nil, err
		}
	}
	text, err := reading(ownFile, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(io.LimitReader(r, policyfile.LargestFile+1))
	})
	if err != nil {
		return nil, err
	}
	return policy.ForRepo(repo, ownFile, string(text))
}

func (a *app) initCommand() *cobra.Command {
	var preset, source string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Print a policy: a preset, or one imported from another stale bot",
		Example: `  reaper init --preset considerate > policy.yaml
  reaper init --import .github/workflows/stale.yml > policy.yaml`,
		Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			var text []byte
			switch {
			case source == "":
				text, err = policyfile.Preset(cmp.Or(preset, policyfile.PresetNames[0]), a.builtin)
			case preset != "":
				err = errors.New("give --preset or --import, not both")
			default:
				text, err = reading(source, func(r io.Reader) ([]byte, error) {
					text, warnings, err := importer.Convert(source, r)
					for _, warning := range warnings {
						say("warning: " + warning)
					}
					return text, err
				})
			}
			if err != nil {
				return err
			}
			_, err = os.Stdout.Write(text)
			return failedOutput(err)
		},
	}
	cmd.Flags().StringVar(&preset, "preset", "", "the preset's `NAME`: "+strings.Join(policyfile.PresetNames, ", "))
	cmd.Flags().StringVar(&source, "import", "",
		"a workflow that uses actions/stale, or the `FILE` of probot/stale or probot/no-response")
	complete(cmd, "preset", policyfile.PresetNames...)
	return cmd
}

// say tells the operator something on standard error.
func say(message string) { fmt.Fprintln(os.Stderr, "reaper: "+inert.Line(message)) }
