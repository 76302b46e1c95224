package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/snapshot"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// jobFlags say what a command works on, where, and under which policy. A command takes only those that it uses.
type jobFlags struct {
	policy *policyChoice
	github *connection
	*output

	snapshotFile string
	limit        parsed[int]
	brake        parsed[*int]
	shard        parsed[target.Shard]
	at           parsed[moment]
	recent       parsed[time.Duration]
	within       parsed[time.Duration] // It makes a plan into a digest.
	dryRun       bool
}

// addJobFlags gives a command the flags of the policy and of the connection, and the optional ones that it names.
func addJobFlags(cmd *cobra.Command, b build, names ...string) *jobFlags {
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	f := &jobFlags{policy: addPolicyFlag(cmd, b.builtin), github: addConnectionFlags(cmd, b.version)}

	optional := &cobra.Command{}
	f.output = addFormatFlag(optional, b.version)
	optional.Flags().StringVar(&f.snapshotFile, "snapshot", "", "read this snapshot `FILE` instead of GitHub")
	optional.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would be done")
	f.shard.define(optional, "shard", "I/N", "", target.ParseShard,
		"take only this share of the repositories, I from 0")
	f.at.define(optional, "at", "DATE", "", parseDay,
		"decide for this later day, YYYY-MM-DD, as if nothing happened until then")
	f.limit.define(optional, "limit", "N", "", policyfile.ParseLimit,
		"change at most this many items, or \"unlimited\" (default the policy's)", "unlimited")
	f.brake.define(optional, "brake", "N", "", policyfile.ParseBrake,
		"only answer people if more items than this are due for idleness, or \"off\" (default the policy's)", "off")
	f.recent.define(optional, "recent", "D", "", parseSpan,
		"only answer people, on items updated in the last D, such as 30m or 7d; do nothing for idleness")
	for _, name := range names {
		cmd.Flags().AddFlag(optional.Flag(name))
	}
	return f
}

const lacksClosed = "The snapshot was taken without --closed, so it lacks the closed and merged items, " +
	"and the counts are too low."

// A job is the flags resolved for one piece of work. Making one sends no request.
type job struct {
	sweep.Sweep
	origin   result.Origin
	progress *progress

	source   tracker.Source
	host     *github.Client // It is nil when the source is a snapshot.
	snapshot *snapshot.File // It is nil when the source is GitHub.
	file     io.Closer
}

// newJob makes a job for the given targets, or else for the default ones.
func (f *jobFlags) newJob(args []string, writes bool) (*job, error) {
	p, name, err := f.policy.chosen(writes)
	if err != nil {
		return nil, err
	}
	targets, err := f.targets(args, p)
	if err != nil {
		return nil, err
	}
	return f.jobFor(p, name, targets)
}

func (f *jobFlags) jobFor(p *policy.Policy, policyName string, targets []target.Target) (*job, error) {
	if f.limit.given() {
		p.Limit = f.limit.value
	}
	if f.brake.given() {
		p.Brake = f.brake.value
	}
	progress := newProgress()
	scope := target.Scope{Targets: targets, Exclude: p.Exclude, Shard: f.shard.value}
	j := &job{
		Sweep:    sweep.Sweep{Policy: p, Scope: scope, Progress: progress, Log: progress.log},
		origin:   result.Origin{Targets: scope.Names(), Policy: policyName},
		progress: progress,
	}
	var err error
	if f.snapshotFile != "" {
		err = j.openSnapshot(f.snapshotFile)
	} else if j.host, err = f.github.connect(progress.log); err == nil {
		j.source, j.Now = j.host, j.host.Now
	}
	if err == nil && f.at.given() {
		future := futureSource{j.source, j.Now, f.at.value}
		j.source, j.Now, j.Ahead = future, future.now, true
	}
	return j, err
}

var tokenLike = regexp.MustCompile(`^(gh[pousr]|github_pat)_\S{16}`)

