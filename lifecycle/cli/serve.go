package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [TARGET...]",
		Short: "Run on a schedule",
		Long: `Run on a schedule, one sweep at a time.
The policy and the token are read again for each.` + aboutTargets,
		Example: `  reaper serve acme --schedule "CRON_TZ=Europe/Berlin 17 3 * * *" --listen :8080
  reaper serve acme --schedule "@every 6h" --answer-every 1m`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.newServer(args)
			if err != nil {
				return err
			}
			return s.serve(cmd.Context())
		},
	}
	a.takeSweep(cmd)
	a.schedule.define(cmd, "schedule", "CRON", "", parseSchedule,
		`five cron fields, "@daily" or "@every 6h"; may start with CRON_TZ=Zone`, "@daily", "@hourly")
	a.answerEvery.define(cmd, "answer-every", "D", "", parseSpan,
		"between the scheduled sweeps, answer people this often, such as 1m")
	cmd.Flags().StringVar(&a.listen, "listen", "", "serve /healthz and /metrics on this `ADDR`, such as :8080")
	return cmd
}

func parseSchedule(text string) (cron.Schedule, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		return nil, errors.New("a schedule must follow the time zone") // The parser would panic.
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil, fmt.Errorf(`write five cron fields such as "17 3 * * *", or "@daily" or "@every 6h" (%w)`, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that day never comes")
	}
	return schedule, nil
}

// A server is the state of `serve`. One goroutine makes all sweeps, so that two never run at once.
type server struct {
	app     *app
	policy  *keptPolicy
	stderr  *logWriter
	log     *slog.Logger
	metrics *metrics
	answers answerPlan
	client  *github.Client // That of the last sweep.
}

// newServer reports what is wrong from the start, which would otherwise come out only at the first sweep.
func (a *app) newServer(args []string) (s *server, err error) {
	if !a.schedule.given() {
		return nil, errors.New(`serve needs --schedule, such as "17 3 * * *" or "@daily"`)
	}
	s = &server{app: a, stderr: new(logWriter), metrics: newMetrics()}
	if a.answerEvery.given() {
		s.answers = answerPlan{every: a.answerEvery.value, next: time.Now(), since: time.Now().Add(-firstLookBack)}
		s.metrics.addAnswers()
	}
	s.log = newLog(s.stderr, slog.LevelInfo)
	s.policy, err = a.keepPolicy(args, s.log)
	return s, err
}

// serve returns once ctx is over, or an output has failed, and any sweep has reported.
func (s *server) serve(ctx context.Context) error {
	ctx, stop := s.stderr.stopOnFailure(ctx)
	defer stop(nil)
	if s.app.listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.app.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		web := &http.Server{Handler: s.metrics.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		go func() { stop(incomplete{fmt.Errorf("--listen: %w", web.Serve(listener))}) }()
		defer func() { _ = web.Close() }()
		s.log.Info("listening", "address", listener.Addr())
	}
	if err := s.keepSchedule(ctx); err != nil {
		return err
	}
	if cause := context.Cause(ctx); errors.As(cause, new(incomplete)) {
		return cause
	}
	return nil
}

// keepSchedule skips a time that comes during a scheduled sweep. One that comes during an answering sweep is
// made up right after it. It fails if a report cannot be printed.
func (s *server) keepSchedule(ctx context.Context) (err error) {
	for err == nil && ctx.Err() == nil {
		next := s.app.schedule.value.Next(time.Now())
		s.log.Info("waiting", "until", next)
		err = s.answerUntil(ctx, next)
		if err == nil && sleepUntil(ctx, next) {
			err = s.sweep(ctx)
		}
	}
	return err
}

// sleepUntil reports whether ctx is still going.
func sleepUntil(ctx context.Context, t time.Time) bool {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(t)):
	}
	return ctx.Err() == nil
}

// sweep makes a scheduled sweep. It fails only if the report cannot be printed.
func (s *server) sweep(ctx context.Context) error {
	start := time.Now()
	r, err := s.run(ctx, 0)
	s.metrics.errors.Add(float64(len(r.Errors)))
	if s.policy.fault != "" {
		s.metrics.errors.Inc()
	}
	if err != nil {
		s.log.Error("this sweep is skipped", "cause", err)
		return nil
	}
	s.metrics.record(r, time.Since(start))
	if err := verdict(r.Errors); err != nil {
		s.log.Error("the sweep is incomplete", "cause", err)
	}
	return s.app.show(r)
}

// run reads the policy and the credentials again, and sweeps with them. Unless recent is 0, it only answers people.
// If the sweep cannot begin, its report holds only the error and the cost.
func (s *server) run(ctx context.Context, recent time.Duration) (*result.Report, error) {
	s.policy.reload()
	j, err := s.app.jobFor(s.policy.policy, s.policy.name, s.policy.targets)
	if err != nil {
		return &result.Report{Errors: []result.Problem{{Message: err.Error()}}}, err
	}
	if s.client != nil {
		j.tracker.CountWritesOf(s.client)
	}
	s.client, j.Recent = j.tracker, recent
	if recent != 0 {
		j.progress.quiet()
	}
	r, err := s.app.sweep(ctx, j)
	if err != nil {
		r = &result.Report{Errors: []result.Problem{{Message: err.Error()}}, API: j.tracker.Usage()}
	} else if s.policy.fault != "" {
		r.Warnings = append(r.Warnings, "the last good policy is kept: "+s.policy.fault)
	}
	return r, err
}
