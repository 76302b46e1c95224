package report

import (
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func (e explanation) writeText(t *terminal) error {
	t.say(strong, "", e.Name()+"  "+noun(e.Ref)+"  "+e.Title)
	if link := link(e.Ref); link != "" {
		t.say(faint, "", link)
	}
	t.say(faint, "", describeOrigin(e.Origin, e.At))
	t.put("")
	t.say(neutral, "Stage    ", e.standing())
	t.say(neutral, "Rule     ", e.rule())
	if len(e.Layers) > 0 {
		t.say(neutral, "Layers   ", strings.Join(e.Layers, ", then "))
	}
	t.say(actionWords[e.Action].tone, "Due now  ", e.due())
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
	return t.out.Flush()
}

func (e explanation) standing() string {
	if e.LastActivity.IsZero() {
		return string(e.Stage)
	}
	return string(e.Stage) + "; last activity on " + date(e.LastActivity)
}

func (e explanation) rule() string {
	if e.Matches == "" {
		return e.Rule
	}
	return e.Rule + ", for " + e.Matches
}

func (e explanation) due() string {
	if e.Action == lifecycle.None {
		return "nothing"
	}
	return "to be " + participle(e.Action)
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