func (f *jobFlags) targets(args []string, p *policy.Policy) ([]target.Target, error) {
	switch repo := os.Getenv("GITHUB_REPOSITORY"); {
	case len(args) > 0:
	case len(p.Repos) > 0:
		args = p.Repos
	case f.snapshotFile != "": // No target means all that the snapshot holds.
	case repo != "":
		args = []string{repo}
	default:
		return nil, errors.New("name an owner or owner/repo to work on, or list them under repos in the policy")
	}
	targets := make([]target.Target, len(args))
	for i, arg := range args {
		if tokenLike.MatchString(arg) {
			return nil, errors.New("a target looks like a token; set GITHUB_TOKEN instead, " +
				"and never put one on the command line")
		}
		var err error
		if targets[i], err = target.Parse(arg); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// openSnapshot stops the clock at the time of the snapshot, which knows nothing of what came later.
func (j *job) openSnapshot(name string) error {
	if j.Scope.Shard.Count != 0 {
		return errors.New("--shard does not go with --snapshot; take a snapshot of each shard")
	}
	file, err := open(name)
	if err != nil {
		return err
	}
	if j.snapshot, err = snapshot.Open(name, file); err != nil {
		return errors.Join(err, file.Close())
	}
	j.file, j.source, j.origin.Snapshot = file, j.snapshot, j.snapshot.At.Truncate(time.Second)
	j.Now = func() time.Time { return j.snapshot.At }
	if len(j.origin.Targets) == 0 {
		j.origin.Targets = j.snapshot.Targets
	}
	return nil
}

func (j *job) close() {
	j.progress.clear()
	if j.file != nil {
		_ = j.file.Close() // It was only read.
	}
}

// stopped marks an error as incomplete work, unless it is one of usage.
func stopped(err error) error {
	if err == nil || errors.Is(err, tracker.ErrSetup) {
		return err
	}
	return incomplete{err}
}

// readOnly makes the job of a command that only reads, and runs it within --timeout.
func (f *jobFlags) readOnly(look func(context.Context, *job) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		j, err := f.newJob(args, false)
		if err != nil {
			return err
		}
		defer j.close()
		ctx, cancel := f.github.withTimeout(cmd.Context())
		defer cancel()
		return look(ctx, j)
	}
}

type planner func(context.Context, tracker.Source) *sweep.Plan

// carryOut makes a plan and, unless this is a dry run, applies it. Every sweep and undo writes through it.
func (f *jobFlags) carryOut(ctx context.Context, j *job, makePlan planner) (*result.Report, error) {
	defer j.close()
	ctx, cancel := f.github.withTimeout(ctx)
	defer cancel()
	if !f.dryRun {
		ctx, _ = j.progress.stderr.stopOnFailure(ctx) // It ends with its parent.
	}
	plan := makePlan(ctx, j.source)
	if !f.dryRun && !errors.Is(plan.Stopped, tracker.ErrSetup) {
		writing.Store(true)
		plan.Apply(ctx, j.host)
	}
	if errors.Is(plan.Stopped, tracker.ErrSetup) && !plan.Wrote() {
		return nil, plan.Stopped
	}
	plan.Report.Origin = j.origin
	if plan.Wrote() && plan.Report.Command == result.Sweep {
		plan.Report.WayBack = f.wayBack(plan.Report, j.Scope)
	}
	return plan.Report, nil
}

func (f *jobFlags) sweep(ctx context.Context, j *job) (*result.Report, error) {
	j.Writes = !f.dryRun
	r, err := f.carryOut(ctx, j, j.Plan)
	if err == nil {
		r.Warnings = append(r.Warnings, policyfile.Warnings(j.Policy)...)
	}
	return r, err
}

// A futureSource is a source as it would be on the day of --at, if nothing happened until then.
type futureSource struct {
	tracker.Source
	clock func() time.Time // The source's own.
	at    moment
}

func (f futureSource) now() time.Time {
	now := f.clock()
	return when.Later(now, f.at(now))
}

// List refuses a day in the past. It can tell only when the listing begins, since GitHub's clock is unknown before.
func (f futureSource) List(ctx context.Context, query tracker.Query, sink tracker.Sink) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var refusal error
	begin := sink.Begin
	sink.Begin = func(survey tracker.Survey) {
		if now := f.clock().UTC(); f.at(now).Before(now.Truncate(when.Day)) {
			const message = `--at must not be before %s; "reaper backtest" looks at the past`
			refusal = tracker.Classed(tracker.ErrSetup, fmt.Errorf(message, now.Format(time.DateOnly)))
			cancel()
		}
		begin(survey)
	}
	err := f.Source.List(ctx, query, sink)
	return cmp.Or(refusal, err)
}

