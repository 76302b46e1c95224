package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// eventWords follow the actor. An event that is not here goes by its own name.
var eventWords = map[lifecycle.EventType]string{
	lifecycle.Opened: "opened it", lifecycle.WasClosed: "closed it", lifecycle.Reopened: "reopened it",
	lifecycle.Merged: "merged it", lifecycle.WasLocked: "locked it", lifecycle.Unlocked: "unlocked it",
	lifecycle.Replied: "replied in a review thread", lifecycle.Retitled: "changed the title",
	lifecycle.Edited: "edited the description", lifecycle.MadeReady: "made it ready for review",
	lifecycle.MadeDraft: "made it a draft", lifecycle.Labeled: "added label", lifecycle.Unlabeled: "removed label",
	lifecycle.Milestoned: "set milestone", lifecycle.Demilestoned: "removed milestone",
	lifecycle.ReviewRequested: "requested a review", lifecycle.ReviewUnrequested: "withdrew a review request",
}

func (e *Explanation) writeText(t *terminal) error {
	t.say(strong, "", e.name()+"  "+e.noun()+"  "+e.Title)
	if link := e.link(); link != "" {
		t.say(faint, "", link)
	}
	t.say(faint, "", e.describe(e.At))
	t.put("")
	t.say(neutral, "Stage    ", e.standing())
	t.say(neutral, "Rule     ", e.rule())
	t.say(actionTones[e.Action], "Due now  ", e.due())
	t.say(neutral, "Why      ", e.Reason)
	for _, note := range e.Notes {
		t.say(caution, "Note     ", note)
	}

	t.heading(strong, "History")
	stage := lifecycle.Fresh
	for rest := e.Timeline; len(rest) > 0; {
		n := foldable(rest)
		t.entries(rest[:n], stage)
		stage, rest = rest[n-1].Stage, rest[n:]
	}

	t.heading(strong, "If nobody acts")
	for _, step := range e.Steps {
		t.say(actionTones[step.Action], "  "+date(step.At)+"  ", participle(step.Action)+", "+from(e.At, step.At))
	}
	if len(e.Steps) == 0 {
		t.say(neutral, "  ", "nothing more happens")
	}
	return t.out.Flush()
}

func (e *Explanation) standing() string {
	if e.LastActivity.IsZero() {
		return string(e.Stage)
	}
	return string(e.Stage) + "; last activity on " + date(e.LastActivity)
}

func (e *Explanation) rule() string {
	if e.Matches == "" {
		return e.Rule
	}
	return e.Rule + ", for " + e.Matches
}

func (e *Explanation) due() string {
	if e.Action == lifecycle.None {
		return "nothing"
	}
	return "to be " + participle(e.Action)
}

// from counts calendar days, so that it agrees with the dates beside it.
func from(now, then time.Time) string {
	if !then.After(now) {
		return "at the next run"
	}
	days := int(then.Truncate(day).Sub(now.Truncate(day)) / day)
	if days == 0 {
		return "later today"
	}
	return "in " + plural(days, "day")
}

func (e Entry) noise() bool { return e.Role == lifecycle.RoleRobot && len(e.Commands) == 0 }

// foldable returns how many entries make the first line: a run of robot noise,
// or one thing that was done again and again on one day.
func foldable(entries []Entry) int {
	first := entries[0]
	for n, e := range entries[1:] {
		repeats := len(first.Commands)+len(e.Commands) == 0 && date(e.At) == date(first.At) &&
			e.deed() == first.deed() && e.Why == first.Why && e.Counted == first.Counted && e.Stage == first.Stage
		if !repeats && (!first.noise() || !e.noise()) {
			return n + 1
		}
	}
	return len(entries)
}

func (e Entry) deed() string {
	if e.Event == lifecycle.Committed {
		return "a commit"
	}
	return strings.TrimSpace(cmp.Or(e.Actor, "someone") + " " + cmp.Or(eventWords[e.Event], string(e.Event)) + " " + e.Name)
}

// entries writes one line for a folded run, before which the item was at the given stage.
func (t *terminal) entries(run []Entry, before lifecycle.Stage) {
	first, last := run[0], run[len(run)-1]
	what := first.deed()
	switch {
	case len(run) > 1 && first.noise():
		what = plural(len(run), "event") + " by " + few(actors(run))
		if date(last.At) != date(first.At) {
			what += ", until " + date(last.At)
		}
	case len(run) > 1:
		what += ", " + plural(len(run), "time")
	}
	what += ": " + first.Why
	if last.Stage != before {
		what += " (now " + string(last.Stage) + ")"
	}
	mark, tone := "not counted", faint
	if first.Counted {
		mark, tone = "counted", neutral
	}
	lead := fmt.Sprintf("  %s  %-11s  ", date(first.At), mark)
	t.say(tone, lead, what)
	for _, command := range first.Commands {
		t.say(held, strings.Repeat(" ", len(lead)+2), command)
	}
}

func actors(entries []Entry) []string {
	var names []string
	for _, e := range entries {
		if !slices.Contains(names, e.Actor) {
			names = append(names, e.Actor)
		}
	}
	return names
}
