package history

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// setAsideOthers takes the weight off the activity of people whom activity-by leaves out. A push always counts.
func (h *History) setAsideOthers() {
	if h.Rule.Hears(policy.Anyone) {
		return
	}
	then := h.Item.Before(0)
	maintainers := map[string]bool{strings.ToLower(then.Author.Login): then.Author.Member}
	for _, a := range h.Acts {
		login := strings.ToLower(a.Actor.Login)
		assigned := glob.Listed(then.Assignees, login)
		then.Change(a.Type, a.Name)
		maintains := maintainers[login] || h.Policy.ShowsMaintainer(a.Event, then.Author)
		maintainers[login] = maintains && login != "" // nothing shows that two deleted accounts were one
		heard := h.Rule.Hears(policy.Author) && h.ByAuthor(a) || h.Rule.Hears(policy.Maintainers) && maintains ||
			h.Rule.Hears(policy.Assignees) && (assigned || glob.Listed(then.Assignees, login))
		if a.Weight == Activity && !a.IsPush() && !heard {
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

// weigh says whether the act counts. A push does from anyone, since GitHub does not say who pushed.
func weigh(a *Act, rule *policy.Rule) Weight {
	switch kind := a.Type.Activity(); {
	case kind == "":
		return NeverActivity
	case a.Bot && kind != item.Pushes:
		return RobotsNoise
	case !slices.Contains(rule.Activity, kind):
		return KindNotCounted
	}
	return Activity
}
