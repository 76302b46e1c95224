package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

func undoCommand(b build) *cobra.Command {
	var since, until parsed[moment]
	cmd := &cobra.Command{
		Use:   "undo [REPORT.json] [TARGET...]",
		Short: "Take back a run, or all steps since some time",
		Long: `Make the items that were marked or closed fresh again, and take back reminders, locks and thaws.
Name the steps by --since, or by the JSON report of a run or the log of serve. It is safe to do twice.` + aboutTargets,
		Example: `  reaper undo --since 6h acme --dry-run
  reaper undo run.json acme/app`,
	}
	f, out := takeJob(cmd, b, withDryRun), takeOutput(cmd)
	since.define(cmd, "since", "TIME", "", parseSince, "take back the steps since then: 6h, 7d, a date or a time")
	until.define(cmd, "until", "TIME", "", parseSince, "with --since, leave the steps after then")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var j *job
		var makePlan planner
		var err error
		switch {
		case since.given():
			j, makePlan, err = undoSince(f, args, since.value, until.value)
		case until.given():
			err = errors.New("--until goes with --since")
		case len(args) == 0:
			err = fmt.Errorf("give --since TIME, or a run's report, as in:\n%s", cmd.Example)
		default:
			j, makePlan, err = undoReport(f, args[0], args[1:])
		}
		if err != nil {
			return err
		}
		r, err := f.carryOut(cmd.Context(), j, makePlan)
		if err != nil {
			return err
		}
		if from := r.At; since.given() && (since.value(from).After(from) ||
			until.given() && !since.value(from).Before(until.value(from))) {
			return errors.New("--since must lie in the past, and before --until")
		}
		return errors.Join(out.Show(r), verdict(r.Errors))
	}
	return cmd
}

func undoSince(f *jobFlags, args []string, since, until moment) (*job, planner, error) {
	if len(args) > 0 && strings.HasSuffix(strings.ToLower(args[0]), ".json") {
		if _, err := os.Stat(args[0]); err == nil {
			return nil, nil, errors.New("give either --since or a report; --since finds the steps by itself")
		}
	}
	if until == nil {
		until = func(now time.Time) time.Time { return now.Add(time.Second) } // a Date is cut down to whole seconds
	}
	j, err := f.newJob(args, false)
	return j, func(ctx context.Context, source sweep.Source) *sweep.Plan {
		return j.PlanUndoSince(ctx, source, since, until)
	}, err
}

func undoReport(f *jobFlags, file string, args []string) (*job, planner, error) {
	runs, err := reading(file, func(r io.Reader) ([]*result.Report, error) { return report.ReadAll(file, r) })
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; to undo without a report, give --since TIME", err)
	}
	if err != nil {
		return nil, nil, err
	}
	undoing, err := sweep.NewUndoing(runs...)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	policy, name, err := f.policy.chosen(false)
	if err != nil {
		return nil, nil, err
	}
	var targets []target.Target
	if len(args) > 0 {
		if targets, err = f.targets(args, policy); err != nil {
			return nil, nil, err
		}
	}
	j, err := f.jobFor(policy, name, targets)
	if err == nil && targets == nil {
		j.origin.Targets = runs[len(runs)-1].Targets
	}
	return j, func(ctx context.Context, source sweep.Source) *sweep.Plan {
		return j.PlanUndo(ctx, source, undoing)
	}, err
}
