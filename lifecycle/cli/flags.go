package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// flags holds what the command line and the variables have set.
type flags struct {
	policyFile, snapshotFile string
	format                   parsed[report.Format]
	limit                    parsed[int]
	shard                    parsed[target.Shard]
	at                       parsed[func(now time.Time) time.Time]
	dryRun                   bool

	schedule            parsed[cron.Schedule]
	listen              string
	recent, answerEvery parsed[time.Duration]

	graphQLURL, tokenFile, appKeyFile string
	appID                             int64
	writeInterval, maxWait, timeout   parsed[time.Duration]
	secret                            string // The token or key that was last read from its file.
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

func (f *flags) takePolicy(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.policyFile, "policy", "", "the policy `FILE`, or \"builtin\" (default policy.yaml)")
	cobra.CheckErr(cmd.MarkFlagFilename("policy", "yaml", "yml"))
}

func (f *flags) takeFormat(cmd *cobra.Command) {
	f.format.define(cmd, "format", "FORMAT", "text", report.ParseFormat,
		"text, json, markdown or html", "text", "json", "markdown", "html")
}

func (f *flags) takeSweep(cmd *cobra.Command) {
	f.takeGitHub(cmd)
	f.takeFormat(cmd)
	f.takeShard(cmd)
	f.takeDryRun(cmd)
	f.limit.define(cmd, "limit", "N", "", policyfile.ParseLimit,
		"change at most this many items, or \"unlimited\" (default the policy's)", "unlimited")
}

func (f *flags) takeShard(cmd *cobra.Command) {
	f.shard.define(cmd, "shard", "I/N", "", target.ParseShard, "take only this share of the repositories, I from 0")
}

func (f *flags) takeSnapshot(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.snapshotFile, "snapshot", "", "read this snapshot `FILE` instead of GitHub")
}

func (f *flags) takeAt(cmd *cobra.Command) {
	f.at.define(cmd, "at", "DATE", "", parseDay,
		"decide for this later day, YYYY-MM-DD, as if nothing happened until then")
}

func (f *flags) takeDryRun(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would be done")
}

func (f *flags) takeGitHub(cmd *cobra.Command) {
	f.takePolicy(cmd)
	set := cmd.Flags()
	set.StringVar(&f.graphQLURL, "graphql-url", "",
		"GitHub's GraphQL `URL` (default $GITHUB_GRAPHQL_URL, else github.com's)")
	set.StringVar(&f.tokenFile, "token-file", "",
		"read the token from this `FILE` (default $GITHUB_TOKEN, else $GH_TOKEN)")
	set.Int64Var(&f.appID, "app-id", 0, "sign in as the GitHub App with this `ID`")
	set.StringVar(&f.appKeyFile, "app-key-file", "", "the App's private key `FILE`")
	f.writeInterval.define(cmd, "write-interval", "D", "1s", parseDuration,
		"pause between writes, if any; 0 turns off all pacing, of reads too, for a local server")
	f.maxWait.define(cmd, "max-wait", "D", "10m", parseDuration,
		"the longest wait for a rate limit; past it, stop and report")
	f.timeout.define(cmd, "timeout", "D", "", parseDuration, "stop and report after this long")
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("write a length of time with its unit, such as 500ms, 30s, 10m or 2h")
	}
	return d, nil
}

const day = 24 * time.Hour

// parseSpan reads a length of time that may be in days or weeks.
func parseSpan(text string) (time.Duration, error) {
	span, _ := time.ParseDuration(text) // It is 0 if the text is not in Go's units.
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		digits, hasUnit := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(digits, 10, 64); hasUnit && err == nil && n <= uint64(math.MaxInt64/unit) {
			span = time.Duration(n) * unit
		}
	}
	if span <= 0 {
		return 0, errors.New("write a length of time over 0 with its unit, such as 30m, 6h, 7d or 2w")
	}
	return span, nil
}

// parseSince reads a moment: a length of time back from now, a date at midnight UTC, or an RFC 3339 time.
// The result takes now, since GitHub's clock is known only after its first reply.
func parseSince(text string) (func(now time.Time) time.Time, error) {
	if span, err := parseSpan(text); err == nil {
		return func(now time.Time) time.Time { return now.Add(-span) }, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.Parse(layout, text); err == nil {
			return func(time.Time) time.Time { return moment }, nil
		}
	}
	return nil, errors.New("write how long ago, such as 30m, 6h, 7d or 2w; a date, such as 2026-03-01; " +
		"or a time, such as 2026-03-01T14:30:00Z")
}
