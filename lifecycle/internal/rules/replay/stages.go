package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A Cycle is an item's stage, and what the reaper has said about it.
type Cycle struct {
	Stage    item.Stage
	labelsOn []item.Stage // the stages whose labels are on, at this point of the history
	marksOn  []string     // the stale and rotten labels of any rule that are

	LastNotice     *history.Act // under any rule, and in any cycle
	CloseBy        time.Time    // the closing day that the notices of this silence have named
	offered        item.Ways    // by those notices
	noticed        []string     // the labels that they are about
	staleLabel     *history.Act // what last put the stale label on
	staleOnCommand bool         // the last time that it became stale
	calledOffBy    *history.Act // what has taken the label of LastNotice off, or nil
	sinceFresh
}

// sinceFresh is forgotten whenever the item is fresh again.
type sinceFresh struct {
	EnteredBy           *history.Act // what set the stage
	ByHand              bool         // a person began the cycle, and not idleness
	SetByPerson         *history.Act // the last person's act that did
	Notice              *history.Act // of this stage
	noticeAwaitingLabel *history.Act // posted later, for another stage
	head                string       // the commit in the latest notice that has its label

	RevivedBy           *history.Act // what made it fresh, while the label is still on
	RevivedOnCommand    bool
	ReviveMessagePosted bool
}

// IsLabelOn reports whether the events leave the stage's label on.
func (c Cycle) IsLabelOn(stage item.Stage) bool { return slices.Contains(c.labelsOn, stage) }

func (c *Cycle) isMarkLabelOn() bool { return slices.ContainsFunc(c.labelsOn, item.Stage.IsMark) }

func (c *Cycle) isMarked() bool { return c.Stage.IsMark() }

// lacksLabel reports whether the item was marked by a command that no run has carried out.
func (c *Cycle) lacksLabel() bool { return c.isMarked() && !c.IsLabelOn(c.Stage) }

func (c *Cycle) setLabel(stage item.Stage, on bool) {
	if on && c.IsLabelOn(stage) && c.Stage == stage {
		c.Notice = nil // the label had been deleted from the repository, which leaves no event
	}
	if !on && c.AwaitsLabel(stage) {
		c.noticeAwaitingLabel = nil
	}
	c.labelsOn = slices.DeleteFunc(c.labelsOn, func(s item.Stage) bool { return s == stage })
	if on {
		c.labelsOn = append(c.labelsOn, stage)
	}
}

// trustPresentLabels settles a history that disagrees with the item's labels, in favour of staying open.
func (c *Cycle) trustPresentLabels(h *history.History) {
	if h.Rule.Freeze && h.HasLabelOf(item.Frozen) && !c.IsLabelOn(item.Frozen) {
		c.Stage = item.Frozen
	}
	if c.isMarked() && c.IsLabelOn(c.Stage) && !h.HasLabelOf(c.Stage) {
		c.Notice = nil // the label was deleted from the repository: warn again
	}
}

// makeFresh starts a new cycle.
func (c *Cycle) makeFresh() { c.Stage, c.sinceFresh = item.Fresh, sinceFresh{} }

func (c *Cycle) unfreeze(by *history.Act) {
	c.Stage, c.sinceFresh = item.Fresh, sinceFresh{EnteredBy: by}
}

// dropNoticeWithoutLabel keeps a fresh item's notice from serving for a label that comes later.
func (c *Cycle) dropNoticeWithoutLabel() {
	if !c.isMarked() {
		c.noticeAwaitingLabel = nil
	}
}

// endSilence drops what earlier notices said of a fresh item, their closing day and ways out too.
func (c *Cycle) endSilence() {
	if !c.isMarked() {
		c.noticeAwaitingLabel, c.CloseBy, c.offered, c.noticed = nil, time.Time{}, item.Ways{}, nil
	}
}

// enter moves the item to a stale, rotten or frozen stage. person is nil unless a person is behind that.
func (c *Cycle) enter(rule *policy.Rule, stage item.Stage, a, person *history.Act) {
	byReaper := a.Own && a.Actor.IsOwnApp() || c.AwaitsLabel(stage)
	if stage != c.Stage {
		awaiting := c.NoticeBeforeLabel(rule, stage, a.At)
		c.Stage, c.sinceFresh = stage, sinceFresh{EnteredBy: a, head: c.head, ByHand: c.ByHand}
		if stage == item.Stale {
			c.staleOnCommand = !a.ChangesLabel()
		}
		if person != nil {
			c.CloseBy = time.Time{} // a person may move an item on sooner
		}
		if awaiting != nil {
			c.addNotice(awaiting)
		}
	}
	c.markSetBy(person)
	// Under "stale: never" any label is by hand, but for one that the reaper had set under an earlier policy.
	c.ByHand = c.ByHand || person != nil || rule.Stale.After == when.Never && !byReaper
}

func (c *Cycle) markSetBy(person *history.Act) { c.SetByPerson = cmp.Or(person, c.SetByPerson) }

