package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	defaultPolicyFile = "policy.yaml"
	builtinPolicyName = "builtin"
)

// A policyChoice is the flag that names the policy.
type policyChoice struct {
	builtin []byte
	file    string
	// takesLayers lets a policy take a repository's own file, even if it names none.
	takesLayers bool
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
	} else if writes {
		return nil, "", errors.New(missing +
			`; write one with "reaper init", name one with --policy FILE, or say --policy builtin`)
	}
	say(missing + ", so the built-in policy is used")
	policy, err = p.read(builtinPolicyName)
	return policy, builtinPolicyName, err
}

func (p *policyChoice) read(name string) (*policy.Policy, error) {
	parse := policyfile.Parse
	if p.takesLayers {
		parse = policyfile.ParseForLayers
	}
	if name == builtinPolicyName {
		return parse(name, bytes.NewReader(nil), p.builtin)
	}
	return reading(name, func(r io.Reader) (*policy.Policy, error) {
		text := bufio.NewReader(r)
		if _, err := text.Peek(1); errors.Is(err, io.EOF) { // A failed `init > policy.yaml` leaves it so.
			say(name + " is empty, so every key has its built-in value")
		}
		return parse(name, text, p.builtin)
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

// A keptPolicy is the last good policy that `serve` has read, with the targets that go with it.
type keptPolicy struct {
	flags *jobFlags
	args  []string
	log   *slog.Logger

	policy  *policy.Policy
	name    string
	targets []target.Target

	file    string // It is empty if there is nothing to read again.
	wasRead bool   // The file has held a policy at some time.
	fault   string // Why the file cannot be used now; empty if it can.
}

var errEmptyPolicy = errors.New("the file sets no key")

// keepPolicy reads the policy at start-up, when a fault in it is still an error.
func keepPolicy(f *jobFlags, args []string, log *slog.Logger) (*keptPolicy, error) {
	j, err := f.newJob(args, !f.dryRun)
	if err != nil {
		return nil, err
	}
	j.close()
	k := &keptPolicy{flags: f, args: args, log: log, policy: j.Policy, name: j.origin.Policy, targets: j.Scope.Targets}
	if file := cmp.Or(f.policy.file, defaultPolicyFile); isStream(file) {
		log.Info("the policy came from standard input or a pipe, so it is kept until a restart")
	} else if file != builtinPolicyName {
		k.file = file
	}
	k.reload()
	return k, nil
}

// isStream reports whether a file can be read only once, as standard input and a pipe can.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// reload takes what the file holds now, if that is a good policy. It logs a fault once, and again when it is gone.
func (k *keptPolicy) reload() {
	if k.file == "" {
		return
	}
	switch err := k.read(); {
	case err == nil:
		if k.fault != "" {
			k.log.Info("the policy file is good again, and is used")
		}
		k.wasRead, k.fault = true, ""
	case !k.wasRead && (errors.Is(err, errEmptyPolicy) || errors.Is(err, fs.ErrNotExist)):
		k.fault = "" // It was like this at start-up, which has said so.
	case err.Error() != k.fault:
		k.fault = err.Error()
		k.log.Error("the last good policy is kept", "cause", err)
	}
}

// read refuses a file with no key. That would mean the built-in policy, and is what a failed copy leaves behind.
func (k *keptPolicy) read() error {
	p, err := reading(k.file, func(r io.Reader) (*policy.Policy, error) {
		var text bytes.Buffer
		if root, err := policyfile.ReadYAML(k.file, io.TeeReader(r, &text)); root == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s is empty: %w", k.file, errEmptyPolicy))
		}
		return policyfile.Parse(k.file, &text, k.flags.policy.builtin)
	})
	if err != nil {
		return err
	}
	targets, err := k.flags.targets(k.args, p)
	if err == nil {
		k.policy, k.name, k.targets = p, k.file, targets
	}
	return err
}
