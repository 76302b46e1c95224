package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/metrics"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/schedule"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func serveCommand(cmd *cobra.Command, b build) {
	cmd.Use = "serve [TARGET...]"
	cmd.Short = "Run on a schedule"
	cmd.Long = `Run on a schedule, one sweep at a time.
The policy and the token are read again for each.` + aboutTargets
	cmd.Example = `  reaper serve acme --schedule "CRON_TZ=Europe/Berlin 17 3 * * *" --listen :8080
  reaper serve acme --schedule "@every 6h" --answer-every 1m`
	s := takeServer(cmd, b)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.prepare(args); err != nil {
			return err
		}
		return s.serve(cmd.Context())
	}
}

// A server is the flags and the state of `serve`. It is a [schedule.Sweeper].
type server struct {
	*output
	flags       *jobFlags
	schedule    parsed[cron.Schedule]
	answerEvery parsed[time.Duration]
	listen      string

	policy  *keptPolicy
	stderr  logWriter
	log     *slog.Logger
	metrics *metrics.Set
	client  *github.Client // That of the last sweep.
}

func takeServer(cmd *cobra.Command, b build) *server {
	s := &server{flags: takeJob(cmd, b, withShard, withDryRun, withLimit), output: takeOutput(cmd)}
	s.schedule.define(cmd, "schedule", "CRON", "", schedule.Parse,
		`five cron fields, "@daily" or "@every 6h"; may start with CRON_TZ=Zone`, "@daily", "@hourly")
	s.answerEvery.define(cmd, "answer-every", "D", "", parseSpan,
		"between the scheduled sweeps, answer people this often, such as 1m")
	cmd.Flags().StringVar(&s.listen, "listen", "", "serve /healthz and /metrics on this `ADDR`, such as :8080")
	return s
}

// prepare reports what is wrong from the start, which would otherwise come out only at the first sweep.
func (s *server) prepare(args []string) (err error) {
	if !s.schedule.given() {
		return errors.New(`serve needs --schedule, such as "17 3 * * *" or "@daily"`)
	}
	s.log, s.metrics = newLog(&s.stderr, slog.LevelInfo), metrics.New(s.answerEvery.given())
	s.policy, err = keepPolicy(s.flags, args, s.log)
	return err
}

// serve returns once ctx is over, or an output has failed, and any sweep has reported.
func (s *server) serve(ctx context.Context) error {
	ctx, stop := s.stderr.stopOnFailure(ctx)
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
	s.policy.reload()
	if recent == 0 && s.policy.fault != "" {
		s.metrics.CountErrors(1)
	}
	targets := s.policy.targets
	if places != nil {
		targets = target.Narrow(targets, places)
	}
	j, err := s.flags.jobFor(s.policy.policy, s.policy.name, targets)
	if err != nil {
		return &result.Report{Errors: []result.Problem{result.ProblemOf("", err)}}, err
	}
	if s.client != nil {
		j.host.CountWritesOf(s.client)
	}
	s.client, j.Recent = j.host, recent
	if recent != 0 {
		j.progress.terminal = false
		j.progress.level.Set(slog.LevelWarn)
	}
	r, err := s.flags.sweep(ctx, j)
	if err != nil {
		r = &result.Report{Errors: []result.Problem{result.ProblemOf("", err)}, API: j.host.Usage()}
	} else if s.policy.fault != "" {
		r.Warnings = append(r.Warnings, "the last good policy is kept: "+s.policy.fault)
	}
	return r, err
}

func (s *server) PausedUntil() time.Time {
	if s.client == nil {
		return time.Time{}
	}
	return s.client.PausedUntil()
}
