package history

import (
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
		maintains := maintainers[login] || h.showsMaintainer(a)
		maintainers[login] = maintains && login != "" // nothing shows that two deleted accounts were one
		heard := h.Rule.Hears(policy.Author) && h.ByAuthor(a) || h.Rule.Hears(policy.Maintainers) && maintains ||
			h.Rule.Hears(policy.Assignees) && (assigned || glob.Listed(then.Assignees, login))
		if a.Weight == Activity && !a.IsPush() && !heard {
			a.Weight = PersonNotCounted
		}
	}
}

// showsMaintainer also goes by what only a maintainer can do, since GitHub tells
// membership only with a comment or a review. An author's labels may come from a template.
func (h *History) showsMaintainer(a *Act) bool {
	switch a.Type {
	case item.Labeled, item.Unlabeled, item.Milestoned, item.Demilestoned, item.Assigned, item.Unassigned:
		return !h.ByAuthor(a) || h.Policy.IsMaintainer(a.Actor)
	default:
		return h.Policy.IsMaintainer(a.Actor)
	}
}
