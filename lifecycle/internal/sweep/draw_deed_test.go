package sweep_test

import (
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var (
	author     = lifecycle.Actor{Login: "ana"}
	stranger   = lifecycle.Actor{Login: "bo"}
	newcomer   = lifecycle.Actor{Login: "cy"} // does nothing in a random history
	maintainer = lifecycle.Actor{Login: "maint", Member: true}
	robot      = lifecycle.Actor{Login: "ci", App: true}
	prow       = lifecycle.Actor{Login: "k8s-ci-robot", Member: true}
	reaper     = lifecycle.Actor{Login: "reaper", App: true}
)

// A deed is something that someone other than the reaper does.
type deed struct {
	who  lifecycle.Actor
	what lifecycle.EventType
	text string // what is said, or the label
	kind string // of activity, if a person does it
}

// oldCommit is the text of a push that shows only in the head, which only a notice remembers.
const oldCommit = "made long ago"

func says(who lifecycle.Actor, text string) deed {
	return deed{who, lifecycle.Commented, text, "comment"}
}

func (d deed) byPerson() bool { return d.kind == "push" || d.who != robot && d.who != prow }

var commands = []string{
	"/lifecycle frozen", "/lifecycle stale", "/lifecycle rotten", "/remove-lifecycle", "/remove-lifecycle frozen",
	"/close", "/reopen", "/reopen", "<!-- reaper:v1 step=rotten wait=1h -->",
}

func drawDeed(t *rapid.T, s *subject) deed {
	who := pick(t, "who", author, stranger, maintainer, robot, lifecycle.Actor{})
	relabel := func(who lifecycle.Actor, kind string, labels ...string) deed {
		label := pick(t, "label", labels...)
		return deed{who, either(s.HasLabel(label), lifecycle.Unlabeled, lifecycle.Labeled), label, kind}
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
		return relabel(who, "", "lifecycle/stale", "lifecycle/rotten", lifecycle.FrozenLabel)
	case "rare":
		return pick(t, "rare",
			deed{who, lifecycle.Edited, "", "edit"},
			deed{who, lifecycle.FixLinked, "", "triage"},
			deed{who, either(s.Milestone != "", lifecycle.Demilestoned, lifecycle.Milestoned), "v2", "triage"},
			deed{who, either(len(s.Assignees) > 0, lifecycle.Unassigned, lifecycle.Assigned), "bo", "triage"},
			deed{maintainer, either(s.Locked, lifecycle.Unlocked, lifecycle.WasLocked), "", ""},
			deed{who, either(s.Closed, lifecycle.Reopened, lifecycle.WasClosed), "", ""})
	case "code":
		if s.Kind == lifecycle.PullRequest {
			return pick(t, "on a pull request",
				deed{who, lifecycle.Replied, "Done.", "review"},
				deed{who, lifecycle.Approved, "", "review"},
				deed{what: lifecycle.Committed, kind: "push"},
				deed{what: lifecycle.Committed, text: oldCommit, kind: "push"},
				deed{who, lifecycle.ForcePushed, "", "push"},
				deed{author, either(s.Draft, lifecycle.MadeReady, lifecycle.MadeDraft), "", "edit"})
		}
	}
	return says(who, "Any news?")
}
