package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const aboutTargets = `

A TARGET is owner, owner/repo, "owner/sdk-*", owner/repo#12 or the web address of one.
Without any, it is the policy's repos, or else $GITHUB_REPOSITORY.`

// Plan and run take the same flags, and each hides those that are meant for the other.
var sweepFlags = []string{"format", "shard", "dry-run", "limit", "brake", "snapshot", "at", "recent"}

func planCommand(cmd *cobra.Command, b build) {
	cmd.Use = "plan [TARGET...]"
	cmd.Short = "Show what a run would do, and why"
	cmd.Long = "Show what a run would do, and why. Nothing is written." + aboutTargets
	cmd.Example = `  reaper plan acme/app
  reaper plan acme --format html > report.html`
	f := addJobFlags(cmd, b, sweepFlags...)
	cmd.Flag("dry-run").Hidden = true // People add it out of habit, and it does no harm.
	f.within.define(cmd, "within", "D", "", parseSpan, "list only what will close in this time, such as 7d or 2w")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.dryRun = true
		return f.sweepAndShow(cmd, args)
	}
}

func runCommand(cmd *cobra.Command, b build) {
	cmd.Use = "run [TARGET...]"
	cmd.Short = "Take each step that is due"
	cmd.Long = `Take each step that is due. "reaper undo" can take the run back.` + aboutTargets
	cmd.Example = "  reaper run acme/app --format json > run.json"
	cmd.RunE = addJobFlags(cmd, b, sweepFlags...).sweepAndShow
	cmd.Flag("snapshot").Hidden, cmd.Flag("at").Hidden = true, true
}

func (f *jobFlags) sweepAndShow(cmd *cobra.Command, args []string) error {
	switch {
	case !f.dryRun && (f.at.given() || f.snapshotFile != ""):
		return errors.New(`a run works on GitHub as it is now; --at and --snapshot go with "reaper plan"`)
	case f.recent.given() && f.within.given():
		return errors.New("--within does not go with --recent, which passes over the idle items that will close")
	case f.recent.given() && f.at.given():
		return errors.New("--recent is about what people have just done, so it does not go with --at")
	}
	j, err := f.newJob(args, !f.dryRun)
	if err != nil {
		return err
	}
	j.Recent = f.recent.value
	if f.within.given() {
		j.ExtraFacts = policy.FactAssignees
	}
	r, err := f.sweep(cmd.Context(), j)
	if err != nil {
		return err
	}
	if f.within.given() {
		r.KeepClosingWithin(f.within.value)
	}
	return errors.Join(f.Show(r), writeForActions(r), failureOf(r.Errors))
}

func undoCommand(cmd *cobra.Command, b build) {
	var since, until parsed[moment]
	var only undo.Filter
	cmd.Use = "undo [REPORT.json] [TARGET...]"
	cmd.Short = "Take back a run, or all steps since some time"
	cmd.Long = `Make the items that were marked or closed fresh again, and take back reminders, locks and thaws.
Name the steps by --since, or by the JSON report of a run or the log of serve. It is safe to do twice.` + aboutTargets
	cmd.Example = `  reaper undo --since 6h acme --dry-run
  reaper undo run.json acme/app
  reaper undo --since 2d acme --action stale,remind --rule docs`
	f := addJobFlags(cmd, b, "format", "dry-run")
	cmd.ValidArgsFunction = nil // The shell completes the name of a report.
	since.define(cmd, "since", "TIME", "", parseSince, "take back the steps since then: 6h, 7d, a date or a time")
	until.define(cmd, "until", "TIME", "", parseSince, "with --since, leave the steps after then")
	actions := cmd.Flags().StringSlice("action", nil, "take back only these `STEPS`: "+strings.Join(undo.Words(), ", "))
	complete(cmd, "action", undo.Words()...)
	cmd.Flags().StringArrayVar(&only.Names, "rule", nil,
		"take back only the steps of the rule or reminder with this `NAME`; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var j *job
		var makePlan planner
		var err error
		only.Actions, err = undo.ParseActions(*actions)
		switch {
		case err != nil, cmd.Flag("action").Changed && only.Actions == nil:
			err = fmt.Errorf("--action: %w", cmp.Or(err, errors.New("name a step, such as stale")))
		case since.given():
			j, makePlan, err = undoSince(f, args, since.value, until.value, only)
		case until.given():
			err = errors.New("--until goes with --since")
		case len(args) == 0:
			err = fmt.Errorf("give --since TIME, or a run's report, as in:\n%s", cmd.Example)
		default:
			j, makePlan, err = undoReport(f, args[0], args[1:], only)
		}
		if err != nil {
			return err
		}
		r, err := f.carryOut(cmd.Context(), j, makePlan)
		if err != nil {
			return err
		}
		return errors.Join(f.Show(r), failureOf(r.Errors))
	}
}

