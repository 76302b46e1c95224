package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

const (
	defaultPolicyFile = "policy.yaml"
	builtinPolicyName = "builtin"
)

// A policyChoice is the flag that names the policy.
type policyChoice struct {
	builtin []byte
	file    string
}

func takePolicy(cmd *cobra.Command, builtin []byte) *policyChoice {
	p := &policyChoice{builtin: builtin}
	cmd.Flags().StringVar(&p.file, "policy", "", "the policy `FILE`, or \"builtin\" (default policy.yaml)")
	cobra.CheckErr(cmd.MarkFlagFilename("policy", "yaml", "yml"))
	return p
}

// chosen returns the policy that the flags choose, and its name. A sweep that
// writes never falls back on the built-in one, since a missing file may mean a missing checkout.
func (p *policyChoice) chosen(writes bool) (*policy.Policy, string, error) {
	name := cmp.Or(p.file, defaultPolicyFile)
	policy, err := p.read(name)
	if !errors.Is(err, fs.ErrNotExist) || p.file != "" {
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
	policy, err = p.read(builtinPolicyName)
	return policy, builtinPolicyName, err
}

func (p *policyChoice) read(name string) (*policy.Policy, error) {
	if name == builtinPolicyName {
		return policyfile.Parse(name, bytes.NewReader(nil), p.builtin)
	}
	return reading(name, func(r io.Reader) (*policy.Policy, error) {
		text := bufio.NewReader(r)
		if _, err := text.Peek(1); errors.Is(err, io.EOF) { // A failed `init > policy.yaml` leaves it so.
			say(name + " is empty, so every key has its built-in value")
		}
		return policyfile.Parse(name, text, p.builtin)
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
