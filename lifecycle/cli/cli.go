// Package cli is the reaper's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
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
	root := rootCommand(newBuild(builtin, version, commit))
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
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

func rootCommand(b build) *cobra.Command {
	root := &cobra.Command{
		Use:   "reaper",
		Short: "Move idle GitHub issues and pull requests to stale, rotten and closed, with fair warning",
		Long: `The reaper moves idle GitHub issues and pull requests to stale, rotten and closed,
by a YAML policy, and never without fair warning. Start with "reaper demo".

Each flag can also be set as a variable: --write-interval is REAPER_WRITE_INTERVAL.
Exit status: 0 done; 1 something failed or was cut short; 2 bad usage, policy or credentials.`,
		Version:           b.versionLine(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return flagsFromEnvironment(cmd.Flags()) },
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
		planCommand, diffCommand, explainCommand, backtestCommand, outcomesCommand, snapshotCommand)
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

func newBuild(builtin []byte, version, commit string) build {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = cmp.Or(commit, setting.Value)
			}
		}
	}
	return build{builtin, cmp.Or(version, "devel"), cmp.Or(commit, "unknown")}
}

func (b build) versionLine() string {
	return fmt.Sprintf("reaper %s, commit %s, %s %s/%s",
		b.version, b.commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
