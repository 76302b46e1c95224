// Package cli is the reaper's command line.
package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The exit statuses.
const (
	exitDone       = 0
	exitIncomplete = 1 // something failed, or the run was cut short
	exitUsage      = 2 // bad usage, policy or credentials; nothing was written
)

// An incomplete error came after the work began. Any other is one of usage.
type incomplete struct{ error }

// A build is what the binary was made with.
type build struct {
	builtin         []byte
	version, commit string
}

// Main runs the command that args name, on the process's standard streams and
// environment, and returns its exit status. builtin is the text of the built-in
// policy. An empty version or commit is taken from Go's build info.
func Main(ctx context.Context, args []string, builtin []byte, version, commit string) int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // a sweep mostly waits for GitHub, so memory is dearer than CPU
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = cmp.Or(commit, setting.Value)
			}
		}
	}
	root := rootCommand(build{builtin, cmp.Or(version, "devel"), cmp.Or(commit, "unknown")})
	root.SetArgs(args)
	err := execute(ctx, root)
	if err == nil {
		return exitDone
	}
	for line := range strings.Lines("reaper: " + strings.TrimSpace(err.Error())) {
		fmt.Fprintln(os.Stderr, inert.Line(strings.TrimSpace(line)))
	}
	if errors.As(err, new(incomplete)) {
		return exitIncomplete
	}
	return exitUsage
}

// writing is set once a command may write to GitHub. It must then be left to end its step and to report.
var writing atomic.Bool

// execute runs the command. After a signal it gives up on one that has written nothing and does not stop
// by itself, such as one that waits for standard input.
func execute(ctx context.Context, root *cobra.Command) error {
	const grace = time.Second
	writing.Store(false)
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
	}
	if writing.Load() {
		return <-done
	}
	return incomplete{fmt.Errorf("stopped, with nothing written: %w", context.Cause(ctx))}
}

func rootCommand(b build) *cobra.Command {
	root := &cobra.Command{
		Use:   "reaper",
		Short: "Move idle GitHub issues and pull requests to stale, rotten and closed, with fair warning",
		Long: `The reaper moves idle GitHub issues and pull requests to stale, rotten and closed,
by a YAML policy, and never without fair warning. Start with "reaper demo".

Each flag can also be set as a variable: --write-interval is REAPER_WRITE_INTERVAL.
Exit status: 0 done; 1 something failed or was cut short; 2 bad usage, policy or credentials.`,
		Version:       b.versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := flagsFromEnvironment(cmd.Flags())
			writing.Store(cmd.Flags().Changed("write-test")) // It has an issue to close again.
			return err
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	root.SetVersionTemplate("{{.Version}}\n")
	group := func(title string, commands ...func(*cobra.Command, build)) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, define := range commands {
			cmd := &cobra.Command{GroupID: title}
			define(cmd, b)
			root.AddCommand(cmd)
		}
	}
	group("Get started:", demoCommand, initCommand, checkCommand, doctorCommand)
	group("Look, and write nothing:",
		planCommand, inboxCommand, diffCommand, explainCommand, backtestCommand, outcomesCommand, snapshotCommand)
	group("Write to GitHub:", runCommand, serveCommand, undoCommand)
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version and its commit", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error { return printLines(b.versionLine()) },
	})
	return root
}

// takes checks the number of arguments, and shows the right form when it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) >= least && len(args) <= most {
			return nil
		}
		return fmt.Errorf("the form is: %s\n%s", cmd.UseLine(), cmd.Example)
	}
}

// flagsFromEnvironment takes an empty variable as unset, as a workflow's blank input is.
func flagsFromEnvironment(set *pflag.FlagSet) (err error) {
	set.VisitAll(func(f *pflag.Flag) {
		name := "REAPER_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && f.Name != "help" && f.Name != "version" {
			if bad := set.Set(f.Name, value); bad != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, bad))
			}
		}
	})
	return err
}

