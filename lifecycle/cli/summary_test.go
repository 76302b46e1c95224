package cli

import (
	"strings"
	"testing"
)

func (s *scene) underActions() {
	s.Setenv("GITHUB_ACTIONS", "true")
	s.Setenv("GITHUB_STEP_SUMMARY", "summary")
	s.write("summary", "")
}

func TestEachReportReachesTheSummaryOnce(t *testing.T) {
	for line, want := range map[string]string{
		"run acme/app":                 "acme/app/issues/1)",
		"undo acme/app --since=90d":    "acme/app/issues/4)",
		"diff acme/app --from=builtin": "## ",
		"inbox acme/app":               "acme/app/issues/3)",
		"outcomes acme/app":            "## Outcomes",
		"backtest acme/app":            "## Backtest",
		"explain acme/app#1":           "Crash on start",
		"doctor acme/app":              "builtin is valid",
		"check":                        "builtin is valid",
	} {
		inScene(t, line, func(s *scene) {
			s.underActions()
			s.Setenv("REAPER_FORMAT", "json") // as the action's report-file sets it
			must(s.T, s.run(strings.Fields(line+" --policy=builtin")...))
			s.wantCount("summary", want, 1)
		})
	}
}

func TestPlainTextStaysTextInTheSummary(t *testing.T) {
	inScene(t, "explain", func(s *scene) {
		s.underActions()
		s.item(1).Describe("</pre><img src=x>", "")
		must(s.T, s.run("explain", "acme/app#1"))
		s.wantCount("summary", "&lt;/pre&gt;&lt;img src=x&gt;", 1)
		s.wantCount("summary", "<", 2) // <pre> and </pre>
	})
}

func TestALongSummaryIsCutAfterALine(t *testing.T) {
	for line, end := range map[string]string{"doctor acme/app": "\n</pre>\n", "backtest acme/app": "\n"} {
		inScene(t, line, func(s *scene) {
			const limit, room = 1 << 20, 300
			s.underActions()
			s.write("summary", strings.Repeat(" ", limit-room))
			must(s.T, s.run(strings.Fields(line+" --policy=builtin")...))
			added := s.read("summary")[limit-room:]
			if len(added) >= room || !strings.Contains(added, end+"\n**Cut to fit.**") {
				s.Errorf("with room for %d bytes, the summary got %d:\n%s", room-1, len(added), added)
			}
		})
	}
}

func TestADryRunRefusesTheWriteTest(t *testing.T) {
	inScene(t, "doctor", func(s *scene) {
		s.Setenv("REAPER_DRY_RUN", "true")
		s.wantError(s.run("doctor", "--write-test=acme/app", "--policy=builtin"), "a dry run")
		s.wantWrites(0)
	})
}
