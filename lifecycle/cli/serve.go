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
)

func (a *app) serveCommand() *cobra.Command {
	var schedule parsed[cron.Schedule]
	var address string
	cmd := &cobra.Command{
		Use:   "serve [TARGET...]",
		Short: "Run on a schedule",
		Long:  "Run on a schedule, one sweep at a time. The policy and the token are read again for each." + aboutTargets,
		Example: `  reaper serve acme --schedule "CRON_TZ=Europe/Berlin 17 3 * * *" --listen :8080
  reaper serve acme --schedule "@every 6h" --dry-run`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !schedule.given() {
				return errors.New(`serve needs --schedule, such as "17 3 * * *" or "@daily"`)
			}
			// What is wrong from the start is a mistake to report now, not at three in the morning.
			j, err := a.newJob(args, !a.dryRun)
			if err != nil {
				return err
			}
			j.close()
			s := &server{log: newLog(slog.LevelInfo), metrics: newMetrics(), schedule: schedule.value}
			return s.serve(cmd.Context(), address, func(ctx context.Context) { a.sweepOnSchedule(ctx, args, s) })
		},
	}
	a.takeSweep(cmd)
	a.takeDryRun(cmd)
	schedule.define(cmd, "schedule", "CRON", "", parseSchedule, `five cron fields, "@daily" or "@every 6h"; may start with CRON_TZ=Zone`, "@daily", "@hourly")
	cmd.Flags().StringVar(&address, "listen", "", "serve /healthz and /metrics on this `ADDR`, such as :8080")
	return cmd
}

func parseSchedule(text string) (cron.Schedule, error) {
	if text = strings.TrimSpace(text); strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		return nil, errors.New("a schedule must follow the time zone") // the parser would panic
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

type server struct {
	log      *slog.Logger
	metrics  *metrics
	schedule cron.Schedule
}

// serve returns once ctx is over and any sweep has reported. A time that comes
// during a sweep is skipped, so sweeps never overlap.
func (s *server) serve(ctx context.Context, address string, sweep func(context.Context)) error {
	broken := make(chan error, 1)
	if address != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		web := &http.Server{Handler: s.metrics.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
		go func() { broken <- web.Serve(listener) }()
		defer func() { _ = web.Close() }()
		s.log.Info("listening", "address", listener.Addr())
	}
	for ctx.Err() == nil {
		next := s.schedule.Next(time.Now())
		s.log.Info("waiting", "until", next)
		select {
		case <-ctx.Done():
		case err := <-broken:
			return incomplete{fmt.Errorf("--listen: %w", err)}
		case <-time.After(time.Until(next)):
			sweep(ctx)
		}
	}
	return nil
}

func (a *app) sweepOnSchedule(ctx context.Context, args []string, s *server) {
	start := time.Now()
	r, err := a.sweep(ctx, args)
	s.metrics.record(r, time.Since(start))
	if err != nil {
		s.log.Error("this sweep is skipped", "cause", err)
	} else if err := errors.Join(a.show(r), verdict(r.Errors)); err != nil {
		s.log.Error("the sweep is incomplete", "cause", err)
	}
}
