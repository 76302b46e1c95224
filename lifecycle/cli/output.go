package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// summaryLimit is the size from which GitHub Actions drops a step's summary.
const summaryLimit = 1 << 20

func underActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// An output prints results in the format that the flags choose.
type output struct{ format parsed[report.Format] }

func takeOutput(cmd *cobra.Command) *output {
	o := &output{}
	o.format.define(cmd, "format", "FORMAT", "text", report.ParseFormat,
		"text, json, markdown or html", "text", "json", "markdown", "html")
	return o
}

// Show prints a result. If that fails for the report of a run that may have written, it uses what else it can.
func (o *output) Show(found result.Result) error {
	style := report.Style{Color: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", Workflow: underActions()}
	err := failedOutput(report.Render(os.Stdout, found, o.format.value, style))
	if r, ok := found.(*result.Report); ok && err != nil && !r.DryRun && r.HasSteps() {
		return errors.Join(err, o.rescue(r))
	}
	return err
}

// rescue writes the report to standard error and to a temporary file, and says where it is.
// It does both, since standard error may take the report and still lead nowhere.
func (o *output) rescue(r *result.Report) error {
	_ = report.Render(os.Stderr, r, o.format.value, report.Style{}) // If this fails, there is no place to say so.
	file, err := os.CreateTemp("", "reaper-report-*.json")
	if err != nil {
		return fmt.Errorf("the report is above; it cannot be saved: %w", err)
	}
	if err := errors.Join(report.Render(file, r, report.JSON, report.Style{}), file.Close()); err != nil {
		_ = os.Remove(file.Name()) // Half a report would only mislead.
		return fmt.Errorf("the report is above; it cannot be saved: %w", err)
	}
	return fmt.Errorf("the report is above, and as JSON in %s", file.Name())
}

// printLines keeps each line's indent, and makes the rest of it plain text.
func printLines(lines ...string) error {
	var text strings.Builder
	for _, line := range lines {
		words := strings.TrimLeft(line, " ")
		text.WriteString(line[:len(line)-len(words)] + inert.Line(words) + "\n")
	}
	_, err := os.Stdout.WriteString(text.String())
	return failedOutput(err)
}

func failedOutput(err error) error {
	if err != nil {
		return incomplete{fmt.Errorf("cannot write the output: %w", err)}
	}
	return nil
}

// tellActions writes the step's summary and outputs, where GitHub Actions asks for them.
func tellActions(r *result.Report) error {
	if !underActions() {
		return nil
	}
	return failedOutput(errors.Join(
		appendTo("GITHUB_OUTPUT", func(file *os.File) error { return report.Outputs(file, r) }),
		appendTo("GITHUB_STEP_SUMMARY", func(file *os.File) error {
			used, _ := file.Seek(0, io.SeekEnd) // What has no end to seek holds no earlier text.
			return report.StepSummary(file, r, summaryLimit-1-int(used))
		}),
	))
}

func appendTo(variable string, write func(*os.File) error) error {
	if os.Getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// verdict turns a report's errors into the exit status.
func verdict(problems []result.Problem) error { return stopped(result.Failure(problems)) }

// say tells the operator something on standard error.
func say(message string) { fmt.Fprintln(os.Stderr, "reaper: "+inert.Line(message)) }
