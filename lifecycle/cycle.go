package lifecycle

import (
	"cmp"
	"slices"
	"time"
)

// A notice is the comment that announced a stale or rotten stage.
type notice struct {
	marker
	at time.Time
}

// A cycle is an item's stage, and what the reaper has said about it.
type cycle struct {
	stage    Stage
	labelsOn []Stage // the stages whose labels are on, at this point of the history

	lastNotice *notice   // under any rule, and in any cycle
	closeBy    time.Time // the closing day that the notices of this silence have named
	sinceFresh
}

// sinceFresh is forgotten whenever the item is fresh again.
type sinceFresh struct {
	enteredBy           *Event // what set the stage
	setByPerson         *Event // the last person's act that did
	notice              *notice
	noticeAwaitingLabel *notice // posted later, for another stage
	head                string  // the commit in the latest notice that has its label

	revivedBy           *Event // what made it fresh, while the label is still on
	revivedFor          Cause
	reviveMessagePosted bool
}

func (c *cycle) isLabelOn(stage Stage) bool { return slices.Contains(c.labelsOn, stage) }

func (c *cycle) setLabel(stage Stage, on bool) {
	if on && c.isLabelOn(stage) && c.stage == stage {
		c.notice = nil // the label had been deleted from the repository, which leaves no event
	}
	c.labelsOn = slices.DeleteFunc(c.labelsOn, func(s Stage) bool { return s == stage })
	if on {
		c.labelsOn = append(c.labelsOn, stage)
	}
}

// trustPresentLabels settles a history that disagrees with the item's labels, in favour of staying open.
func (c *cycle) trustPresentLabels(h *history) {
	if h.rule.Freeze && h.hasLabelOf(Frozen) && !c.isLabelOn(Frozen) {
		c.stage = Frozen
	}
	if c.stage.marked() && c.isLabelOn(c.stage) && !h.hasLabelOf(c.stage) {
		c.notice = nil // the label was deleted from the repository: warn again
	}
}

// makeFresh starts a new cycle. With a cause, the revive step is still to be written.
func (c *cycle) makeFresh(by *Event, cause Cause) {
	c.stage, c.sinceFresh = Fresh, sinceFresh{}
	if cause != "" {
		c.revivedBy, c.revivedFor = by, cause
	}
}

func (c *cycle) unfreeze(by *Event) { c.stage, c.sinceFresh = Fresh, sinceFresh{enteredBy: by} }

// clockRestarted drops what earlier notices said of a fresh item. A change of rule leaves their closing day.
func (c *cycle) clockRestarted(keepClosingDay bool) {
	if c.stage.marked() {
		return
	}
	c.noticeAwaitingLabel = nil
	if !keepClosingDay {
		c.closeBy = time.Time{}
	}
}

// enter moves the item to a stale, rotten or frozen stage. person is nil unless a person is behind that.
func (c *cycle) enter(rule *Rule, stage Stage, e, person *Event) {
	if stage != c.stage {
		awaiting := c.noticeBeforeLabel(rule, stage, e.At)
		c.stage, c.sinceFresh = stage, sinceFresh{enteredBy: e, head: c.head}
		if person != nil {
			c.closeBy = time.Time{} // a person may move an item on sooner
		}
		if awaiting != nil {
			c.addNotice(awaiting)
		}
	}
	c.markSetBy(person)
}

func (c *cycle) markSetBy(person *Event) { c.setByPerson = cmp.Or(person, c.setByPerson) }

func (c *cycle) addNotice(n *notice) {
	c.lastNotice, c.noticeAwaitingLabel, c.closeBy = n, n, later(c.closeBy, n.promise.closingDay(n.at))
	if Stage(n.step) == c.stage {
		c.notice, c.noticeAwaitingLabel, c.head, c.reviveMessagePosted = n, nil, n.head, false
	}
}

func (c *cycle) addReviveMessage() { c.reviveMessagePosted = true }

func (c *cycle) awaitsLabel(stage Stage) bool {
	return c.noticeAwaitingLabel != nil && c.noticeAwaitingLabel.step == Action(stage)
}

// noticeBeforeLabel returns the notice that can serve for a label that comes at the given time, or nil.
// Once its wait has run out it cannot, since readers saw no label meanwhile.
func (c *cycle) noticeBeforeLabel(rule *Rule, stage Stage, at time.Time) *notice {
	if !c.awaitsLabel(stage) {
		return nil
	}
	course := Course{rule: rule, stage: stage, since: c.noticeAwaitingLabel.at, promise: c.noticeAwaitingLabel.promise}
	if next, comes := course.Next(at); course.outdated() || comes && !next.At.After(at) {
		return nil
	}
	return c.noticeAwaitingLabel
}
