// Package replay folds an item's history into its state. Nothing else can change a state.
// Its files follow the headings of docs/lifecycle.md.
package replay

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Run returns the state that the whole history comes to.
func Run(h *history.History) *State { return fold(h, nil) }

// Watch is [Run], and also shows the state after the opening and after each later act.
func Watch(h *history.History, see func(*State, *history.Act)) *State {
	return fold(h, func(s *State, a *history.Act, _ *effect) { see(s, a) })
}

func fold(h *history.History, see func(*State, *history.Act, *effect)) *State {
	s := &State{
		History: h, cycle: Cycle{Stage: item.Fresh}, clock: Clock{Start: h.Opening, previousStart: h.Opening.At},
		past: newPast(h),
	}
	for _, stage := range slices.Backward(item.LabelledStages) {
		if s.past.HasLabel(h.Rule.Label(stage)) { // no event accounts for this label
			s.applyLabelOn(stage, h.Opening, nil)
		}
	}
	apply := func(a *history.Act) {
		if result := s.apply(a); see != nil {
			see(s, a, result)
		}
	}
	apply(h.Opening)
	for _, a := range h.Acts {
		apply(a)
	}
	s.cycle.trustPresentLabels(h)
	s.forgetVoidNotices()
	if markMayBeVoid(s, h.Now) {
		s.cycle.makeFresh()
	}
	return s
}

// apply hands an act to the parts of the state that it concerns.
func (s *State) apply(a *history.Act) *effect {
	restarts := a != s.Opening && s.Policy.HasSelectors() && s.followSelection(a)
	if restarts && !obeysNotice(s, a) {
		s.cycle.dropNoticeWithoutLabel() // a notice under the earlier rule does not serve for this act's label
	}
	s.commands = nil
	if len(s.Policy.Reminders) > 0 {
		s.applyToReminders(a)
	}
	var result *effect
	switch a.Type {
	case item.Opened, item.Commented, item.Reviewed, item.Approved, item.Replied:
		result = s.applyComment(a)
	case item.Labeled, item.Unlabeled:
		result = s.applyLabel(a)
	case item.WasClosed, item.Merged:
		result = s.applyClose(a)
	case item.Reopened:
		result = s.applyReopen(a)
	case item.WasLocked:
		result = s.applyLock(a)
	case item.Unlocked:
		result = s.applyUnlock(a)
	case item.Unblocked, item.FixMerged:
		result = s.applyWorkElsewhere(a)
	default:
		result = s.applyActivity(a)
	}
	if restarts && result.role != RoleActivity {
		return s.restartForNewRule(a)
	}
	return result
}

// A State is what a history comes to. Only a replay can change it: others get copies of its parts.
type State struct {
	*history.History
	cycle          Cycle
	clock          Clock
	closure        Closure
	requests       Requests
	prow           ProwRequests
	past           past
	reminders      Reminders
	rescue         rescue
	repeatedAnswer *history.Act // the latest for which a late close was to be reversed
	notes          []string
	commands       []string // those of the act being applied, each with what came of it
}

// Stage returns the stage that the history puts the item in, whatever its labels show.
func (s *State) Stage() item.Stage { return s.cycle.Stage }

// Cycle returns how the item came to its stage, and what the reaper has said about it.
func (s *State) Cycle() Cycle { return s.cycle }

// Clock returns since when the item has been idle.
func (s *State) Clock() Clock { return s.clock }

// Closure returns what is known about closing and reopening.
func (s *State) Closure() Closure { return s.closure }

// Requests returns the /close or /reopen that is still to be carried out.
func (s *State) Requests() Requests { return s.requests }

// Prow returns the commands that are left to Prow.
func (s *State) Prow() ProwRequests { return s.prow }

// Reminders returns the reminders that have been given.
func (s *State) Reminders() Reminders { return s.reminders }

// LastChange returns the latest change of a field that selectors can test, but for the reaper's own marks; or nil.
func (s *State) LastChange() *history.Act { return s.past.lastChange }

// Notes returns the last few of the replay's notes and the given ones. That keeps a report short.
func (s *State) Notes(more ...string) []string {
	notes := slices.Concat(s.notes, more)
	return notes[max(0, len(notes)-3):]
}

