package cli

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func underActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

type output struct {
	format  parsed[report.Format]
	version string // the reaper's
}

func addFormatFlag(cmd *cobra.Command, version string) *output {
	o := &output{version: version}
	o.format.define(cmd, "format", "FORMAT", "text", report.ParseFormat,
		"text, json, markdown or html", "text", "json", "markdown", "html")
	return o
}

// Show prints a result, and adds it to the step's summary under GitHub Actions.
// If printing fails for the report of a run that may have written, it uses what else it can.
func (o *output) Show(found result.Result) error {
	color := isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
	style := report.Style{Version: o.version, Color: color, Workflow: underActions()}
	err := failedOutput(report.Render(os.Stdout, found, o.format.value, style))
	if r, ok := found.(*result.Report); ok && err != nil && !r.DryRun && r.HasSteps() {
		err = errors.Join(err, o.rescue(r))
	}
	return errors.Join(err, failedOutput(appendSummary(found)))
}

// rescue writes the report to standard error and to a temporary file, and says where it is.
// It does both, since standard error may take the report and still lead nowhere.
func (o *output) rescue(r *result.Report) error {
	plain := report.Style{Version: o.version}
	_ = report.Render(os.Stderr, r, o.format.value, plain) // If this fails, there is no place to say so.
	file, err := os.CreateTemp("", "reaper-report-*.json")
	if err == nil {
		if err = errors.Join(report.Render(file, r, report.JSON, plain), file.Close()); err == nil {
			return fmt.Errorf("the report is above, and as JSON in %s", file.Name())
		}
		_ = os.Remove(file.Name()) // Half a report would only mislead.
	}
	return fmt.Errorf("the report is above; it cannot be saved: %w", err)
}

// printLines keeps each line's indent, and makes the rest of it plain text.
func printLines(lines ...string) error {
	var text strings.Builder
	for _, line := range lines {
		words := strings.TrimLeft(line, " ")
		text.WriteString(line[:len(line)-len(words)] + inert.Line(words) + "\n")
	}
	_, err := os.Stdout.WriteString(text.String())
	return failedOutput(errors.Join(err, appendTextSummary(text.String())))
}

func failedOutput(err error) error {
	if err != nil {
		return incomplete{fmt.Errorf("cannot write the output: %w", err)}
	}
	return nil
}

// writeForActions writes the step's outputs, where GitHub Actions asks for them.
func writeForActions(r *result.Report) error {
	return failedOutput(appendTo("GITHUB_OUTPUT", func(file *os.File) error { return report.Outputs(file, r) }))
}

func appendSummary(found result.Result) error {
	return appendTo("GITHUB_STEP_SUMMARY", func(file *os.File) error {
		var text strings.Builder
		switch found.(type) {
		case *result.Report, *result.Diff, *result.Inbox: // These count the items that a cut leaves out.
			return report.StepSummary(file, found, roomIn(file))
		case *result.Explanation: // It has no Markdown.
			err := report.Render(&text, found, report.Text, report.Style{})
			return errors.Join(err, appendTextSummary(text.String()))
		default:
			err := report.Render(&text, found, report.Markdown, report.Style{})
			return errors.Join(err, writeWhatFits(file, text.String(), ""))
		}
	})
}

// appendTextSummary adds plain text to the step's summary. Markdown means nothing within <pre>.
func appendTextSummary(text string) error {
	return appendTo("GITHUB_STEP_SUMMARY", func(file *os.File) error {
		return writeWhatFits(file, "\n<pre>"+html.EscapeString(text), "</pre>\n")
	})
}

// writeWhatFits writes as many lines as the summary has room for, and then end.
func writeWhatFits(summary *os.File, lines, end string) error {
	if room := roomIn(summary); len(lines)+len(end) > room {
		end += "\n**Cut to fit.** The step's log or its report file has the rest.\n"
		lines = lines[:strings.LastIndex(lines[:max(0, room-len(end))], "\n")+1]
	}
	if strings.TrimSpace(lines) == "" {
		return nil
	}
	_, err := summary.WriteString(lines + end)
	return err
}

// roomIn returns how many more bytes a step's summary takes.
func roomIn(summary *os.File) int {
	const limit = 1 << 20                  // From this size on, GitHub Actions drops a step's summary.
	used, _ := summary.Seek(0, io.SeekEnd) // What has no end to seek holds no earlier text.
	return limit - 1 - int(used)
}

func appendTo(variable string, write func(*os.File) error) error {
	if !underActions() || os.Getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// failureOf turns a report's errors into the exit status.
func failureOf(problems []result.Problem) error { return stopped(result.Failure(problems)) }

// say tells the operator something on standard error.
func say(message string) { fmt.Fprintln(os.Stderr, "reaper: "+inert.Line(message)) }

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