// A connection is the flags that say how to reach GitHub.
type connection struct {
	version                           string
	graphQLURL, tokenFile, appKeyFile string
	appID                             string
	writeInterval, maxWait, timeout   parsed[time.Duration]
	secret                            string // The token or key that was last read from its file.
}

func addConnectionFlags(cmd *cobra.Command, version string) *connection {
	c, set := &connection{version: version}, cmd.Flags()
	set.StringVar(&c.graphQLURL, "graphql-url", "",
		"GitHub's GraphQL `URL` (default $GITHUB_GRAPHQL_URL, else github.com's)")
	set.StringVar(&c.tokenFile, "token-file", "",
		"read the token from this `FILE` (default $GITHUB_TOKEN, else $GH_TOKEN)")
	set.StringVar(&c.appID, "app-id", "", "sign in as the GitHub App with this `ID` or client ID")
	set.StringVar(&c.appKeyFile, "app-key-file", "", "the App's private key `FILE`")
	c.writeInterval.define(cmd, "write-interval", "D", "1s", parseDuration,
		"pause between writes, if any; 0 turns off all pacing, of reads too, for a local server")
	c.maxWait.define(cmd, "max-wait", "D", "10m", parseDuration,
		"the longest wait for a rate limit; past it, stop and report")
	c.timeout.define(cmd, "timeout", "D", "", parseDuration, "stop and report after this long")
	return c
}

func (c *connection) url() string {
	return cmp.Or(c.graphQLURL, os.Getenv("GITHUB_GRAPHQL_URL"), transport.DefaultURL)
}

var appIDForm = regexp.MustCompile(`^(\d*|Iv[\w.]+)$`)

// connect reads the credentials afresh, and sends nothing yet.
func (c *connection) connect(log *slog.Logger) (*github.Client, error) {
	o := github.Options{
		URL:           c.url(),
		WriteInterval: c.writeInterval.value, MaxWait: c.maxWait.value,
		UserAgent: "reaper/" + c.version, Log: log,
		AppID: strings.TrimLeft(strings.TrimSpace(c.appID), "0"), // 0 is no App
	}
	var err error
	switch token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))); {
	case !appIDForm.MatchString(o.AppID): // it may be a secret, so it is not repeated
		err = errors.New("--app-id takes the App's number, or its client ID, which starts with Iv")
	case (o.AppID != "") != (c.appKeyFile != ""):
		err = errors.New("a GitHub App needs both --app-id and --app-key-file")
	case o.AppID != "" && c.tokenFile != "":
		err = errors.New("give either --token-file or a GitHub App, not both")
	case o.AppID != "":
		var key string
		key, err = c.readSecret("--app-key-file", c.appKeyFile)
		o.AppKey = []byte(key)
	case c.tokenFile != "":
		o.Token, err = c.readSecret("--token-file", c.tokenFile)
	case token == "":
		err = errors.New("there is no token; set GITHUB_TOKEN, or give --token-file, or --app-id and --app-key-file")
	default:
		o.Token = token
	}
	if err != nil {
		return nil, err
	}
	return github.New(o)
}

// readSecret never repeats the file's name, since someone may have given the secret itself.
func (c *connection) readSecret(flag, name string) (string, error) {
	const largest = 64 << 10
	if c.secret != "" && isStream(name) {
		return c.secret, nil // A second read would find nothing, or wait for ever.
	}
	secret, err := reading(name, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(transform.NewReader(io.LimitReader(r, largest), unicode.BOMOverride(transform.Nop)))
	})
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the file that %s names: %w", flag, err)
	}
	c.secret = strings.TrimSpace(string(secret))
	return c.secret, nil
}

func (c *connection) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout.value == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.timeout.value, fmt.Errorf("--timeout (%s) has passed", c.timeout.text))
}