func (s *State) note(text string) { s.notes = s.Notes(text) }

// A Moment is an event, and what the replay made of it.
type Moment struct {
	Event    item.Event
	Role     Role
	Counted  bool // it moved the clock, a wait or the stage
	Why      string
	Commands []string   // each command in it, with what came of it
	Own      bool       // the reaper wrote it
	Robot    bool       // a bot did it
	Stage    item.Stage // once it had happened

	Announces     item.Action // the step that it announces, if it is one of the reaper's notices
	ForInactivity bool        // it is a close for inactivity
}

// Explain returns the replay behind a decision: a moment for the item's opening, and then one for each of its events.
func Explain(p *policy.Policy, it item.Item, now time.Time) []Moment {
	moments := make([]Moment, 0, len(it.Events)+1)
	stage := item.Fresh
	fold(history.Read(p, it, now), func(s *State, a *history.Act, result *effect) {
		m := Moment{
			Event: *a.Event, Role: result.role, Why: result.why, Commands: s.commands, Stage: s.Stage(),
			Own: a.Own, Robot: a.Bot, ForInactivity: a.Type == item.WasClosed && s.closure.ForInactivity,
			Counted: result.role == RoleActivity || result.role == RoleStage || result == startsWait ||
				s.Stage() != stage,
		}
		if step := a.Step(); step != item.Reply && step != item.None {
			m.Announces = step
		}
		if s.closure.Closed {
			m.Stage = item.Closed
		}
		stage, moments = s.Stage(), append(moments, m)
		// The replay never sees a commit that is dated in the future.
		for n := len(moments) - 1; n < len(it.Events) && it.Events[n].IsFutureCommit(now); n++ {
			e := it.Events[n]
			moments = append(moments,
				Moment{Event: e, Role: RoleNone, Why: "dated in the future", Robot: p.IsBot(e.Actor), Stage: m.Stage})
		}
	})
	return moments
}

// A Role is the part that an event played in a replay.
type Role string

// The roles.
const (
	RoleActivity Role = "activity" // it restarted the idle clock
	RoleStage    Role = "stage"    // it set the stage or restarted a wait, without being activity
	RoleReaper   Role = "reaper"   // the reaper's own comment, or a label of its own
	RoleRobot    Role = "robot"    // it would have counted from a person
	RoleNone     Role = "none"
)

// An effect is what a replay made of one event.
type effect struct {
	role Role
	why  string
}

var (
	countsAsActivity    = &effect{RoleActivity, "activity; restarts the idle clock"}
	restartsWait        = &effect{RoleActivity, "activity that does not revive; restarts the wait"}
	revivesItem         = &effect{RoleActivity, "activity; revives it"}
	restartsClock       = &effect{RoleStage, "starts the idle clock"}
	changesRule         = &effect{RoleStage, "changes its rule or ends an exemption; restarts the clock"}
	setsStage           = &effect{RoleStage, "sets the stage"}
	unlockRestartsWait  = &effect{RoleStage, "restarts the wait, since nobody could answer"}
	closedForInactivity = &effect{RoleStage, "closed for inactivity"}
	lateClose           = &effect{RoleStage, "closed for inactivity, by a run that another had overtaken"}
	startsWait          = &effect{RoleReaper, "a notice; the wait starts here"}
	closingNotice       = &effect{RoleReaper, "the closing notice"}
	ownWork             = &effect{RoleReaper, "the reaper's own work"}
	crossedReply        = &effect{RoleReaper, "crossed with a reply, which wins"}
	byRobot             = &effect{RoleRobot, "a robot is not a sign of life"}
	neverCounts         = &effect{RoleNone, "never activity"}
	kindNotCounted      = &effect{RoleNone, "the policy does not count this kind"}
	personNotCounted    = &effect{RoleNone, "activity-by leaves this person out"}
	hiddenAsSpam        = &effect{RoleNone, "hidden as spam or abuse"}
	freezingIsOff       = &effect{RoleNone, "the policy turns freezing off"}
	staysFrozen         = &effect{RoleNone, "it is frozen"}
	otherStagesLabel    = &effect{RoleNone, "not the label of its stage"}
)
