package lifecycle

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A subject is an item as selectors see it at one point of its history.
type subject struct {
	Item
	ownMarks []string // the stale and rotten labels that the reaper was the last to put on
	waitsOn  Party    // by the last word between the two sides
	lastWord *Event
}

// subjectNow returns the item as it stands.
func (p *Policy) subjectNow(item *Item) *subject {
	s := &subject{Item: *item, waitsOn: TheMaintainers}
	if p.hasSelectors() {
		for i := range item.Events {
			s.observe(p, &item.Events[i])
		}
	}
	return s
}

// observe follows what an event means for selectors, apart from the item's own fields.
func (s *subject) observe(p *Policy, e *Event) {
	if e.Type == Labeled && p.Marks(e.Name) {
		s.ownMarks = glob.Toggled(s.ownMarks, e.Name, p.wrote(e) || p.Prow && p.isBot(e.Actor))
	}
	if party := p.handsTo(e, s.Author); party != "" {
		s.waitsOn, s.lastWord = party, e
	}
}

// hasLabel keeps a wildcard off a label with which the reaper marked the item.
// Otherwise `exempt: [{labels: ["*"]}]` would mark and revive it for ever.
func (s *subject) hasLabel(entry string) bool {
	return slices.ContainsFunc(s.Labels, func(label string) bool {
		return strings.EqualFold(entry, label) || glob.Match(entry, label) && !glob.Listed(s.ownMarks, label)
	})
}

// A selection is what a policy's selectors make of a subject.
type selection struct {
	rule            *Rule
	exempt, ignored *Selector // the first that fits, or nil
}

func (s selection) spared() bool { return s.exempt != nil || s.ignored != nil }

// restarts reports whether the move to next ends an exemption or an ignore, or changes the rule.
func (s selection) restarts(next selection) bool {
	return s.rule != next.rule || s.exempt != nil && next.exempt == nil || s.ignored != nil && next.ignored == nil
}

func (p *Policy) selectionOf(s *subject) selection {
	return selection{p.ruleFor(s), p.exemptAs(s), p.ignoredAs(s)}
}

func (p *Policy) hasSelectors() bool { return len(p.Rules)+len(p.Exempt)+len(p.Ignore) > 0 }

// changesField reports whether the event changes labels, assignees, milestone or draft state.
func (e *Event) changesField() bool { return opposites[e.Type] != "" }

var opposites = map[EventType]EventType{
	Labeled: Unlabeled, Unlabeled: Labeled, Assigned: Unassigned, Unassigned: Assigned,
	Milestoned: Demilestoned, Demilestoned: Milestoned, MadeDraft: MadeReady, MadeReady: MadeDraft,
}

// change sets the field that an event of the given type changes.
func (i *Item) change(what EventType, name string) {
	switch what {
	case Labeled, Unlabeled:
		i.Labels = glob.Toggled(i.Labels, name, what == Labeled)
	case Assigned, Unassigned:
		i.Assignees = glob.Toggled(i.Assignees, name, what == Assigned)
	case Milestoned:
		i.Milestone = name
	case Demilestoned:
		i.Milestone = ""
	case MadeDraft, MadeReady:
		i.Draft = what == MadeDraft
	default:
	}
}

// replacesMilestone reports whether Events[n] only completes the move to another milestone.
func (i *Item) replacesMilestone(n int) bool {
	if n == 0 || i.Events[n].Type != Demilestoned {
		return false
	}
	e, before := &i.Events[n], &i.Events[n-1]
	return before.Type == Milestoned && before.Name != e.Name && e.At.Sub(before.At) <= stampSlack
}

// subjectAtStart returns the item as it was before its first event.
func subjectAtStart(item *Item) subject {
	s := subject{Item: *item, waitsOn: TheMaintainers}
	for n := len(item.Events) - 1; n >= 0; n-- {
		s.change(opposites[item.Events[n].Type], item.Events[n].Name)
		if item.replacesMilestone(n) {
			n--
		}
	}
	return s
}

// follow moves the item's past on by one event, and reports whether that restarts the clock.
func (r *replay) follow(e *Event, at int) bool {
	p := r.policy
	if !p.hasSelectors() || e.At.After(r.now) && e.Type == Committed {
		return false
	}
	if !e.changesField() || r.item.replacesMilestone(at) {
		r.then.observe(p, e)
		return false
	}
	if e.Type == Demilestoned && e.Name != "" {
		r.then.Milestone = e.Name // it may have been renamed since it was set
	}
	before := p.selectionOf(&r.then)
	r.then.change(e.Type, e.Name)
	r.then.observe(p, e)
	after := p.selectionOf(&r.then)
	if after.spared() && r.stage.marked() && !*r.worn.of(r.stage) {
		r.stage, r.cycle = Fresh, cycle{} // the command was never carried out
	}
	// A mark's wait starts at its notice, and a close is finished under the rule that began it.
	if p.wrote(e) && (e.Type == Labeled && p.Marks(e.Name) || r.closing && before.rule == r.rule) {
		return false
	}
	r.lastChange = e
	return before.restarts(after)
}
