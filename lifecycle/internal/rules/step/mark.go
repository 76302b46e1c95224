package step

import (
	"cmp"
	"fmt"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// markStep puts on the stage's label, and then posts its notice. For a close's notice, see closeStep.
func markStep(s *replay.State, course Course, stage item.Stage, cause Cause, reason string) Decision {
	d := dueNow(item.Action(stage), course, cause, reason)
	terms, after := s.Rule.Step(d.Action), d.Course.After(s.Now)
	var message string
	message, d.Notes = OwnWords(s, terms.Message, after)
	m := item.Marker{Step: d.Action, Promise: after.promise, Head: s.Item.ShortHead()}
	d.Writes = append(relabel(s, stage, terms), Comment(m, cmp.Or(message, stageWording(s, after, cause))))
	if n := s.Cycle().NoticeBeforeLabel(s.Rule, stage, s.Now); n != nil {
		d.Course.stage, d.Course.keepsWait = stage, true // its wait is running already
		d.Course.since, d.Course.promise = when.Later(n.At, s.Clock().WaitStart()), n.Marker.Promise
	}
	return d
}

// whyMarked says how an item came to be stale or rotten without a notice.
func whyMarked(s *replay.State) (Cause, string) {
	switch a, last := s.Cycle().EnteredBy, s.Cycle().LastNotice; {
	case last.IsHidden() && last.Index > a.Index:
		return CauseLabel, fmt.Sprintf("labelled %s, but its notice of %s is hidden", s.Stage(), when.Date(last.At))
	case a.Type == item.Labeled && a.Own && (a.Bot || s.WasOverdue(a.At)):
		return CauseIdle, idleness(s) + "; labelled, but the notice is still to come"
	case a.Type == item.Opened && a.Text.Commands == nil:
		return CauseLabel, fmt.Sprintf("labelled %s, but has had no notice", s.Stage())
	case a.Type == item.Labeled:
		return CauseLabel, fmt.Sprintf("labelled %s by %s on %s, and has had no notice",
			s.Stage(), a.Actor, when.Date(a.At))
	default:
		return CauseCommand, a.Saying(s.Stage().CommandToSet())
	}
}
