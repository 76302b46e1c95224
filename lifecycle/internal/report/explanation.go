package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func (t *terminal) explanation(e *result.Explanation) {
	stage, rule, due := string(e.Stage), e.Rule, "nothing"
	if !e.LastActivity.IsZero() {
		stage += "; last activity on " + date(e.LastActivity)
	}
	if e.Matches != "" {
		rule += ", for " + e.Matches
	}
	if e.Action != item.None {
		due = "to be " + participle(e.Action)
	}
	t.say(strong, "", e.Name()+"  "+noun(e.Ref)+"  "+e.Title)
	if link := link(e.Ref); link != "" {
		t.say(faint, "", link)
	}
	t.say(faint, "", describeOrigin(e.Origin, e.At))
	t.put("")
	t.say(neutral, "Stage    ", stage)
	t.say(neutral, "Rule     ", rule)
	if len(e.Layers) > 0 {
		t.say(neutral, "Layers   ", strings.Join(e.Layers, ", then "))
	}
	t.say(actionWords[e.Action].tone, "Due now  ", due)
	t.say(neutral, "Why      ", e.Reason)
	if e.Move.Reason != "" {
		t.say(neutral, "Move     ", e.Move.Reason)
	}
	if link := link(result.Ref{URL: e.Move.URL}); link != "" {
		t.say(faint, "         ", link)
	}
	t.lines(caution, "Note     ", e.Notes)

	t.heading(strong, "History")
	t.timeline(e.Timeline)

	t.heading(strong, "If nobody acts")
	for _, steps := range runsOf(e.Steps, func(a, b step.Due) bool { return a.Action == b.Action }) {
		repeats := ""
		if n := len(steps); n > fewRepeats {
			steps, repeats = steps[:1], "; "+plural(n-1, "more time")+" by "+date(steps[n-1].At)
		}
		for _, s := range steps {
			text := participle(s.Action) + ", " + relativeDay(e.At, s.At) + repeats
			t.say(actionWords[s.Action].tone, "  "+date(s.At)+"  ", text)
		}
	}
	if len(e.Steps) == 0 {
		t.say(neutral, "  ", "nothing more happens")
	}
	if e.Comment != "" {
		t.heading(strong, "The comment of its next step")
		t.lines(neutral, "  | ", linesOf(result.Words(e.Comment)))
	}
}

// fewRepeats is how many reminders in a row each get a line.
const fewRepeats = 4

// relativeDay counts calendar days, so that it agrees with the dates beside it.
func relativeDay(now, then time.Time) string {
	if !then.After(now) {
		return "at the next run"
	}
	days := daysBetween(now, then)
	if days == 0 {
		return "later today"
	}
	return "in " + plural(days, "day")
}

// eventWords follow the actor. An event that is not here goes by its own name.
var eventWords = map[item.EventType]string{
	item.Opened: "opened it", item.WasClosed: "closed it", item.Reopened: "reopened it",
	item.Merged: "merged it", item.WasLocked: "locked it", item.Unlocked: "unlocked it",
	item.Replied: "replied in a review thread", item.Retitled: "changed the title",
	item.Edited: "edited the description", item.MadeReady: "made it ready for review",
	item.MadeDraft: "made it a draft", item.Labeled: "added label", item.Unlabeled: "removed label",
	item.Milestoned: "set milestone", item.Demilestoned: "removed milestone",
	item.ReviewRequested: "requested a review", item.ReviewUnrequested: "withdrew a review request",
}

// An entryGroup is entries that share a line.
type entryGroup []result.Entry

func (t *terminal) timeline(entries []result.Entry) {
	groups := each(runsOf(entries, sharesLine), func(run []result.Entry) entryGroup { return run })
	stage, recent := item.Fresh, firstRecent(groups)
	for i := 0; i < len(groups); {
		end := i
		for end < recent && groups[end].routine(stage) {
			end++
		}
		if end-i > 1 {
			t.sumUp(slices.Concat(groups[i:end]...))
		} else {
			end = i + 1
			t.entryGroup(groups[i], stage)
		}
		stage, i = groups[end-1][0].Stage, end
	}
}

// firstRecent returns the index from which every group has its own line. Before
// it, a long history sums up what later activity has overtaken.
func firstRecent(groups []entryGroup) int {
	if len(groups) > shortReport {
		for i, r := range slices.Backward(groups) {
			if r[0].Role == replay.RoleActivity {
				return min(i, len(groups)-sampleSize)
			}
		}
	}
	return 0
}

// routine reports whether a group is mere activity or from robots, which leaves the item at its stage.
func (r entryGroup) routine(stage item.Stage) bool {
	e := r[0]
	return e.Stage == stage && (fromRobot(e) || e.Role == replay.RoleActivity && len(e.Commands) == 0)
}

func (t *terminal) sumUp(r entryGroup) {
	var parts []string
	if people := slices.DeleteFunc(slices.Clone(r), fromRobot); len(people) > 0 {
		parts = append(parts, people.summary()+" counted at the time")
	}
	robots := slices.DeleteFunc(slices.Clone(r), func(e result.Entry) bool { return !fromRobot(e) })
	if len(robots) > 0 {
		parts = append(parts, robots.summary()+" did not count, being from robots")
	}
	text := "until " + date(r[len(r)-1].At) + ", " + strings.Join(parts, "; ")
	t.say(faint, r.lead("summed up"), text+" (--format json lists each)")
}

func fromRobot(e result.Entry) bool { return e.Role == replay.RoleRobot && len(e.Commands) == 0 }

// sharesLine is true of several events from robots, and of one thing that was done again and again on one day.
func sharesLine(first, e result.Entry) bool {
	repeats := len(first.Commands)+len(e.Commands) == 0 && date(e.At) == date(first.At) &&
		whoDidWhat(e) == whoDidWhat(first) && e.Why == first.Why && e.Counted == first.Counted
	return e.Stage == first.Stage && (repeats || fromRobot(first) && fromRobot(e))
}

func whoDidWhat(e result.Entry) string {
	if e.Event == item.Committed {
		return "a commit"
	}
	did := cmp.Or(eventWords[e.Event], string(e.Event))
	return strings.TrimSpace(cmp.Or(e.Actor, "someone") + " " + did + " " + e.Name)
}

// entryGroup writes the line of a group, before which the item was at the given stage.
func (t *terminal) entryGroup(r entryGroup, before item.Stage) {
	first, last := r[0], r[len(r)-1]
	what := whoDidWhat(first)
	switch {
	case len(r) > 1 && fromRobot(first):
		what = r.summary()
		if date(last.At) != date(first.At) {
			what += ", until " + date(last.At)
		}
	case len(r) > 1:
		what += ", " + plural(len(r), "time")
	}
	what += ": " + first.Why
	if first.Stage != before {
		what += " (now " + string(first.Stage) + ")"
	}
	lead, tone := r.lead("not counted"), faint
	if first.Counted {
		lead, tone = r.lead("counted"), neutral
	}
	t.say(tone, lead, what)
	t.lines(held, strings.Repeat(" ", len(lead)+2), first.Commands)
}

func (r entryGroup) lead(mark string) string {
	return fmt.Sprintf("  %s  %-11s  ", date(r[0].At), mark)
}

func (r entryGroup) summary() string {
	var actors []string
	for _, e := range r {
		if e.Actor != "" && !slices.Contains(actors, e.Actor) {
			actors = append(actors, e.Actor)
		}
	}
	if actors == nil {
		return plural(len(r), "event")
	}
	return plural(len(r), "event") + " by " + shortSeries(actors)
}
