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
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

var (
	sentenceEnd = regexp.MustCompile(`\.\s|\n`)
	inBackticks = regexp.MustCompile("`([^`]+)`")
)

// waysOutOf reads a notice as a newcomer would, and returns a deed for each way out that it offers.
// The reader takes those that are open to anyone.
func waysOutOf(t rapid.TB, notice string, opener, reader item.Actor) (ways []deed) {
	for _, sentence := range sentenceEnd.Split(strings.TrimSuffix(notice, lastLine(notice)), -1) {
		has := func(words string) bool { return strings.Contains(strings.ToLower(sentence), words) }
		who, quoted := reader, inBackticks.FindStringSubmatch(sentence)
		if has("you opened it") || has("author") {
			who = opener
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
		case has("push to"):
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
	return slices.DeleteFunc(ways, func(d deed) bool { return d.who.App }) // a robot reads no notice
}

// A trial says who answers a notice and when, and what has changed by then.
type trial struct {
	reader item.Actor
	pause  time.Duration
	later  *world // for its policy, which replaces the notice's; or nil
	label  string // that a robot puts on or takes off, if any
	run    bool   // a run comes between the changes and the answer
}

// narrowLabel moves an item to a narrow rule, where a policy has one.
const narrowLabel = "narrow"

// narrowedBy returns terms under which the label moves an item to a rule that hears hardly anyone.
func (c terms) narrowedBy(label string) terms {
	r := c.rules[len(c.rules)-1]
	r.narrow, r.match = true, selector{"{labels: [" + label + "]}", func(s *subject) bool { return s.HasLabel(label) }}
	c.rules = append([]rule{r}, c.rules...)
	return c
}

func (w *world) drawTrial(t *rapid.T, reader item.Actor) trial {
	tr := trial{
		reader: reader, pause: pick(t, "pause", time.Minute, 20*time.Minute, 2*time.Hour, 6*day),
		label: pick(t, "label", "", "", narrowLabel, "keep", "area/ui"), run: oneIn(t, 4, "a run between"),
	}
	if oneIn(t, 3, "the same policy") {
		return tr
	}
	c := w.withOtherWaysOut(t)
	if oneIn(t, 3, "other waits") {
		c = c.revised(t)
	}
	if tr.label == narrowLabel {
		c = c.narrowedBy(narrowLabel)
	}
	c.layer = "top"
	tr.later = w.clone()
	tr.later.adopt(c)
	return tr
}

// begin returns a world with that item alone, as it is just before the answer. It returns nil
// if a run has ended the matter by then.
func (w *world) begin(tr trial, number int) (*world, *subject) {
	w.t.Logf("a way out is tried: %+v after %v", tr.reader, tr.pause)
	w = w.clone()
	s := w.subjects[number-1]
	w.Items = []*item.Item{&s.Item}
	w.pass(tr.pause)
	if tr.later != nil {
		w.terms, w.policy, w.Files = tr.later.terms, tr.later.policy, tr.later.Files
	}
	if tr.label != "" {
		w.do(s, deed{robot, either(s.HasLabel(tr.label), item.Unlabeled, item.Labeled), tr.label, "triage"})
	}
	if tr.run && !s.Closed {
		assigned := len(s.Assignees)
		w.runAfter(time.Second)
		ended := slices.ContainsFunc(w.written, func(write written) bool { return write.Op == step.OpRemoveLabels })
		revived := len(w.written) > 0 && (ended || !s.isMarked()) && !s.noticed.Equal(w.now)
		if s.Closed || len(s.Assignees) < assigned || revived {
			return nil, nil
		}
	}
	w.pass(time.Second)
	return w, s
}

func (s *subject) isMarked() bool { return slices.ContainsFunc(s.Labels, isMark) }

func (w *world) runAfter(d time.Duration) {
	w.prowAnswers(true)
	w.pass(d)
	w.run()
	w.prowAnswers(true)
}

// tryWaysOut tries each way out of each notice of the latest run.
func (w *world) tryWaysOut(tr trial, reached tally) {
	for _, write := range w.written {
		s, st := w.subjects[write.number-1], stepOf(write.Write)
		if st == "remind" && len(s.Assignees) > 0 {
			// No other reminder unassigns within 3 days, and drop must follow a new nag.
			onlyAfterNag := w.has("nag") && !w.has("free")
			w.tryAnswer(tr, s, says(stranger, "Still on it."), either(onlyAfterNag, 9*day, 3*day), reached)
		}
		if st != "stale" && st != "rotten" && st != "close" {
			continue
		}
		for _, way := range waysOutOf(w.t, write.Body, s.Author, tr.reader) {
			reached[st+": "+either(way.kind == "comment", way.text, string(way.what))]++
			if why := w.whyNoWayOut(tr, write, way, reached); why != "" {
				w.t.Fatalf("%+v does not work: %s. The notice:\n%s", way, why, write.Body)
			}
		}
		// What the notice does not offer may still have restarted its wait.
		comment, wait := says(tr.reader, statement), nextWait(write.Body)
		if st != "close" && w.rules != nil && wait < forever && w.counts(s, comment) &&
			!slices.ContainsFunc(w.rules, func(r rule) bool { return r.narrow }) {
			w.tryAnswer(tr, s, comment, wait, reached)
		}
	}
}

var markerWait = regexp.MustCompile(` wait=(\w+)`)

// nextWait returns the time to the next step that a notice promises.
func nextWait(notice string) time.Duration {
	if m := markerWait.FindStringSubmatch(lastLine(notice)); m != nil {
		return wait(m[1]).length()
	}
	return 0
}

// tryAnswer wants no close and no unassigning for that long after the answer.
func (w *world) tryAnswer(tr trial, noticed *subject, answer deed, wait time.Duration, reached tally) {
	w, s := w.begin(tr, noticed.Number)
	if w == nil {
		return
	}
	if s.notice != noticed.notice {
		wait = min(wait, nextWait(s.notice)) // a run has taken the next step, so the answer restarts that one's wait
	}
	reached[either(answer.who == stranger, "an assignee's answer", "an answer that restarts the wait")]++
	unanswered := s.twin()
	w.do(s, answer)
	w.askGuard(unanswered, s, wait-time.Minute, reached)
	w.runAfter(wait - time.Minute)
	if s.Closed || answer.who == stranger && len(s.Assignees) == 0 {
		w.t.Fatalf("within %v of %+v, it is %s", wait, answer, s.looks())
	}
}

// askGuard takes the rules' own check out: they decide as if no answer had come, and only the guard sees it.
func (w *world) askGuard(unanswered, s *subject, after time.Duration, reached tally) {
	if w.layer != "top" {
		return // the policy is not the item's own
	}
	p, now := *w.policy, w.now.Add(after)
	p.Self = w.Self.String()
	d, answered := step.Decide(&p, unanswered.WithRoles(roleOf), now), s.WithRoles(roleOf)
	what := string(d.Action)
	switch {
	case d.Action == item.Close && d.Cause == step.CauseIdle && !s.Closed, d.Action == item.Lock:
	case slices.ContainsFunc(d.Writes, func(write step.Write) bool { return write.Op == step.OpUnassign }) &&
		s.assigneeSeen.Equal(w.now) && strings.Contains(d.Writes[0].Body, "name=drop") && w.has("nag"):
		what = "unassigning"
	default:
		return
	}
	if reached["the guard stops: "+what]++; sweep.Guard(&p, &answered, &d, now) == nil {
		w.t.Fatalf("the guard lets %v through, %v after the answer", d.Writes, after)
	}
}

func (w *world) whyNoWayOut(tr trial, notice written, way deed, reached tally) string {
	label := "lifecycle/stale"
	if w.rules != nil { // it is no preset
		label = w.ruleOf(w.selections(w.subjects[notice.number-1])[0]).staleLabel
	}
	w, s := w.begin(tr, notice.number)
	if w == nil {
		return ""
	}
	if w.prow && s.notice != notice.Body && strings.HasPrefix(way.text, "/remove-lifecycle ") {
		return "" // the step has been taken, and Prow takes off only the label that is named
	}
	if way.what == item.Unlabeled && !s.HasLabel(way.text) {
		return "" // the next step has taken that label off, so nobody can
	}
	if way.who.Is(s.setBy) && w.now.Sub(s.setAt) < time.Hour {
		reached["within the hour of who set the stage"]++
	}
	unanswered := s.twin()
	w.do(s, way)
	if w.prowAnswers(true); way.kind != "" && !s.Closed {
		w.askGuard(unanswered, s, 1000*day, reached)
	} else if wait := nextWait(notice.Body); way.kind != "" && stepOf(notice.Write) == "close" && wait > 0 {
		w.askGuard(unanswered, s, wait-time.Minute, reached)
	}
	w.runAfter(time.Hour)
	freezes := way.text == "/lifecycle frozen"
	if w.rules != nil {
		// A label stays on an item that the policy now ignores, or whose new rule has another label.
		to := w.selections(s)[1]
		label = either(to.ignored || label != w.ruleOf(to).staleLabel && label != needsInfoLabel, "", label)
		if label == needsInfoLabel && s.HasLabel(policy.FrozenLabel) {
			label = "" // a freeze keeps it open for good, and the question stands
		}
		freezes = freezes && w.freeze && !slices.ContainsFunc(w.rules, func(r rule) bool { return r.narrow })
	}
	if s.Closed || label != "" && (s.HasLabel(label) || s.HasLabel("lifecycle/rotten")) {
		return "it is now " + s.looks()
	}
	if way.what == item.Unlabeled && label == "" && s.noticed.Equal(w.now) {
		return "" // the policy has dropped that label, and begins anew with another
	}
	w.runAfter(1000 * day)
	for _, write := range w.written {
		if st := stepOf(write.Write); st == "rotten" || st == "close" || freezes {
			return fmt.Sprint("a later run writes ", w.written)
		}
	}
	return ""
}

// setStage lets someone mark an item by hand, and returns who did.
func (w *world) setStage(t *rapid.T, s *subject) item.Actor {
	who := pick(t, "who", either(s.Author.App, maintainer, s.Author), maintainer)
	label := pick(t, "label", "lifecycle/stale", either(w.needsInfo == "", "lifecycle/rotten", needsInfoLabel))
	if d := (deed{who, item.Labeled, label, ""}); s.HasLabel(label) || oneIn(t, 3, "by command") {
		w.do(s, says(who, "/lifecycle stale"))
	} else {
		w.do(s, d)
	}
	s.setBy, s.setAt = who, w.now
	w.prowAnswers(true)
	w.pass(pick(t, "pause", time.Minute, 10*time.Minute))
	return who
}

func TestP9EveryWayOutWorksUnderRandomPolicies(t *testing.T) {
	subjects := []string{
		"stale: This still matters to me.", "stale: committed", "stale: /remove-lifecycle stale", "stale: unlabeled",
		"rotten: /remove-lifecycle rotten", "rotten: /lifecycle frozen",
		"close: /reopen", "close: This still matters to me.", "close: reopened",
		"within the hour of who set the stage", "an answer that restarts the wait", "an assignee's answer",
		"the guard stops: close", "the guard stops: lock", "the guard stops: unassigning",
	}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		switch pick(t, "also", "", "", "", "an assignee", "a stale label that changes the rule") {
		case "an assignee":
			w.layer, w.exempt = "top", []selector{assigned} // so that no mark comes before the reminders
			w.assignAndRemind("nag", "drop")
		case "a stale label that changes the rule":
			w.adopt(w.narrowedBy(w.rules[len(w.rules)-1].staleLabel))
		}
		w.live(t, func() {
			reader := newcomer
			if oneIn(t, 5, "someone sets a stage") {
				reader = w.setStage(t, pick(t, "item", w.subjects...))
			}
			w.run()
			w.prowAnswers(true)
			if slices.ContainsFunc(w.written, func(write written) bool { return write.Op == step.OpComment }) {
				w.tryWaysOut(w.drawTrial(t, reader), reached)
			}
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
					text = regexp.MustCompile(`(?m)^needs-info:.*\n( .*\n)*`).ReplaceAll(text, nil)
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
					w.tryWaysOut(trial{reader: newcomer, pause: time.Minute}, reached)
					w.tryWaysOut(trial{reader: newcomer, pause: 29 * day}, reached)
				}
				if slices.ContainsFunc(w.subjects, func(s *subject) bool { return !s.Closed }) || len(reached) < 7 {
					t.Errorf("only these were tried: %v", reached)
				}
			})
		}
	}
}