// enterStage does nothing to a frozen item: only unfreezing moves it.
func (s *State) enterStage(stage item.Stage, a, person *history.Act) {
	switch {
	case s.cycle.Stage == item.Frozen:
		return
	case stage == item.Frozen && person != nil:
		s.requests.callOff(a) // whoever asked for the close
	case stage.IsMark() && stage != s.cycle.Stage:
		s.closure.ReopenedByReaper = false
	}
	s.cycle.enter(s.Rule, stage, a, person)
}

func (s *State) applyLabel(a *history.Act) *effect {
	s.restartUndoneWait(a)
	if a.ByPerson() {
		s.requests.personActed(a)
	}
	if a.Mark || a.Type == item.Unlabeled && s.cycle.LastNotice.IsAbout(a.Name) {
		s.followMarkLabel(a)
		s.noteRescueByLabel(a)
	}
	switch {
	case takesWayOut(s, a):
		s.cycle.setLabel(a.Stage, false)
		s.revive(a, false)
		return restartsClock
	case a.Stage == item.NoStage && endsEarlierCycle(s, a):
		s.refresh(a)
		return restartsClock
	case a.Stage == item.NoStage && !a.Own:
		return s.applyActivity(a)
	case a.Stage == item.NoStage:
		return ownWork
	case a.Type == item.Unlabeled:
		return s.applyLabelOff(a)
	case a.ByPerson():
		if s.Offered().Revives(item.Triage, a.People) {
			s.cycle.endSilence() // under an earlier notice's rule, this label was an answer
		}
		return s.applyLabelOn(a.Stage, a, a)
	case a.Own, obeysNotice(s, a):
		return s.applyOwnLabelOn(a)
	}
	return s.applyLabelOn(a.Stage, a, s.prow.askedFor(a))
}

// takesWayOut spots a person who removes a label that a notice names, where another keeps the item marked:
// the policy has renamed it, or it stayed on when the reaper made the item rotten.
func takesWayOut(s *State, a *history.Act) bool {
	c := &s.cycle
	if a.Type != item.Unlabeled || !a.ByPerson() || a.OwnAccount || s.closure.Closed || !c.isMarked() {
		return false
	}
	swaps := a.Stage.IsMark() && c.Notice == nil && !c.EnteredBy.Own // for a stage that they have just set
	return a.Stage != c.Stage && glob.Listed(c.noticed, a.Name) && !swaps
}

func (s *State) applyLabelOn(stage item.Stage, a, person *history.Act) *effect {
	if s.cycle.setLabel(stage, true); stage == item.Stale {
		s.cycle.staleLabel = a
	}
	switch {
	case stage == item.Frozen && !s.Rule.Freeze:
		return freezingIsOff
	case s.cycle.Stage == item.Frozen && stage != item.Frozen:
		return staysFrozen
	}
	s.enterStage(stage, a, person)
	return setsStage
}

// applyLabelOff takes in the removal of a stage's label. That either belongs to a step which
// is under way, or ends the item's stage. Only the second makes the item fresh and restarts its clock.
func (s *State) applyLabelOff(a *history.Act) *effect {
	wasFresh := s.cycle.Stage == item.Fresh
	s.cycle.setLabel(a.Stage, false)
	if s.losesFreeze(a) {
		return staysFrozen
	}
	if a.Own && !isStray(s, a.Stage) && !s.closure.Closed && !s.CloseNoticeStands() {
		s.closure.forgetNotice()
	}
	switch {
	case completesRevival(s, a):
		if !s.cycle.isMarkLabelOn() {
			s.cycle.makeFresh()
		}
		return ownWork
	case completesRottenStep(s, a):
		s.enterStage(item.Rotten, a, nil)
		return setsStage
	case !wasFresh && !endsStage(s, a):
		return otherStagesLabel
	}
	offered, swaps := s.cycle.offered, isLabelSwap(s, a)
	if s.refresh(a); swaps {
		s.cycle.offered = offered // Prow obeys a notice, which nobody has answered
	}
	if a.Own && !wasFresh {
		s.repeatCrossedActs(a)
	}
	return restartsClock
}

// isStray reports whether that stage's label has no effect on the item. A close itself may take it off.
func isStray(s *State, stage item.Stage) bool {
	return s.cycle.isMarked() && stage != s.cycle.Stage || stage == item.Frozen && !s.Rule.Freeze
}

// completesRottenStep spots a rotten step that found its label on already, and only takes the stale one off.
func completesRottenStep(s *State, removal *history.Act) bool {
	forReaper := removal.Own || !removal.ByPerson() && s.cycle.AwaitsLabel(item.Rotten)
	return removal.Stage == item.Stale && s.cycle.Stage == item.Stale && s.cycle.IsLabelOn(item.Rotten) && forReaper
}

// endsStage reports whether the removal takes the item out of its stale, rotten or frozen stage.
func endsStage(s *State, removal *history.Act) bool {
	// Removing the only label overrides a command that is not yet carried out. A mark adds before it removes.
	overrides := removal.Stage.IsMark() && s.cycle.lacksLabel() && (removal.ByPerson() || removal.Own)
	return overrides || removal.Stage == s.cycle.Stage && !isLabelSwap(s, removal)
}
