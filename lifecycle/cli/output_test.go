package cli

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// savedReports returns the temporary files that hold a report.
func (s *scene) savedReports(want int) []string {
	s.Helper()
	names, err := filepath.Glob("reaper-report-*.json")
	if err != nil || len(names) != want {
		s.Fatalf("the saved reports are %q, %v; want %d", names, err, want)
	}
	return names
}

func TestAReportThatCannotBePrintedIsNotLost(t *testing.T) {
	for name, args := range map[string][]string{"run": nil, "serve": {"--schedule=@hourly"}} {
		inScene(t, name, func(s *scene) {
			must(s.T, os.Stdout.Close())
			err := s.run(append([]string{name, "acme/app", "--policy=builtin"}, args...)...)
			saved := s.savedReports(1)[0]
			s.wantError(err, saved)
			if !errors.As(err, new(incomplete)) {
				s.Errorf("%v does not give exit status 1", err)
			}
			s.wantCount(saved, `"status":"done"`, 3)
			s.wantCount("stderr", "Crash on start", 1)
		})
	}
	inScene(t, "no temporary directory", func(s *scene) {
		s.Setenv("TMPDIR", "missing")
		must(s.T, os.Stdout.Close())
		s.wantError(s.run("run", "acme/app", "--policy=builtin", "--format=json"), "it cannot be saved")
		s.wantCount("stderr", `"status":"done"`, 3)
	})
	inScene(t, "a plan can be made again", func(s *scene) {
		must(s.T, os.Stdout.Close())
		s.wantError(s.run("plan", "acme/app"), "cannot write the output")
		s.savedReports(0)
	})
}

func TestALogThatCannotBeWrittenStopsTheWork(t *testing.T) {
	inScene(t, "run", func(s *scene) {
		must(s.T, os.Stderr.Close())
		s.wantError(s.run("run", "acme/app", "--policy=builtin", "--format=json"), "cannot write the log")
		s.wantCount("stdout", `"status":"done"`, 1)
		s.wantCount("stdout", `"status":"deferred"`, 2)
	})
	inScene(t, "serve", func(s *scene) {
		must(s.T, os.Stderr.Close())
		s.wantError(s.run("serve", "acme/app", "--policy=builtin", "--schedule=@hourly"), "cannot write the log")
		s.wantWrites(0)
	})
}
