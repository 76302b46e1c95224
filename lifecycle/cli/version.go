package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func buildInfo(version, commit string) (string, string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = cmp.Or(commit, setting.Value)
			}
		}
	}
	return cmp.Or(version, "devel"), cmp.Or(commit, "unknown")
}

func (b build) versionLine() string {
	return fmt.Sprintf("reaper %s, commit %s, %s %s/%s",
		b.version, b.commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand(b build) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and its commit",
		Args:  takes(0, 0),
		RunE:  func(*cobra.Command, []string) error { return printLines(b.versionLine()) },
	}
}
