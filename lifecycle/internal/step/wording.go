package step

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// The built-in notices. Each says why it came, what comes when, and only the
// ways out that work under the policy.

const reopenRefused = "Sorry, GitHub would not reopen this pull request. That happens when its branch was deleted " +
	"or force-pushed after it closed, or when the base branch is gone. Restore the branch and say `/reopen` again, " +
	"or open a new pull request."

func stageWording(s *replay.State, after Course, cause Cause) string {
	noun := item.Noun(s.Item.Kind)
	why := "This " + noun + " has been marked " + string(after.stage) + "."
	switch cause {
	case CauseIdle:
		why = quietFor(s) + ", so it is now marked " + string(after.stage) + "."
	case CausePolicy:
		why = fmt.Sprintf("This %s is still marked %s, and the project's rules for quiet %[1]ss have changed.",
			noun, after.stage)
	default:
	}
	return why + " " + outlook(after.stepsInCycle(s.Now)) + "\n\n" + waysOut(s, after.stage) + "\n\n" + footer(s)
}

func quietFor(s *replay.State) string {
	return "This " + item.Noun(s.Item.Kind) + " has been quiet for " + when.Spell(s.Now.Sub(s.Clock().Start.At))
}

func outlook(steps []Due) string {
	var coming []string
	for _, step := range steps {
		what := "marked " + string(step.Action)
		if step.Action == item.Close {
			what = "closed"
		}
		coming = append(coming, what+" on "+when.Date(step.At))
	}
	const staysOpen = "It will not be closed automatically."
	if len(steps) == 0 {
		return staysOpen
	}
	text := "If nothing happens, it will be " + strings.Join(coming, " and ") + "."
	if steps[len(steps)-1].Action != item.Close {
		text += " " + staysOpen
	}
	return text
}

func waysOut(s *replay.State, stage item.Stage) string {
	var ways []string
	offer := func(who policy.Audience, what string) {
		switch {
		case who.Anyone:
			ways = append(ways, "- "+strings.ToUpper(what[:1])+what[1:]+".")
		case who.Author:
			ways = append(ways, "- If you opened it, "+what+".")
		}
	}
	if slices.Contains(s.Rule.Activity, item.Comments) {
		who := policy.Audience{Anyone: s.Rule.ReviveBy == policy.ByAnyone, Author: s.Rule.ReviveBy == policy.ByAuthor}
		offer(who, "leave a comment; a few words are enough")
	}
	if s.Item.Kind == item.PullRequest && slices.Contains(s.Rule.Activity, item.Pushes) {
		offer(policy.Audience{Anyone: true}, "push to its branch")
	}
	save := s.Policy.Save
	save.Anyone = save.Anyone || s.Policy.Prow
	offer(save, "say `"+string(item.CommandToRemove(stage))+"` on a line of its own")
	// Prow refuses to freeze a pull request.
	if s.Rule.Freeze && (!s.Policy.Prow || s.Item.Kind == item.Issue) {
		offer(save, "say `"+string(item.CmdFreeze)+"` on a line of its own, to stop these notices for good")
	}
	if ways == nil {
		return fmt.Sprintf("If it still matters, a maintainer can remove the `%s` label.", s.Rule.Label(stage))
	}
	if len(ways) == 1 {
		return "If it still matters, that is easy to show:\n\n" + ways[0]
	}
	return "If it still matters, any one of these will do:\n\n" + strings.Join(ways, "\n")
}

func closeWording(s *replay.State) string {
	save, plain := s.Policy.Save, s.Policy.ReopenOnComment
	if s.Policy.Prow {
		save, plain = policy.Audience{Author: true}, policy.Audience{} // Prow may not obey the reaper's own /reopen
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
func lockWarning(s *replay.State, wait when.Wait) string {
	who, until := s.Policy.Save, when.Date(when.End(s.Now, wait))
	if !who.Anyone && !who.Author {
		return "If nothing happens, the conversation will be locked on " + until + "."
	}
	text := "`/reopen` works until " + until + ". If nothing happens, the conversation is then locked."
	if !who.Anyone {
		text = "For " + who.String() + ", " + text
	}
	return text
}

func deletesBranch(s *replay.State) bool {
	return s.Rule.DeleteBranch && s.Item.Kind == item.PullRequest && !s.Policy.Prow
}

func footer(s *replay.State) string {
	if s.Policy.Prow {
		return "This notice is automatic."
	}
	return "This notice is automatic. The answer to a command may take until the next run."
}

// ownWords renders a policy's message, which the given course follows. It returns
// "" if there is none. If the message fails, it also returns a note that says so.
func ownWords(s *replay.State, message *policy.Message, after Course) (text string, notes []string) {
	if message == nil {
		return "", nil
	}
	f := policy.MessageFields{
		Kind: policy.KindInWords(s.Item.Kind), Repo: s.Item.Repo, Number: s.Item.Number,
		Author: cmp.Or(s.Item.Author.Login, "ghost"), Assignees: s.Item.Assignees,
		IdleDays: int(s.Now.Sub(s.Clock().Start.At) / when.Day),
		NextDate: when.Never.String(), CloseDate: when.Never.String(),
	}
	for _, step := range slices.Backward(after.stepsInCycle(s.Now)) {
		f.NextDate = when.Date(step.At)
		if step.Action == item.Close {
			f.CloseDate = f.NextDate
		}
	}
	text, err := policy.Render(message, f)
	if err != nil {
		notes = []string{"the policy's message failed, so it is not used: " + err.Error()}
	}
	return text, notes
}
