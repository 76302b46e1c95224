package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/schedule"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

func serveCommand(cmd *cobra.Command, b build) {
	cmd.Use = "serve [TARGET...]"
	cmd.Short = "Run on a schedule"
	cmd.Long = `Run on a schedule, one sweep at a time.
The policy and the token are read again for each.` + aboutTargets
	cmd.Example = `  reaper serve acme --schedule "CRON_TZ=Europe/Berlin 17 3 * * *" --listen :8080
  reaper serve acme --schedule "@every 6h" --answer-every 1m`
	s := addServerFlags(cmd, b)
	cmd.PreRunE, cmd.RunE = s.prepare, s.serve
}

// A server is the flags and the state of `serve`. It is a [schedule.Sweeper].
type server struct {
	*jobFlags
	schedule    parsed[cron.Schedule]
	answerEvery parsed[time.Duration]
	listen      string

	// The last good policy, with the targets that go with it.
	good        *policy.Policy
	goodName    string
	args        []string
	goodTargets []target.Target

	file    string // of the policy; empty if there is nothing to read again
	wasRead bool   // The file has held a policy at some time.
	fault   string // Why the file cannot be used now; empty if it can.

	stderr  logWriter
	log     *slog.Logger
	metrics *schedule.Metrics
	client  *github.Client // That of the last sweep, or of start-up.
}

func addServerFlags(cmd *cobra.Command, b build) *server {
	s := &server{jobFlags: addJobFlags(cmd, b, "format", "shard", "dry-run", "limit", "brake")}
	s.schedule.define(cmd, "schedule", "CRON", "", schedule.Parse,
		`five cron fields, "@daily" or "@every 6h"; may start with CRON_TZ=Zone`, "@daily", "@hourly")
	s.answerEvery.define(cmd, "answer-every", "D", "", parseSpan,
		"between the scheduled sweeps, answer people this often, such as 1m")
	cmd.Flags().StringVar(&s.listen, "listen", "", "serve /healthz and /metrics on this `ADDR`, such as :8080")
	return s
}

// prepare reports what is wrong from the start, which would otherwise come out only at the first sweep.
func (s *server) prepare(_ *cobra.Command, args []string) error {
	if !s.schedule.given() {
		return errors.New(`serve needs --schedule, such as "17 3 * * *" or "@daily"`)
	}
	s.log, s.metrics = newLog(&s.stderr, slog.LevelInfo), schedule.NewMetrics(s.answerEvery.given())
	j, err := s.newJob(args, !s.dryRun)
	if err != nil {
		return err
	}
	s.args, s.good, s.goodName, s.goodTargets = args, j.Policy, j.origin.Policy, j.Scope.Targets
	s.client = j.host
	if file := cmp.Or(s.policy.file, defaultPolicyFile); isStream(file) {
		s.log.Info("the policy came from standard input or a pipe, so it is kept until a restart")
	} else if file != builtinPolicyName {
		s.file = file
	}
	s.reloadPolicy()
	return nil
}

// serve returns once ctx is over, or an output has failed, and any sweep has reported.
func (s *server) serve(cmd *cobra.Command, _ []string) error {
	ctx, stop := s.stderr.stopOnFailure(cmd.Context())
	defer stop(nil)
	if s.listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		web := &http.Server{Handler: s.metrics.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		go func() { stop(incomplete{fmt.Errorf("--listen: %w", web.Serve(listener))}) }()
		defer func() { _ = web.Close() }()
		s.log.Info("listening", "address", listener.Addr())
	}
	scheduler := schedule.Scheduler{
		Schedule: s.schedule.value, AnswerEvery: s.answerEvery.value, Sweeper: s, Log: s.log, Metrics: s.metrics,
	}
	if err := scheduler.Run(ctx); err != nil {
		return err
	}
	if cause := context.Cause(ctx); errors.As(cause, new(incomplete)) {
		return cause
	}
	return nil
}

// Sweep reads the policy and the credentials again, and sweeps with them.
func (s *server) Sweep(ctx context.Context, recent time.Duration, places ...target.Target) (*result.Report, error) {
	s.reloadPolicy()
	if recent == 0 && s.fault != "" {
		s.metrics.CountErrors(1)
	}
	targets := s.goodTargets
	if places != nil {
		targets = target.Narrow(targets, places)
	}
	j, err := s.jobFor(s.good, s.goodName, targets)
	if err != nil {
		return &result.Report{Errors: []result.Problem{result.ProblemOf("", err)}}, err
	}
	j.host.CountWritesOf(s.client)
	s.client, j.Recent = j.host, recent
	if recent != 0 {
		j.progress.terminal = false
		j.progress.level.Set(slog.LevelWarn)
	}
	r, err := s.sweep(ctx, j)
	if err != nil {
		r = &result.Report{Errors: []result.Problem{result.ProblemOf("", err)}, API: j.host.Usage()}
	} else if s.fault != "" {
		r.Warnings = append(r.Warnings, "the last good policy is kept: "+s.fault)
	}
	return r, err
}

func (s *server) PausedUntil() time.Time { return s.client.PausedUntil() }

// reloadPolicy takes what the file holds now, if it is good. It logs a fault once, and again when it is gone.
func (s *server) reloadPolicy() {
	if s.file == "" {
		return
	}
	switch err := s.readPolicy(); {
	case err == nil:
		if s.fault != "" {
			s.log.Info("the policy file is good again, and is used")
		}
		s.wasRead, s.fault = true, ""
	case !s.wasRead && (errors.Is(err, errEmptyPolicy) || errors.Is(err, fs.ErrNotExist)):
		s.fault = "" // It was like this at start-up, which has said so.
	case err.Error() != s.fault:
		s.fault = err.Error()
		s.log.Error("the last good policy is kept", "cause", err)
	}
}

func (s *server) readPolicy() error {
	p, err := s.policy.load(s.file, true)
	if err != nil {
		return err
	}
	targets, err := s.targets(s.args, p)
	if err == nil {
		s.good, s.goodName, s.goodTargets = p, s.file, targets
	}
	return err
}
