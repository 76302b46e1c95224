package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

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
