package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The built-in notices. Each says why it came, what comes when, and only the
// ways out that work under the policy.

const takenBack = "Please disregard the last notice; it has been taken back."

const reopenRefused = "Sorry, GitHub would not reopen this pull request. That happens when its branch was deleted " +
	"or force-pushed after it closed, or when the base branch is gone. Restore the branch and say `/reopen` again, " +
	"or open a new pull request."

func stageWording(s *state, after Course, cause Cause) string {
	noun := s.item.Kind.noun()
	why := "This " + noun + " has been marked " + string(after.stage) + "."
	switch cause {
	case CauseIdle:
		why = quietFor(s) + ", so it is now marked " + string(after.stage) + "."
	case CausePolicy:
		why = fmt.Sprintf("This %s is still marked %s, and the project's rules for quiet %[1]ss have changed.",
			noun, after.stage)
	default:
	}
	return why + " " + outlook(after.stepsInCycle(s.now)) + "\n\n" + waysOut(s, after.stage) + "\n\n" + footer(s)
}

func quietFor(s *state) string {
	return "This " + s.item.Kind.noun() + " has been quiet for " + spell(s.now.Sub(s.clock.start.At))
}

func outlook(steps []Due) string {
	var coming []string
	for _, step := range steps {
		what := "marked " + string(step.Action)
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

func waysOut(s *state, stage Stage) string {
	var ways []string
	offer := func(who Audience, what string) {
		switch {
		case who.Anyone:
			ways = append(ways, "- "+strings.ToUpper(what[:1])+what[1:]+".")
		case who.Author:
			ways = append(ways, "- If you opened it, "+what+".")
		}
	}
	if slices.Contains(s.rule.Activity, Comments) {
		by := s.rule.ReviveBy
		offer(Audience{Anyone: by == ByAnyone, Author: by == ByAuthor}, "leave a comment; a few words are enough")
	}
	if s.item.Kind == PullRequest && slices.Contains(s.rule.Activity, Pushes) {
		offer(Audience{Anyone: true}, "push to its branch")
	}
	save := s.policy.Save
	save.Anyone = save.Anyone || s.policy.Prow
	offer(save, "say `"+string(commandToRemove(stage))+"` on a line of its own")
	// Prow refuses to freeze a pull request.
	if s.rule.Freeze && (!s.policy.Prow || s.item.Kind == Issue) {
		offer(save, "say `"+string(cmdFreeze)+"` on a line of its own, to stop these notices for good")
	}
	if ways == nil {
		return fmt.Sprintf("If it still matters, a maintainer can remove the `%s` label.", s.rule.label(stage))
	}
	if len(ways) == 1 {
		return "If it still matters, that is easy to show:\n\n" + ways[0]
	}
	return "If it still matters, any one of these will do:\n\n" + strings.Join(ways, "\n")
}

func closeWording(s *state) string {
	save, plain := s.policy.Save, s.policy.ReopenOnComment
	if s.policy.Prow {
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
	text := quietFor(s) + ", so it is being closed. That is no judgement of its worth, and thank you for it.\n\n" +
		"If it still matters, " + way + "."
	if deletesBranch(s) {
		text += " If its branch has been deleted, restore that first."
	}
	return text
}

// lockWarning says until when a closed item can be reopened, and by whom.
func lockWarning(s *state, wait Wait) string {
	who, until := s.policy.Save, date(wait.from(s.now))
	if !who.Anyone && !who.Author {
		return "If nothing happens, the conversation will be locked on " + until + "."
	}
	text := "`/reopen` works until " + until + ". If nothing happens, the conversation is then locked."
	if !who.Anyone {
		text = "For " + who.String() + ", " + text
	}
	return text
}

func deletesBranch(s *state) bool {
	return s.rule.DeleteBranch && s.item.Kind == PullRequest && !s.policy.Prow
}

func footer(s *state) string {
	if s.policy.Prow {
		return "This notice is automatic."
	}
	return "This notice is automatic. The answer to a command may take until the next run."
}

// ownWords renders a policy's message, which the given course follows. It returns
// "" if there is none. If the message fails, it also returns a note that says so.
func ownWords(s *state, message *Message, after Course) (text string, notes []string) {
	if message == nil {
		return "", nil
	}
	f := messageFields{
		Kind: kindInWords(s.item.Kind), Repo: s.item.Repo, Number: s.item.Number,
		Author: cmp.Or(s.item.Author.Login, "ghost"), Assignees: s.item.Assignees,
		IdleDays: int(s.now.Sub(s.clock.start.At) / day), NextDate: Never.String(), CloseDate: Never.String(),
	}
	for _, step := range slices.Backward(after.stepsInCycle(s.now)) {
		f.NextDate = date(step.At)
		if step.Action == Close {
			f.CloseDate = f.NextDate
		}
	}
	text, err := message.render(f)
	if err != nil {
		notes = []string{"the policy's message failed, so it is not used: " + err.Error()}
	}
	return text, notes
}
