package history

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// setAsideOthers notes who is a maintainer or an assignee at each act. It then takes the
// weight off the activity of people whom activity-by leaves out. A push always counts.
func (h *History) setAsideOthers() {
	if h.Rule.Hears(policy.Anyone) && !h.hasNarrowNotice && h.Policy.Reminders == nil {
		return
	}
	then, heard := h.Item.Before(0), h.Rule.Ways().Heard
	maintainers := map[string]bool{strings.ToLower(then.Author.Login): then.Author.Member}
	for _, a := range h.Acts {
		login := strings.ToLower(a.Actor.Login)
		assigned := glob.Listed(then.Assignees, a.Actor.String())
		then.Change(a.Type, a.Name)
		maintains := maintainers[login] || h.Policy.ShowsMaintainer(a.Event, then.Author)
		maintainers[login] = maintains && login != "" // nothing shows that two deleted accounts were one
		if maintains {
			a.People |= item.Maintainers
		}
		if assigned || glob.Listed(then.Assignees, a.Actor.String()) {
			a.People |= item.Assignees
		}
		if a.Weight == Activity && !a.IsPush() && a.People&heard == 0 {
			a.Weight = PersonNotCounted
		}
	}
}

// A Weight says whether an act counts as activity.
type Weight uint8

// The weights.
const (
	NeverActivity    Weight = iota
	RobotsNoise             // it would have counted from a person
	KindNotCounted          // a person did it, but the rule does not count its kind
	PersonNotCounted        // activity-by leaves this person out
	Activity
)

// weigh says whether the act counts as activity. A commit does from anyone, since it does not say who pushed it.
func weigh(a *Act, rule *policy.Rule) Weight {
	switch kind := a.Type.Activity(); {
	case kind == "":
		return NeverActivity
	case a.Bot && !a.OnOwnItem:
		return RobotsNoise
	case !slices.Contains(rule.Activity, kind):
		return KindNotCounted
	}
	return Activity
}

// classify says whose act it is: a person's, a robot's or the reaper's own. That does not depend on the item's rule.
func (a *Act) classify(known *accounts, e *item.Event, index int) {
	who := known.of(&e.Actor)
	a.Event, a.Index, a.Bot, a.OwnAccount, a.Speaks = e, index, who.bot, who.own, !e.Text.IsZero()
	a.ForReaper = who.own || known.policy.Prow && who.bot
	switch {
	case a.ChangesLabel():
		a.Own, a.Mark = a.OwnAccount, known.policy.Marks(e.Name)
	case a.OwnAccount && a.Speaks:
		// The reaper may use a person's account, whose other comments remain that person's.
		marker := markerOf(e.Text, who.listed && who.bot)
		if a.Own = marker != nil || a.Bot && !e.Actor.Is(known.author); e.Type == item.Commented {
			a.Marker = marker
		}
	}
	if a.People = item.Anyone; e.Actor.Is(known.author) {
		a.People |= item.TheAuthor
	}
	a.OnOwnItem = a.Bot && a.People&item.TheAuthor != 0 && !a.mayBeReapersWrite()
}

// mayBeReapersWrite also spots the notice of a reaper that the policy does not list.
func (a *Act) mayBeReapersWrite() bool {
	return a.Own || a.Text.Marker != nil || a.OwnAccount && (a.Type == item.Assigned || a.Type == item.Unassigned)
}

// markerOf returns what one of the reaper's comments announces. A listed robot
// that did this job before has no marker, and speaks in commands.
func markerOf(said item.Text, listed bool) *item.Marker {
	switch {
	case said.Marker != nil:
		return said.Marker
	case !listed:
	case slices.ContainsFunc(said.Commands, item.Command.Closes):
		return &item.Marker{Step: item.Close}
	case slices.Contains(said.Commands, item.CmdRotten):
		return &item.Marker{Step: item.MarkRotten}
	case slices.Contains(said.Commands, item.CmdStale):
		return &item.Marker{Step: item.MarkStale}
	}
	return nil
}
