package sweep_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

var (
	sentenceEnd = regexp.MustCompile(`\.\s|\n`)
	inBackticks = regexp.MustCompile("`([^`]+)`")
)

// waysOutOf reads a notice as a newcomer would, and returns a deed for each way out that it offers.
func waysOutOf(t rapid.TB, notice string) (ways []deed) {
	for _, sentence := range sentenceEnd.Split(notice, -1) {
		has := func(words string) bool { return strings.Contains(strings.ToLower(sentence), words) }
		who, quoted := newcomer, inBackticks.FindStringSubmatch(sentence)
		if has("you opened it") || has("author") {
			who = author
		} else if has("maintainer") {
			who = maintainer
		}
		switch {
		case quoted != nil && has("can remove"):
			ways = append(ways, deed{who, item.Unlabeled, quoted[1], ""})
		case quoted != nil && strings.HasPrefix(quoted[1], "/"):
			ways = append(ways, says(who, quoted[1]))
		case has("a comment"):
			ways = append(ways, says(who, "This still matters to me."))
		case has("push"):
			ways = append(ways, deed{what: item.Committed, kind: "push"})
		case has("can reopen"):
			ways = append(ways, deed{who: who, what: item.Reopened})
		case strings.HasPrefix(sentence, "- "):
			t.Fatalf("nobody can tell what to do from %q", sentence)
		}
	}
	if ways == nil {
		t.Fatalf("this offers no way out:\n%s", notice)
	}
	return ways
}

// tryWaysOut tries each way out of each notice of the latest run, after a pause.
func (w *world) tryWaysOut(pause time.Duration, reached tally) {
	for _, write := range w.written {
		step := stepOf(write.Write)
		if step != "stale" && step != "rotten" && step != "close" {
			continue
		}
		for _, way := range waysOutOf(w.t, write.Body) {
			reached[step+": "+either(way.kind == "comment", way.text, string(way.what))]++
			if why := w.clone().whyNoWayOut(write.number, way, pause); why != "" {
				w.t.Fatalf("%+v does not work: %s. The notice:\n%s", way, why, write.Body)
			}
		}
	}
}

func (w *world) whyNoWayOut(number int, way deed, pause time.Duration) string {
	w.t.Logf("a way out is tried")
	s := w.subjects[number-1]
	w.Items = []*item.Item{&s.Item}
	runAfter := func(d time.Duration) {
		w.prowAnswers(true)
		w.pass(d)
		w.run()
		w.prowAnswers(true)
	}
	noticed := s.copy()
	w.pass(pause)
	w.do(s, way)
	runAfter(time.Hour)
	label := "lifecycle/stale"
	if w.rules != nil { // it is no preset
		from, to := w.selections(noticed)[0], w.selections(s)[1]
		// A label stays on an item that the policy now ignores, or whose new rule has another label.
		label = w.rules[from.rule].staleLabel
		label = either(to.ignored || label != w.rules[to.rule].staleLabel, "", label)
	}
	if s.Closed || label != "" && (s.HasLabel(label) || s.HasLabel("lifecycle/rotten")) {
		return "it is now " + s.looks()
	}
	runAfter(1000 * day)
	for _, write := range w.written {
		if step := stepOf(write.Write); step == "rotten" || step == "close" || way.text == "/lifecycle frozen" {
			return fmt.Sprint("a later run writes ", w.written)
		}
	}
	return ""
}

func TestP9EveryWayOutWorksUnderRandomPolicies(t *testing.T) {
	subjects := []string{
		"stale: This still matters to me.", "stale: committed", "stale: /remove-lifecycle stale", "stale: unlabeled",
		"rotten: /remove-lifecycle rotten", "rotten: /lifecycle frozen",
		"close: /reopen", "close: This still matters to me.", "close: reopened",
	}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() {
			w.run()
			w.prowAnswers(true)
			w.tryWaysOut(pick(t, "pause", time.Minute, 2*time.Hour, 6*day), reached)
		})
	})
}

func TestP9EveryWayOutWorksUnderEachPreset(t *testing.T) {
	for _, name := range policyfile.PresetNames {
		for _, mode := range []string{"direct", "prow"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				text, err := policyfile.Preset(name, builtin)
				if err != nil {
					t.Fatal(err)
				}
				if mode == "prow" && name == "considerate" { // as its comment says
					text = regexp.MustCompile(`(?m)^rules:\n( .*\n)*`).ReplaceAll(text, nil)
				}
				w, reached := newWorld(t), tally{}
				w.prow, w.policy = mode == "prow", parsePolicy(t, string(text)+"\nmode: "+mode)
				for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
					w.do(w.open("acme/app", kind), says(maintainer, "Can you say more?"))
				}
				for range 3 {
					w.pass(305 * day)
					w.run()
					w.prowAnswers(true)
					w.tryWaysOut(time.Minute, reached)
					w.tryWaysOut(29*day, reached)
				}
				if slices.ContainsFunc(w.subjects, func(s *subject) bool { return !s.Closed }) || len(reached) < 7 {
					t.Errorf("only these were tried: %v", reached)
				}
			})
		}
	}
}
