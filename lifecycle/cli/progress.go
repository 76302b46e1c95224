package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
)

// A logWriter writes to standard error.
type logWriter struct{ stop context.CancelCauseFunc }

// stopOnFailure returns a context that ends when a line cannot be written. From now on, a closed pipe on either
// stream is an error from the write. By default it would kill the process, and the report would be lost.
func (w *logWriter) stopOnFailure(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	signal.Ignore(syscall.SIGPIPE)
	ctx, w.stop = context.WithCancelCause(ctx)
	return ctx, w.stop
}

func (w *logWriter) Write(line []byte) (int, error) {
	n, err := os.Stderr.Write(line)
	if err != nil && w.stop != nil {
		w.stop(incomplete{fmt.Errorf("cannot write the log: %w", err)})
	}
	return n, err
}

// newLog makes each value plain, since it may quote GitHub or its users.
func newLog(w *logWriter, level slog.Leveler) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{
		Level: level,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				attr.Value = slog.StringValue(inert.Line(fmt.Sprint(attr.Value)))
			}
			return attr
		},
	}))
}

// A progress shows a bar on a terminal, and elsewhere a log line now and then.
type progress struct {
	log      *slog.Logger
	level    slog.LevelVar
	stderr   logWriter
	terminal bool

	mu          sync.Mutex
	bar         *progressbar.ProgressBar
	task        string
	done, total int
	lastLine    time.Time // Or the start, so that a short sweep says nothing.
}

func newProgress() *progress {
	p := &progress{terminal: isTerminal(os.Stderr), lastLine: time.Now()}
	p.log = newLog(&p.stderr, &p.level)
	if p.terminal {
		p.level.Set(slog.LevelWarn)
	}
	return p
}

// quiet leaves only the warnings.
func (p *progress) quiet() {
	p.terminal = false
	p.level.Set(slog.LevelWarn)
}

func (p *progress) Start(task string, total int) {
	p.clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.task, p.done, p.total = task, 0, total
	if p.terminal && total > 0 {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
			progressbar.OptionSetDescription(task), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
}

func (p *progress) Advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.bar != nil {
		_ = p.bar.Add(1) // It fails only if more items come than were expected.
	} else if time.Since(p.lastLine) >= 5*time.Second {
		p.lastLine = time.Now()
		log := p.log.With("done", p.done)
		if p.total >= p.done {
			log = log.With("of", p.total)
		}
		log.Info(p.task)
	}
}

// clear takes the bar off the screen.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish() // A bar that cannot be drawn is no failure.
		p.bar = nil
	}
}
