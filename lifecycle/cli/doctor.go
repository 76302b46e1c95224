package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/doctor"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const writingUntried = "A run would work, as far as reading shows. Writing is untried"

func doctorCommand(cmd *cobra.Command, b build) {
	var testRepo string
	cmd.Use = "doctor [TARGET...]"
	cmd.Short = "Check that a run would work, and name the remedy where it would not"
	cmd.Long = `Check the policy, the token, the server and the points that a run needs.
Nothing is written, except with --write-test. Exit status: 0 if no check fails, else 1.` + aboutTargets
	cmd.Example = `  reaper doctor acme/app
  reaper doctor --write-test acme/sandbox`
	f := addJobFlags(cmd, b, withShard)
	cmd.Flags().StringVar(&testRepo, "write-test", "",
		"open one issue in this `OWNER/REPO`, try each kind of write on it, and close it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if testRepo != "" {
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
	err         error
}

func (o *doctorOutput) tell(r doctor.Result) {
	o.bad = o.bad || r.Bad()
	o.broken = o.broken || r.Status == doctor.Broken
	switch {
	case o.err != nil:
	case r.Status == doctor.Verbatim:
		_, o.err = fmt.Fprintln(os.Stdout, r.Text)
	default:
		_, o.err = fmt.Fprintf(os.Stdout, "%-8s %-14s %s\n", r.Status, r.Check, inert.Line(r.Text))
	}
}

func (o *doctorOutput) failed(check string, err error) {
	if err != nil {
		o.tell(doctor.Result{Status: doctor.Failed, Check: check, Text: err.Error()})
	}
}

func (o *doctorOutput) verdict(version string) error {
	switch {
	case o.err != nil:
		return failedOutput(o.err)
	case !o.bad:
		return printLines("", o.sound)
	case o.broken:
		advice := "GitHub did not do as " + version + " assumes. Please paste these lines into a bug report."
		if err := printLines("", advice); err != nil {
			return err
		}
	}
	return incomplete{errors.New("a run would not work; see the lines that say FAILED or BROKEN")}
}
