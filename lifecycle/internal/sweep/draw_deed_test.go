package sweep_test

import (
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

var (
	author     = item.Actor{Login: "ana"}
	stranger   = item.Actor{Login: "bo"}
	newcomer   = item.Actor{Login: "cy"} // does nothing in a random history
	maintainer = item.Actor{Login: "maint", Member: true}
	robot      = item.Actor{Login: "ci", App: true}
	prow       = item.Actor{Login: "k8s-ci-robot", Member: true}
	reaper     = item.Actor{Login: "reaper", App: true}
)

// A deed is something that someone other than the reaper does.
type deed struct {
	who  item.Actor
	what item.EventType
	text string // what is said, or the label
	kind string // of activity, if a person does it
}

// oldCommit is the text of a push that shows only in the head, which only a notice remembers.
const oldCommit = "made long ago"

func says(who item.Actor, text string) deed {
	return deed{who, item.Commented, text, "comment"}
}

func (d deed) byPerson() bool { return d.kind == "push" || !d.who.App && d.who != prow }

var commands = []string{
	"/lifecycle frozen", "/lifecycle stale", "/lifecycle rotten", "/remove-lifecycle", "/remove-lifecycle frozen",
	"/close", "/reopen", "/reopen", "<!-- reaper:v1 step=rotten wait=1h -->",
}

func drawDeed(t *rapid.T, s *subject) deed {
	who := pick(t, "who", author, stranger, maintainer, robot, item.Actor{})
	relabel := func(who item.Actor, kind string, labels ...string) deed {
		label := pick(t, "label", labels...)
		return deed{who, either(s.HasLabel(label), item.Unlabeled, item.Labeled), label, kind}
	}
	switch pick(t, "deed", "comment", "build", "command", "command", "label", "robot", "stage", "rare", "code") {
	case "build":
		return says(robot, "Build passed.")
	case "command":
		return says(who, pick(t, "command", commands...))
	case "label":
		return relabel(who, "triage", "keep", "area/ui", "bug")
	case "robot":
		return relabel(robot, "triage", "keep", "area/ui")
	case "stage":
		return relabel(who, "", "lifecycle/stale", "lifecycle/rotten", policy.FrozenLabel)
	case "rare":
		return pick(t, "rare",
			deed{who, item.Edited, "", "edit"},
			deed{who, item.FixLinked, "", "triage"},
			deed{who, either(s.Milestone != "", item.Demilestoned, item.Milestoned), "v2", "triage"},
			deed{who, either(len(s.Assignees) > 0, item.Unassigned, item.Assigned), "bo", "triage"},
			deed{maintainer, either(s.Locked, item.Unlocked, item.WasLocked), "", ""},
			deed{who, either(s.Closed, item.Reopened, item.WasClosed), "", ""})
	case "code":
		if s.Kind == item.PullRequest {
			return pick(t, "on a pull request",
				deed{who, item.Replied, "Done.", "review"},
				deed{who, item.Approved, "", "review"},
				deed{what: item.Committed, kind: "push"},
				deed{what: item.Committed, text: oldCommit, kind: "push"},
				deed{who, item.ForcePushed, "", "push"},
				deed{author, either(s.Draft, item.MadeReady, item.MadeDraft), "", "edit"})
		}
	}
	return says(who, "Any news?")
}
