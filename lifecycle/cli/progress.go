package cli

import (
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/time/rate"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

// newLog writes to standard error. Values may quote GitHub or its users, so each is made plain.
func newLog(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{
		Level: level,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				attr.Value = slog.StringValue(report.Plain(fmt.Sprint(attr.Value)))
			}
			return attr
		},
	}))
}

// A progress shows a bar on a terminal, and elsewhere a log line now and then.
type progress struct {
	log      *slog.Logger
	terminal bool

	mu          sync.Mutex
	bar         *progressbar.ProgressBar
	task        string
	done, total int
	sometimes   *rate.Limiter
}

func newProgress() *progress {
	const logEvery = 5 * time.Second
	p := &progress{terminal: isTerminal(os.Stderr), log: newLog(slog.LevelInfo), sometimes: rate.NewLimiter(rate.Every(logEvery), 1)}
	p.sometimes.Allow() // a short sweep says nothing
	if p.terminal {
		p.log = newLog(slog.LevelWarn)
	}
	return p
}

func (p *progress) Start(task string, total int) {
	p.clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.task, p.done, p.total = task, 0, total
	if p.terminal && total > 0 {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(task),
			progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
}

func (p *progress) Advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done++; p.bar != nil {
		_ = p.bar.Add(1) // it objects only to more items than were expected
	} else if p.sometimes.Allow() {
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
		_ = p.bar.Finish() // a bar that cannot be drawn is no failure
		p.bar = nil
	}
}