func (b build) versionLine() string {
	return fmt.Sprintf("reaper %s, commit %s, %s %s/%s",
		b.version, b.commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// parsed is a flag that is read by one of the project's own parsers.
type parsed[T any] struct {
	value T
	text  string // It is empty until the flag is set.
	kind  string
	parse func(string) (T, error)
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }
func (p *parsed[T]) given() bool    { return p.text != "" }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	p.value, err = p.parse(text)
	return err
}

func (p *parsed[T]) define(cmd *cobra.Command, name, kind, initial string, parse func(string) (T, error),
	usage string, choices ...string) {
	p.kind, p.parse = kind, parse
	if initial != "" {
		cobra.CheckErr(p.Set(initial))
	}
	cmd.Flags().Var(p, name, usage)
	complete(cmd, name, choices...)
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	offer := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, offer))
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("write a length of time with its unit, such as 500ms, 30s, 10m or 2h")
	}
	return d, nil
}

// parseSpan reads a length of time in Go's units, where m is minutes, or in those of a policy's waits.
func parseSpan(text string) (time.Duration, error) {
	span, err := time.ParseDuration(text)
	if hasUnit := strings.Trim(text, "0123456789. ") != ""; err != nil && hasUnit {
		if wait, _ := when.ParseWait(text); wait != when.Never { // It is 0 if the text is no wait.
			span = time.Duration(wait)
		}
	}
	if span <= 0 {
		return 0, errors.New("write a length of time over 0 with its unit, such as 30m, 6h, 7d, 2w or 3mo")
	}
	return span, nil
}

// A moment is a time that may depend on now, since GitHub's clock is known only after its first reply.
type moment = func(now time.Time) time.Time

// parseSince reads a moment: a length of time back from now, a date at midnight UTC, or an RFC 3339 time.
func parseSince(text string) (moment, error) {
	if span, err := parseSpan(text); err == nil {
		return func(now time.Time) time.Time { return now.Add(-span) }, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if exact, err := time.Parse(layout, text); err == nil {
			return func(time.Time) time.Time { return exact }, nil
		}
	}
	return nil, errors.New("write how long ago, such as 30m, 6h, 7d or 2w; a date, such as 2026-03-01; " +
		"or a time, such as 2026-03-01T14:30:00Z")
}

// parseDay reads --at. A date gets the time of day of now, so that it is a whole number of daily runs away.
func parseDay(text string) (moment, error) {
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return func(time.Time) time.Time { return exact }, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil, errors.New("write a date such as 2030-06-01")
	}
	return func(now time.Time) time.Time { return date.Add(now.Sub(now.Truncate(when.Day))) }, nil
}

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
	wasEmpty    bool // the file that was loaded sets no key
}

func addPolicyFlag(cmd *cobra.Command, builtin []byte) *policyChoice {
	p := &policyChoice{builtin: builtin}
	cmd.Flags().StringVar(&p.file, "policy", "", "the policy `FILE`, or \"builtin\" (default policy.yaml)")
	cobra.CheckErr(cmd.MarkFlagFilename("policy", "yaml", "yml"))
	return p
}

// chosen returns the policy that the flags choose, and its name. A sweep that
// writes never falls back on the built-in one, since a missing file may mean a missing checkout.
func (p *policyChoice) chosen(writes bool) (*policy.Policy, string, error) {
	name := cmp.Or(p.file, defaultPolicyFile)
	policy, err := p.load(name, writes)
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

func (p *policyChoice) read(name string) (*policy.Policy, error) { return p.load(name, false) }

var errEmptyPolicy = errors.New("it sets no key; for the built-in policy, write {} in it, or say --policy builtin")

// load refuses a file with no key if needsKey is set. A failed copy or `init > policy.yaml` leaves such a file.
func (p *policyChoice) load(name string, needsKey bool) (*policy.Policy, error) {
	parse := policyfile.Parse
	if p.takesLayers {
		parse = policyfile.ParseForLayers
	}
	if name == builtinPolicyName {
		return parse(name, bytes.NewReader(nil), p.builtin)
	}
	return reading(name, func(r io.Reader) (*policy.Policy, error) {
		var text bytes.Buffer
		switch root, err := policyfile.ReadYAML(name, io.TeeReader(r, &text)); {
		case err != nil:
			return nil, err
		case root == nil && needsKey:
			return nil, fmt.Errorf("%s is empty: %w", name, errEmptyPolicy)
		case root == nil:
			p.wasEmpty = true
			say(name + " is empty, so every key has its built-in value; a run would refuse it")
		}
		return parse(name, &text, p.builtin)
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

// isStream reports whether a file can be read only once, as standard input and a pipe can.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return name == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
