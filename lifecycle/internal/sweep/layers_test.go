package sweep_test

import (
	"regexp"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// neighboursFiles are what the team next door may write. The last four are wrong.
var neighboursFiles = []string{
	"ignore: [{}]",
	"exempt: [{}]",
	"{bots: [ana, bo, maint], activity: [], freeze: false, commands: {save: []}}",
	"rules: [{match: {}, stale: {after: 1h, label: keep}, rotten: skip, close: 1h}]",
	"{hide-old-notices: true, reminders: [{name: ping, after: 1h, message: Hi., add-labels: [bug]}]}",
	"per-repo: {acme/app: {stale: 1h}}",
	"limit: 0",
	"mode: prow",
	"stale: [",
}

func TestNoRepositorysFileChangesWhatHappensInAnother(t *testing.T) {
	check(t, []string{"a right file", "a wrong file"}, func(t *rapid.T, w *world, reached tally) {
		w.layer = pick(t, "layer", "per-repo", "repo-file")
		w.adopt(w.terms)
		w.open("acme/lib", item.Issue)
		if last := len(w.Items) - 1; oneIn(t, 2, "it is listed first") {
			w.open("acme/lib", item.PullRequest)
			w.Items[0], w.Items[last] = w.Items[last], w.Items[0]
		}
		w.live(t, func() {
			if !oneIn(t, 3, "compared") {
				w.run()
				return
			}
			// The twin has the same terms for acme/app in one flat file, and no repository's file is read.
			flat := w.clone()
			flat.layer = "top"
			flat.adopt(flat.terms)
			flat.run()
			w.Files["acme/lib"] = pick(t, "file", neighboursFiles...)
			w.adopt(w.terms) // so that both files are parsed in this run
			r := w.run()
			if w.state() != flat.state() {
				t.Fatalf("beside %q:\n%swant:\n%s", w.Files["acme/lib"], w.state(), flat.state())
			}
			if len(w.made(func(write written) bool { return w.subjects[write.number-1].Repo == "acme/app" })) > 0 {
				reached[either(r.Complete, "a right file", "a wrong file")]++
			}
		})
	})
}

func TestASweepWarnsOnlyOfWhatARepositorysOwnFileHasAPartIn(t *testing.T) {
	host := &memory.Tracker{
		Self: reaper, Now: time.Now,
		Items: []*item.Item{{ID: "1", Repo: "acme/app", Number: 1, Kind: item.Issue, CreatedAt: time.Now()}},
		Files: map[string]string{"acme/app": "rules: [{name: bugs, match: {labels: [bug]}, close: 7d}]"},
	}
	p := parsePolicy(t, "repo-file: team.yaml\nexempt: [{authors: [maintainers]}]\n"+
		"rules: [{name: security, match: {labels: [security]}, close: never}]")
	got := sweep.Sweep{Policy: p, Now: time.Now}.Plan(t.Context(), host).Report.Warnings
	if len(got) != 1 || !regexp.MustCompile(`^acme/app: team.yaml:1: .*"bugs".*"security"`).MatchString(got[0]) {
		t.Errorf("got the warnings %q", got)
	}
}
