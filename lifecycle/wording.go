package lifecycle

import (
	"fmt"
	"slices"
	"strings"
)

// The built-in notices. Each says why it came, what comes when, and only the
// ways out that work under the policy.

const reopenRefused = "Sorry, GitHub would not reopen this pull request. That happens when its branch was deleted " +
	"or force-pushed after it closed, or when the base branch is gone. Restore the branch and say `/reopen` again, " +
	"or open a new pull request."

func (r *replay) stageWording(after Course, cause Cause) string {
	noun := r.item.Kind.noun()
	var why string
	switch cause {
	case CauseIdle:
		why = fmt.Sprintf("This %s has been quiet for %s, so it is now marked %s.", noun, spell(r.now.Sub(r.clock.At)), after.stage)
	case CausePolicy:
		why = fmt.Sprintf("This %s is still marked %s, and the project's rules for quiet %ss have changed.", noun, after.stage, noun)
	default:
		why = fmt.Sprintf("This %s has been marked %s.", noun, after.stage)
	}
	return why + " " + outlook(after.Steps(r.now)) + "\n\n" + r.remedies(after.stage) + "\n\n" + r.footer()
}

func outlook(steps []Due) string {
	var coming []string
	for _, step := range steps {
		what := "marked rotten"
		if step.Action == Close {
			what = "closed"
		}
		coming = append(coming, what+" on "+date(step.At))
	}
	const staysOpen = "It will not be closed automatically."
	if len(steps) == 0 {
		return staysOpen
	}
	text := "If nothing happens, it will be " + strings.Join(coming, " and ") + "."
	if steps[len(steps)-1].Action != Close {
		text += " " + staysOpen
	}
	return text
}

func (r *replay) remedies(stage Stage) string {
	var ways []string
	offer := func(who Audience, what string) {
		switch {
		case who.Anyone:
			ways = append(ways, "- "+strings.ToUpper(what[:1])+what[1:]+".")
		case who.Author:
			ways = append(ways, "- If you opened it, "+what+".")
		}
	}
	if slices.Contains(r.rule.Activity, Comments) {
		offer(Audience{Anyone: r.rule.ReviveBy == ByAnyone, Author: r.rule.ReviveBy == ByAuthor}, "leave a comment; a few words are enough")
	}
	if r.item.Kind == PullRequest && slices.Contains(r.rule.Activity, Pushes) {
		offer(Audience{Anyone: true}, "push to its branch")
	}
	save := r.policy.Save
	save.Anyone = save.Anyone || r.policy.Prow
	offer(save, fmt.Sprintf("say `%s %s` on a line of its own", cmdRemove, stage))
	// Prow refuses to freeze a pull request.
	if r.rule.Freeze && (!r.policy.Prow || r.item.Kind == Issue) {
		offer(save, fmt.Sprintf("say `%s` on a line of its own, to stop these reminders for good", cmdFreeze))
	}
	if ways == nil {
		return fmt.Sprintf("If it still matters, a maintainer can remove the `%s` label.", r.rule.label(stage))
	}
	if len(ways) == 1 {
		return "If it still matters, that is easy to show:\n\n" + ways[0]
	}
	return "If it still matters, any one of these will do:\n\n" + strings.Join(ways, "\n")
}

func (r *replay) closeWording() string {
	save, plain := r.policy.Save, r.policy.ReopenOnComment
	if r.policy.Prow {
		save, plain = Audience{Author: true}, Audience{} // Prow may not obey the reaper's own /reopen
	}
	const command = "say `/reopen` on a line of its own"
	way := "a maintainer can reopen it, or you can open a new one"
	switch {
	case plain.Anyone:
		way = "leave a comment and it will be reopened"
	case save.Anyone:
		way = command
	case plain.Author:
		way = "a comment from its author will reopen it"
	case save.Author:
		way = "its author can " + command
	}
	text := fmt.Sprintf("This %s has been quiet for %s, so it is being closed. That is no judgement of its worth, "+
		"and thank you for it.\n\nIf it still matters, %s.", r.item.Kind.noun(), spell(r.now.Sub(r.clock.At)), way)
	if r.deletesBranch() {
		text += " If its branch has been deleted, restore that first."
	}
	return text + "\n\n" + r.footer()
}

func (r *replay) footer() string {
	if r.policy.Prow {
		return "This notice is automatic."
	}
	return "This notice is automatic. The answer to a command may take until the next run."
}