func undoSince(f *jobFlags, args []string, since, until moment, only undo.Filter) (*job, planner, error) {
	if len(args) > 0 && strings.HasSuffix(strings.ToLower(args[0]), ".json") {
		if _, err := os.Stat(args[0]); err == nil {
			return nil, nil, errors.New("give either --since or a report; --since finds the steps by itself")
		}
	}
	if until == nil {
		until = func(now time.Time) time.Time { return now.Add(time.Second) } // a Date is cut down to whole seconds
	}
	j, err := f.newJob(args, false)
	if err == nil {
		err = sweep.CheckNames(only, j.Policy)
	}
	return j, func(ctx context.Context, source tracker.Source) *sweep.Plan {
		plan := j.PlanUndoSince(ctx, source, since, until, only)
		// GitHub's clock is known only now.
		if now := plan.Report.At; since(now).After(now) || !since(now).Before(until(now)) {
			const wrongSpan = "--since must lie in the past, and before --until"
			plan.Stopped = tracker.Classed(tracker.ErrSetup, errors.New(wrongSpan))
		}
		return plan
	}, err
}

func undoReport(f *jobFlags, file string, args []string, only undo.Filter) (*job, planner, error) {
	runs, err := reading(file, func(r io.Reader) ([]*result.Report, error) { return report.ReadAll(file, r) })
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; to undo without a report, give --since TIME", err)
	}
	if err != nil {
		return nil, nil, err
	}
	undoing, err := sweep.NewUndoing(only, runs...)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	policy, name, err := f.policy.chosen(false)
	if err == nil {
		err = sweep.CheckNames(only, policy, runs...)
	}
	var targets []target.Target
	if err == nil && len(args) > 0 {
		targets, err = f.targets(args, policy)
	}
	if err != nil {
		return nil, nil, err
	}
	j, err := f.jobFor(policy, name, targets)
	if err == nil && targets == nil {
		j.origin.Targets = runs[len(runs)-1].Targets
	}
	return j, func(ctx context.Context, source tracker.Source) *sweep.Plan {
		return j.PlanUndo(ctx, source, undoing)
	}, err
}

// wayBack returns the command that takes back a run that wrote. It names no token, and no file that is gone by then.
func (f *jobFlags) wayBack(r *result.Report, scope target.Scope) result.WayBack {
	until := r.Finished.Add(time.Second) // Times on GitHub are whole seconds.
	way := result.WayBack{Args: slices.Concat(
		[]string{"reaper", "undo", "--since", r.At.Format(time.RFC3339), "--until", until.Format(time.RFC3339)},
		writtenTargets(r, scope),
	)}
	policyFile := r.Policy
	if policyFile != builtinPolicyName && !canNameAgain(policyFile) {
		policyFile, way.SavePolicyAs = defaultPolicyFile, defaultPolicyFile
	}
	way.Args = append(way.Args, "--policy", policyFile)
	c := f.github
	// Another shell may lack the variable, and would then send this server's token to github.com.
	if c.url() != transport.DefaultURL {
		way.Args = append(way.Args, "--graphql-url", c.url())
	}
	if canNameAgain(c.appKeyFile) {
		way.Args = append(way.Args, "--app-id", c.appID, "--app-key-file", c.appKeyFile)
	}
	if canNameAgain(c.tokenFile) {
		way.Args = append(way.Args, "--token-file", c.tokenFile)
	}
	return way
}

// canNameAgain reports whether a file outlasts this command, and a report can show its name as it is.
func canNameAgain(file string) bool {
	jobFolder := os.Getenv("RUNNER_TEMP") // GitHub Actions empties it after the job.
	return file != "" && !isStream(file) && !strings.HasPrefix(file, "/dev/") && inert.Line(file) == file &&
		(jobFolder == "" || !strings.HasPrefix(file, jobFolder))
}

// writtenTargets names where the run wrote, which leaves out what another run did elsewhere at the same time.
// Many repositories go by the run's own targets, unless other shards have the same ones.
func writtenTargets(r *result.Report, scope target.Scope) []string {
	const mostListed = 10
	var names []string
	for _, it := range r.Items {
		switch {
		case it.Status != result.Done && it.Status != result.Failed && it.Status != result.Changed:
		case it.Cause == result.CauseUnread:
		case slices.ContainsFunc(scope.Targets, func(t target.Target) bool { return t.Number == it.Number }):
			names = append(names, it.Name())
		default:
			names = append(names, it.Repo)
		}
	}
	slices.SortFunc(names, result.CompareNames)
	names = slices.Compact(names)
	if len(names) == 0 || len(names) > max(mostListed, len(scope.Targets)) && scope.Shard.Count == 0 {
		return scope.Names()
	}
	return names
}
