package policyfile

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// rules says the lifecycle once, and then of each rule only how it differs.
func (d *description) rules(p *policy.Policy) {
	d.heading("The lifecycle:")
	for _, say := range topics {
		if s := say(p.Default); s.text != "" && !s.usual {
			d.point("%s", s.text)
		}
	}
	for _, rule := range p.Rules {
		d.heading("Rule %q, for %s, differs from that:", rule.Name, rule.Match.String())
		before := len(*d)
		for _, say := range topics {
			if s := say(rule); s.text != "" && s != say(p.Default) {
				d.point("%s", s.text)
			}
		}
		if len(*d) == before {
			d.point("In nothing; it only keeps its items from the rules after it.")
		}
	}
}

// A saying is what a rule does about one topic. It has no text if the rule never gets that far.
type saying struct {
	text    string
	usual   bool   // it goes without saying, except of a rule that differs from the top in it
	message string // two rules also differ if only this does
}

func ofStep(step policy.Step, format string, args ...any) saying {
	return saying{text: fmt.Sprintf(format, args...) + extras(step) + ".", message: step.Message.String()}
}

// topics are in the order in which they are said.
var topics = []func(policy.Rule) saying{
	sayStale, sayRotten, sayClose, sayBranch, sayActivity, sayWhoCounts, sayRevive, sayFreeze, sayLock,
}

func sayStale(r policy.Rule) saying {
	if r.Stale.After == when.Never {
		return ofStep(r.Stale, "Never goes stale by itself; if labelled %q by hand, it gets a notice", r.Stale.Label)
	}
	return ofStep(r.Stale, "Goes stale after %s idle: label %q and a notice", inWords(r.Stale.After), r.Stale.Label)
}

func sayRotten(r policy.Rule) saying {
	switch {
	case r.SkipRotten:
		return saying{text: "Skips the rotten stage.", usual: true}
	case r.Rotten.After == when.Never:
		return ofStep(r.Rotten, "Never rots, and so never closes, unless labelled %q by hand", r.Rotten.Label)
	}
	return ofStep(r.Rotten, "Rots %s after the stale notice: label %q and a notice",
		inWords(r.Rotten.After), r.Rotten.Label)
}

func sayClose(r policy.Rule) saying {
	if r.Close.After == when.Never {
		return saying{text: "Never closes."}
	}
	reason := "not planned"
	if r.CloseCompleted {
		reason = "completed"
	}
	return ofStep(r.Close, "Closes %s after its last notice, as %s", inWords(r.Close.After), reason)
}

func sayBranch(r policy.Rule) saying {
	switch {
	case r.Close.After == when.Never:
		return saying{}
	case r.DeleteBranch:
		return saying{text: "A closed pull request's branch is deleted, where that is safe."}
	}
	return saying{text: "A closed pull request keeps its branch.", usual: true}
}

func sayActivity(r policy.Rule) saying {
	kinds := make([]string, len(r.Activity))
	for i, kind := range r.Activity {
		kinds[i] = string(kind)
	}
	return saying{text: "Counts as activity: " + cmp.Or(strings.Join(kinds, ", "), "nothing") + "."}
}

func sayWhoCounts(r policy.Rule) saying {
	if r.Hears(policy.Anyone) {
		return saying{text: "Anyone's activity counts.", usual: true}
	}
	groups := make([]string, len(r.ActivityBy))
	for i, group := range r.ActivityBy {
		groups[i] = "the " + string(group)
	}
	who := cmp.Or(strings.Join(groups, " and "), "nobody")
	return saying{text: "Whose activity counts, apart from a push: " + who + "."}
}

var revivers = map[policy.Reviver]string{
	policy.ByAnyone:  "anyone's activity",
	policy.ByAuthor:  "its author's activity, or a push",
	policy.ByCommand: "a command or a push only",
}

func sayRevive(r policy.Rule) saying {
	return ofStep(r.Revive, "Is revived by %s", revivers[r.ReviveBy])
}

func sayFreeze(r policy.Rule) saying {
	if r.Freeze {
		return saying{text: "Can be frozen.", usual: true}
	}
	return saying{text: "Cannot be frozen."}
}

func sayLock(r policy.Rule) saying {
	if !locks(r) {
		return saying{text: "Is never locked.", usual: true}
	}
	how := "after " + inWords(r.Lock.After) + " of silence"
	if r.LockReason != "" {
		how = "as " + r.LockReason + " " + how
	}
	if ifIdle := r.LockWaitIfIdle(); ifIdle != r.Lock.After {
		how += ", or " + inWords(ifIdle) + " if it was closed for inactivity"
	}
	return ofStep(r.Lock, "Once closed, is locked %s", how)
}
