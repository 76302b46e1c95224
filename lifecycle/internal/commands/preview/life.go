package preview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

var (
	reaper     = item.Actor{Login: "sample-reaper", App: true}
	prow       = item.Actor{Login: "sample-prow", App: true}
	maintainer = item.Actor{Login: "sample-maintainer", Member: true}
)

// A life is a sample item under a policy, from its opening on. The catalog gets each comment that is posted on it.
type life struct {
	catalog *catalog
	where   situation
	only    string // unless it is empty, the one occasion that is of interest
	policy  *policy.Policy
	item    item.Item
	now     time.Time
}

func (s sampler) life(p *policy.Policy, it item.Item) *life {
	own := *p
	own.Self = reaper.String()
	l := &life{catalog: s.catalog, where: s.where, policy: &own, item: it, now: it.UpdatedAt}
	if it.Events == nil {
		l.item.Labels = nil
		for _, label := range it.Labels {
			l.act(maintainer, item.Labeled, label)
		}
		if ask := s.move.ask; ask.Type != "" {
			ask.At, ask.Actor = l.now, maintainer
			l.item.Apply(ask)
		}
	}
	return l.branch()
}

// branch returns a life that goes its own way from here.
func (l *life) branch() *life {
	other := *l
	other.item.Events = slices.Clone(l.item.Events)
	return &other
}

func (l *life) act(who item.Actor, what item.EventType, name string) {
	l.item.Apply(item.Event{Type: what, At: l.now, Actor: who, Name: name})
}

// answer lets the author and a maintainer do all that might bring the item back, a little later.
func (l *life) answer(command item.Command) {
	l.now = l.now.Add(10 * time.Minute)
	l.act(l.item.Author, item.Commented, "")
	l.act(l.item.Author, item.Edited, "")
	if l.item.Kind == item.PullRequest && !l.item.Closed {
		l.act(l.item.Author, item.ForcePushed, "")
	}
	for _, who := range []item.Actor{maintainer, l.item.Author} {
		l.item.Apply(item.Event{Type: item.Commented, At: l.now, Actor: who, Text: item.ParseText(string(command))})
	}
}

// playCycle leaves the item alone until its end. It then tries each stage with a person's label,
// with an answer, with an undo, and after a notice that said "never".
func (l *life) playCycle() {
	l.branch().wait()
	rule := l.policy.Select(new(l.policy.NewSubject(l.item))).Rule
	for _, stage := range []item.Stage{item.Stale, item.Rotten} {
		marked := l.branch()
		if !marked.item.HasLabel(rule.Label(stage)) {
			marked.now = marked.now.Add(time.Hour)
			marked.act(maintainer, item.Labeled, rule.Label(stage))
		}
		promised := marked.branch()
		marked.take(" after a person's label")
		marked.branch().wait()
		marked.branch().takeBack(item.Action(stage))
		marked.answer(stage.CommandToRemove())
		marked.take("")

		promised.promiseNever()
		promised.take(" after one that said never")
	}
}

// promiseNever takes the step that is due under a policy that closes nothing, and keeps it out of the catalog.
func (l *life) promiseNever() {
	actual, catalog, lenient := l.policy, l.catalog, *l.policy
	lenient.Rules, lenient.Default.Close.After = slices.Clone(lenient.Rules), when.Never
	for i := range lenient.Rules {
		lenient.Rules[i].Close.After = when.Never
	}
	l.policy, l.catalog = &lenient, nil
	l.take("")
	l.policy, l.catalog, l.now = actual, catalog, l.now.Add(time.Hour)
}

func (l *life) playClosed() {
	l.branch().wait()
	l.answer(item.CmdReopen)
	l.take("")
}

// wait takes each step as it falls due, while nobody acts.
func (l *life) wait() {
	for range len(l.policy.Reminders) + len(result.Actions) {
		next, comes := step.Decide(l.policy, l.item, l.now).Course.Next(l.now)
		if !comes {
			return
		}
		l.now = next.At
		if l.take("") == item.Close && l.only == "" {
			l.branch().takeBack(item.Close)
			l.branch().playClosed()
		}
	}
}

// take makes the writes of the step that is due. The note tells its notice from the usual one.
func (l *life) take(note string) item.Action {
	d := step.Decide(l.policy, l.item, l.now)
	if note == "" && d.Action.IsMark() && d.Cause == step.CauseLabel {
		note = " after a person's label"
	}
	var forProw []step.Write
	if direct := *l.policy; direct.Prow && d.Action != item.Remind && d.Action != item.None {
		direct.Prow = false
		forProw = step.Decide(&direct, l.item, l.now).Writes
	}
	for _, w := range d.Writes {
		occasion := occasionOf(w.Marker())
		if w.Op == step.OpReopen {
			occasion = "The reply if GitHub refuses to reopen"
		}
		l.record(occasion+note, w.Body)
		memory.Perform(&l.item, w, reaper, l.now)
	}
	for _, w := range forProw {
		if w.Op != step.OpComment {
			memory.Perform(&l.item, w, prow, l.now)
		}
	}
	return d.Action
}

func (l *life) takeBack(action item.Action) {
	taken := undo.Taken{Action: action, Noticed: true, By: l.now}
	d := undo.Decide(l.policy, l.item, l.now.Add(time.Hour), undo.Filter{}, undo.Run{Taken: taken})
	for _, w := range d.Writes {
		if w.Op == step.OpComment {
			l.record("The comment that takes back the step "+string(action), w.Body)
		}
	}
}

func (l *life) record(occasion, body string) {
	if body == "" || l.catalog == nil || cmp.Or(l.only, occasion) != occasion {
		return
	}
	b, s := l.catalog, l.where
	s.occasion = occasion
	if _, known := b.comments[s]; !known {
		text, promise := result.Words(body), step.Write{Body: body}.Marker().Promise
		b.order, b.sampled[l.where] = append(b.order, s), true
		b.comments[s] = comment{text, fmt.Sprint(dates.ReplaceAllString(text, ""), "\n", promise)}
	}
}

var dates = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

const aReminder = "The reminder "

func occasionOf(m item.Marker) string {
	switch m.Step {
	case item.Remind:
		return aReminder + m.Name
	case item.Reply:
		return "The request to Prow to reopen"
	case item.Close:
		return "The closing notice"
	case item.MarkStale, item.MarkRotten:
		return "The " + string(m.Step) + " notice"
	default:
		return "The " + string(m.Step) + " message"
	}
}
