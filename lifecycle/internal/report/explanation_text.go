package report

import (
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

func (e explanation) writeText(t *terminal) {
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
	for _, note := range e.Notes {
		t.say(caution, "Note     ", note)
	}

	t.heading(strong, "History")
	t.timeline(e.Timeline)

	t.heading(strong, "If nobody acts")
	for _, step := range e.Steps {
		t.say(actionWords[step.Action].tone, "  "+date(step.At)+"  ",
			participle(step.Action)+", "+relativeDay(e.At, step.At))
	}
	if len(e.Steps) == 0 {
		t.say(neutral, "  ", "nothing more happens")
	}
}

// relativeDay counts calendar days, so that it agrees with the dates beside it.
func relativeDay(now, then time.Time) string {
	if !then.After(now) {
		return "at the next run"
	}
	days := int(then.Truncate(day).Sub(now.Truncate(day)) / day)
	if days == 0 {
		return "later today"
	}
	return "in " + plural(days, "day")
}
