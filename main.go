// Reaper moves idle GitHub issues and pull requests to stale, rotten and closed.
package main

import (
	"context"
	_ "embed"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // for CRON_TZ on machines without time zones

	"github.com/lifecycle-reaper/reaper/lifecycle/cli"
)

//go:embed policy.yaml
var builtinPolicy []byte

// A release sets these with -ldflags; other builds are named by Go's build info.
var version, commit string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)         // a second signal kills at once
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it stays ignored.
		// One hang-up can send this signal twice, so it never kills.
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	os.Exit(cli.Main(ctx, os.Args[1:], builtinPolicy, version, commit))
}
