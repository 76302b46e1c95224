package doctor

import (
	"maps"
	"regexp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

var robotName = regexp.MustCompile(
	`(?i)bot\d*$|(^|[-_])((ro)?bot|ci|automation|jenkins|bors|codecov|coveralls|claassistant)([-_]|$)`)

// An account is what one login was seen to do.
type account struct {
	item.Actor        // Member is set if GitHub ever called it one
	spoke      bool   // so GitHub has said whether it is a member
	noticed    bool   // it posted a notice with the reaper's marker
	marked     bool   // it put on a stale or rotten label, or asked Prow to
	triaged    string // what it did to another's item that takes a role in the repository
}

func (o *observer) noteAccounts(it *item.Item) {
	for _, e := range it.Events {
		if e.Actor.Login == "" {
			continue
		}
		a := o.accounts[e.Actor.String()]
		if a == nil {
			a = &account{Actor: e.Actor}
			o.accounts[e.Actor.String()] = a
		}
		a.Member = a.Member || e.Actor.Member
		own := e.Actor.Login == it.Author.Login // an issue form sets labels in its author's name
		switch e.Type {
		case item.Commented, item.Reviewed, item.Approved, item.Replied:
			said := item.GistOf(e.Text)
			a.spoke = true
			a.noticed = a.noticed || said.Marker != nil
			a.marked = a.marked || o.top.Prow && slices.ContainsFunc(said.Commands, item.Command.Marks)
		case item.Labeled:
			a.marked = a.marked || !o.top.Prow && o.top.Marks(e.Name)
			if !own {
				a.triaged = "labels"
			}
		case item.Milestoned:
			if !own {
				a.triaged = "milestones"
			}
		default:
		}
	}
}

func (a *account) in(list ...string) bool {
	return glob.Listed(list, a.Login) || glob.Listed(list, a.Login+"[bot]")
}

// warning returns "" if the policy treats the account as what it seems to be.
func (a *account) warning(p *policy.Policy) string {
	knownRobot := a.App || a.in(p.Bots...)
	robot := knownRobot || robotName.MatchString(a.Login)
	switch {
	case a.in(p.Reapers...):
	case a.noticed, a.marked && robot:
		return "marks items as stale, like an earlier reaper; list it under reapers to carry on from its work"
	case robot && !knownRobot:
		return "looks like a robot, and what it does keeps items fresh; if it is one, list it under bots"
	case !robot && a.triaged != "" && a.spoke && !a.Member && !a.in(p.Maintainers...):
		return "sets " + a.triaged + ", but GitHub shows this token no membership; " +
			"if it is a maintainer, list it under maintainers"
	}
	return ""
}

func (e *Examination) checkAccounts() (results []Result) {
	all := e.seen.accounts
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if warning := all[name].warning(e.sweep.Policy); warning != "" && !all[name].in(e.seen.survey.Self) {
			results = append(results, Result{Warning, accounts, name + " " + warning})
		}
	}
	if results == nil {
		return one(OK, accounts, "none looks like an unlisted robot, maintainer or earlier reaper")
	}
	return capped(results)
}
