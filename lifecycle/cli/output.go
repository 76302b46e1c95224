package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/lifecycle-reaper/reaper/lifecycle"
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

// show prints a result. If that fails for the report of a run that may have written, it uses what else it can.
func (a *app) show(found result.Result) error {
	style := report.Style{Color: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", Workflow: underActions()}
	err := failedOutput(report.Render(os.Stdout, found, a.format.value, style))
	if r, ok := found.(*result.Report); ok && err != nil && !r.DryRun && hasSteps(r) {
		return errors.Join(err, a.rescue(r))
	}
	return err
}

// hasSteps reports whether the sweep found something to do, whatever came of it.
func hasSteps(r *result.Report) bool {
	return slices.ContainsFunc(r.Items, func(item *result.Item) bool { return item.Action != lifecycle.None })
}

// rescue writes the report to standard error and to a temporary file, and says where it is.
// It does both, since standard error may take the report and still lead nowhere.
func (a *app) rescue(r *result.Report) error {
	_ = report.Render(os.Stderr, r, a.format.value, report.Style{}) // If this fails, there is no place to say so.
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

// verdict turns a report's errors into the exit status, and names the last of them on standard error.
func verdict(problems []result.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	last := problems[len(problems)-1]
	message := strings.TrimPrefix(last.Target+": "+last.Message, ": ")
	if len(problems) > 1 {
		message += fmt.Sprintf(" (and %d more in the report)", len(problems)-1)
	}
	return incomplete{errors.New(inert.Line(message))}
}
