package cli

import (
	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// jobFlags say what a command works on, where, and under which policy. A command takes only those that it uses.
type jobFlags struct {
	policy *policyChoice
	github *connection

	snapshotFile string
	limit        parsed[int]
	shard        parsed[target.Shard]
	at           parsed[moment]
	dryRun       bool
}

func takeJob(cmd *cobra.Command, b build, extras ...func(*jobFlags, *cobra.Command)) *jobFlags {
	f := &jobFlags{policy: takePolicy(cmd, b.builtin), github: takeConnection(cmd, b.version)}
	for _, take := range extras {
		take(f, cmd)
	}
	return f
}

func withShard(f *jobFlags, cmd *cobra.Command) {
	f.shard.define(cmd, "shard", "I/N", "", target.ParseShard, "take only this share of the repositories, I from 0")
}

func withSnapshot(f *jobFlags, cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.snapshotFile, "snapshot", "", "read this snapshot `FILE` instead of GitHub")
}

func withAt(f *jobFlags, cmd *cobra.Command) {
	f.at.define(cmd, "at", "DATE", "", parseDay,
		"decide for this later day, YYYY-MM-DD, as if nothing happened until then")
}

func withDryRun(f *jobFlags, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would be done")
}

func withLimit(f *jobFlags, cmd *cobra.Command) {
	f.limit.define(cmd, "limit", "N", "", policyfile.ParseLimit,
		"change at most this many items, or \"unlimited\" (default the policy's)", "unlimited")
}
