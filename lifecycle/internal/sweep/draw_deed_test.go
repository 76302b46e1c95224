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
	insider    = item.Actor{Login: "pia"}               // a private member: only the role shows it
	onlooker   = item.Actor{Login: "rae", Member: true} // a member who can only read
	robot      = item.Actor{Login: "ci", App: true}
	reporter   = item.Actor{Login: "flakes", App: true} // a robot that opens items
	prow       = item.Actor{Login: "k8s-ci-robot", Member: true}
	reaper     = item.Actor{Login: "reaper", App: true}
)

func maintains(who item.Actor) bool { return who == maintainer || who == insider || who == onlooker }

// A deed is something that someone other than the reaper does.
type deed struct {
	who  item.Actor
	what item.EventType
	text string // what is said, or the label
	kind string // of activity, if a person does it
}

// These texts say more about a deed than its event's type does.
const (
	oldCommit   = "made long ago"   // a push that shows only in the head, which only a notice remembers
	asksChanges = "This leaks."     // a review that requests changes
	opensThread = "This is unused." // the first remark of a review thread
)

// These words ask the author something, where isAskedBy says so.
const (
	askOfReader = "Which version do you run?"
	askOfAna    = "@ana, welche Version ist das?"
	askToRebase = "Please rebase."
)

var (
	commands = []string{
		"/lifecycle frozen", "/lifecycle stale", "/lifecycle rotten", "/remove-lifecycle", "/remove-lifecycle frozen",
		"/close", "/reopen", "/reopen", forgedMarker,
	}
	remarks = []string{
		askOfReader, askOfReader, askOfReader, askOfAna, askOfAna, askToRebase,
		"I can reproduce this.", "@bo, have you seen this?", "> " + askOfReader, "```\n" + askOfReader + "\n```",
	}
)

const (
	statement    = "The same happens here."
	forgedMarker = "<!-- reaper:v1 step=rotten wait=1h -->"
)

func says(who item.Actor, text string) deed {
	return deed{who, item.Commented, text, "comment"}
}

func (d deed) byPerson() bool { return !d.who.App && d.who != prow }

func (d deed) speaks() bool { return d.kind == "comment" || d.kind == "review" }

func drawMaintainer(t *rapid.T) item.Actor {
	return pick(t, "maintainer", maintainer, maintainer, insider, insider, onlooker)
}

func (w *world) drawDeed(t *rapid.T, s *subject) deed {
	who := pick(t, "who", s.Author, stranger, maintainer, robot, item.Actor{})
	if who == maintainer {
		who = drawMaintainer(t)
	}
	relabel := func(who item.Actor, kind string, labels ...string) deed {
		label := pick(t, "label", labels...)
		return deed{who, either(s.HasLabel(label), item.Unlabeled, item.Labeled), label, kind}
	}
	switch pick(t, "deed",
		"comment", "build", "command", "command", "label", "robot", "stage", "rare", "code", "talk", "talk") {
	case "build":
		return says(either(s.Author.App, s.Author, robot), "Build passed.")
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
		return drawWork(t, s, who)
	case "talk":
		who = either(oneIn(t, 5, "a bystander"), who, drawMaintainer(t))
		if w.needsInfo != "" && oneIn(t, 2, "by label") {
			return relabel(who, "", needsInfoLabel)
		}
		words := says(who, pick(t, "remark", remarks...))
		return either(s.Kind == item.Issue, words, pick(t, "in a review", words, words,
			deed{who, item.Reviewed, asksChanges, "review"}, deed{who, item.Replied, opensThread, "review"}))
	}
	return says(who, statement)
}

// drawWork draws work on a pull request's code, or on an issue's sub-issues and blockers.
func drawWork(t *rapid.T, s *subject, who item.Actor) deed {
	if s.Kind == item.PullRequest {
		return pick(t, "on a pull request",
			deed{who, item.Replied, "Done.", "review"},
			deed{who, item.Approved, "", "review"},
			deed{what: item.Committed, kind: "push"},
			deed{what: item.Committed, text: oldCommit, kind: "push"},
			deed{who, item.ForcePushed, "", "push"},
			deed{robot, item.ForcePushed, "", "push"},
			deed{s.Author, either(s.Draft, item.MadeReady, item.MadeDraft), "", "edit"})
	}
	if s.OpenBlockers > 0 {
		return deed{what: item.Unblocked}
	}
	return pick(t, "on an issue", deed{who, item.Related, "", "triage"}, deed{what: item.FixMerged})
}
