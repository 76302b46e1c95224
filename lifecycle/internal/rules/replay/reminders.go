package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Reminders is what is known about an item's reminders.
type Reminders struct {
	Last *history.Act // the latest one's comment, or nil
	// Heeded is the latest assignment, or act that answers a reminder. No earlier warning leads to an unassigning.
	Heeded       time.Time
	Offered      item.Ways      // by the reminders since then
	Crossed      []*history.Act // the unassignings that came just after such an act
	LastOwnWrite time.Time

	comments   []*history.Act
	silentFrom int   // the first of the comments that is in the present silence
	fits       []fit // for each of the policy's reminders
}

// A fit says whether the item fits a reminder's match, and when it last came to.
type fit struct {
	holds bool
	since time.Time
}

func (g *Reminders) add(a *history.Act) {
	g.comments, g.Last, g.Offered = append(g.comments, a), a, g.Offered.And(a.Marker.Ways)
}

// followAnswers takes in what stops an unassigning. An assignee's activity always does, whatever the rule counts.
func (g *Reminders) followAnswers(a *history.Act) {
	kind := a.Type.Activity()
	switch {
	case a.Type == item.Unassigned && a.MadeBy(item.Remind):
		if history.JustBefore(g.Heeded, a.At) {
			g.Crossed = append(g.Crossed, a)
		}
	case a.Own, a.Spam, kind == "":
	case a.Type == item.Assigned, a.Weight == history.Activity, a.People&item.Assignees != 0,
		a.Type == item.Committed && a.Weight != history.RobotsNoise, // a commit does not say who pushed it
		a.Weight != history.RobotsNoise && g.Offered.Hears(kind, a.People):
		g.Heeded, g.Offered = when.Later(g.Heeded, a.At), item.Ways{}
	}
}

func (g *Reminders) endSilence() { g.silentFrom = len(g.comments) }

// observe takes in an act, and the item as that leaves it.
func (g *Reminders) observe(p *policy.Policy, a *history.Act, then *policy.Subject) {
	if g.fits == nil {
		g.fits = make([]fit, len(p.Reminders))
	}
	for i := range g.fits {
		match := &p.Reminders[i].Match
		holds := then.Fits(match)
		if holds && (!g.fits[i].holds || bringsFact(a, match)) {
			g.fits[i].since = a.At
		}
		g.fits[i].holds = holds
	}
	g.followAnswers(a)
}

// bringsFact spots the start of a fact that the selector wants. No event shows its end, so the past lacks it.
func bringsFact(a *history.Act, match *policy.Selector) bool {
	wanted := func(fact *bool) bool { return fact != nil && *fact }
	return a.Type == item.AutoMergeEnabled && wanted(match.AutoMerge) ||
		a.Type == item.FixLinked && wanted(match.LinkedPR)
}

// applyToReminders takes in any act. An ordinary label by the reaper's account ends no step
// but a reminder, so it is not the reaper's last write: a workflow may share the account.
func (s *State) applyToReminders(a *history.Act) {
	s.reminders.observe(s.Policy, a, &s.past.Subject)
	if a.Own && (a.Type != item.Labeled || a.Mark || a.Stage != item.NoStage) || s.isReminderChange(a) {
		s.reminders.LastOwnWrite = a.At
	}
}

// FitsSince returns when the item last came to fit the match of the policy's reminder number i.
func (g Reminders) FitsSince(i int) time.Time { return g.fits[i].since }

// Comments returns those of one reminder, oldest first.
func (g Reminders) Comments(r *policy.Reminder) []*history.Act {
	ofAnother := func(a *history.Act) bool { return !strings.EqualFold(a.Marker.Name, r.Name) }
	return slices.DeleteFunc(slices.Clone(g.comments), ofAnother)
}

// InSilence reports whether no activity has followed a reminder's comment.
func (g Reminders) InSilence(comment *history.Act) bool {
	return g.silentFrom < len(g.comments) && comment.Index >= g.comments[g.silentFrom].Index
}

// isReminderChange reports whether the act is one of the latest reminder's changes, and a run could still be making it.
func (s *State) isReminderChange(a *history.Act) bool {
	return a.MadeBy(item.Remind) && a.Marker == nil &&
		(s.reminders.InSilence(a.Of.Notice) || a.At.Sub(a.Of.Notice.At) < policy.CommandLife)
}
