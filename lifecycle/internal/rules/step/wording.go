package step

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// The built-in notices. Each says why it came, what comes when, and only the
// ways out that work under the policy.

const reopenRefused = "Sorry, GitHub would not reopen this pull request. That happens when its branch was deleted " +
	"or force-pushed after it closed, or when the base branch is gone. Restore the branch and say `/reopen` again, " +
	"or open a new pull request."

func stageWording(s *replay.State, after Course, cause Cause) string {
	this, label := "This "+s.Item.Kind.Noun(), inCode(s.Rule.Label(after.stage))
	why, unless := this+" has been labelled "+label+".", "If nothing happens"
	switch {
	case after.stage == item.Stale && (waitsForAuthor(s) || cause == CauseLabel && onlyAuthorRevives(s)):
		why = this + " is labelled " + label + " because it waits for its author's answer" + toAsk(s) + "."
		unless = "If none comes"
	case cause == CauseIdle:
		why = quietFor(s) + ", so it is now labelled " + label + "." + whatIsOwed(s, "is")
	case cause == CausePolicy:
		why = this + " is still labelled " + label + ", and the project's rules for it have changed."
	}
	ways, byCommand := waysOut(s, after.stage)
	return why + " " + outlook(s, unless, after.stepsInCycle(s.Now)) + "\n\n" + ways + "\n\n" + footer(s, byCommand)
}

// toAsk links to the comment or the review that the author has not answered, if the policy goes by that.
func toAsk(s *replay.State) string {
	switch ask := s.Subject.Ask(); {
	case ask.URL == "" || !s.Policy.SelectsByMove():
		return ""
	case ask.How == policy.InReview:
		return " to [this review](" + ask.URL + ")"
	default:
		return " to [this comment](" + ask.URL + ")"
	}
}

// whatIsOwed is a sentence on why it is the author's move, or "".
func whatIsOwed(s *replay.State, is string) string {
	if link := toAsk(s); link != "" {
		return " It " + is + " waiting for its author's answer" + link + "."
	}
	if s.Subject.Ask().How == policy.AsDraft && s.Policy.SelectsByMove() {
		return " As a draft, it " + is + " waiting for its author."
	}
	return ""
}

// waitsForAuthor reports whether the rule is a question: only someone's label starts its cycle, and the author ends it.
func waitsForAuthor(s *replay.State) bool {
	return s.Rule.Stale.After == when.Never && onlyAuthorRevives(s)
}

func onlyAuthorRevives(s *replay.State) bool {
	return whoseCommentRevives(s) == policy.Audience{Author: true}
}

func whoseCommentRevives(s *replay.State) policy.Audience {
	switch r := s.Rule; {
	case !slices.Contains(r.Activity, item.Comments), r.ReviveBy == policy.ByCommand:
		return policy.Audience{}
	case r.ReviveBy == policy.ByAuthor:
		return policy.Audience{Author: r.Hears(policy.Author)}
	default:
		return policy.Audience{Anyone: r.Hears(policy.Anyone), Author: r.Hears(policy.Author)}
	}
}

// inCode keeps a label as text, whatever backticks it holds.
func inCode(label string) string {
	if !strings.Contains(label, "`") {
		return "`" + label + "`"
	}
	fence := strings.Repeat("`", strings.Count(label, "`")+1)
	return fence + " " + label + " " + fence
}

func quietFor(s *replay.State) string {
	this, long := "This "+s.Item.Kind.Noun(), when.SpellRoughly(s.Now.Sub(s.Clock().Start.At))
	if s.Rule.Hears(policy.Anyone) {
		return this + " has been quiet for " + long
	}
	return this + " has not moved for " + long // others may have spoken
}

func outlook(s *replay.State, unless string, steps []Due) string {
	var coming []string
	for _, step := range steps {
		what := "labelled " + inCode(s.Rule.Step(step.Action).Label)
		if step.Action == item.Close {
			what = "closed"
		}
		coming = append(coming, what+" on "+when.Date(step.At))
	}
	const staysOpen = "It will not be closed automatically."
	if len(steps) == 0 {
		return staysOpen
	}
	text := unless + ", it will be " + strings.Join(coming, " and ") + "."
	if steps[len(steps)-1].Action != item.Close {
		text += " " + staysOpen
	}
	return text
}

// waysOut lists what keeps the item open, and reports whether any of that is a command.
// Beside Prow, offerOf leaves out what Prow would refuse.
func waysOut(s *replay.State, stage item.Stage) (text string, byCommand bool) {
	var ways []string
	list := func(who policy.Audience, what string) {
		switch {
		case who.Anyone:
			ways = append(ways, "- "+strings.ToUpper(what[:1])+what[1:]+".")
		case who.Author:
			ways = append(ways, "- If you opened it, "+what+".")
		}
	}
	comment := "leave a comment; a few words are enough"
	if waitsForAuthor(s) {
		comment = "leave a comment with your answer"
	}
	list(whoseCommentRevives(s), comment)
	if s.Item.Kind == item.PullRequest && slices.Contains(s.Rule.Activity, item.Pushes) {
		list(policy.Audience{Anyone: true}, "push to its branch")
	}
	save, remove := offerOf(s).save, stage.CommandToRemove()
	if s.Rule.NeedsInfo {
		save = policy.Audience{} // a command is no answer
	}
	if !strings.EqualFold(s.Rule.Label(stage), stage.UsualLabel()) {
		remove = item.CmdRemove // its readers know the stage by another name
	}
	list(save, "say `"+string(remove)+"` on a line of its own")
	if offerOf(s).freeze {
		list(save, "say `"+string(item.CmdFreeze)+"` on a line of its own, to stop these notices for good")
	}
	switch len(ways) {
	case 0:
		text = "If it still matters, a maintainer can remove the " + inCode(s.Rule.Label(stage)) + " label."
	case 1:
		text = "If it still matters, that is easy to show:\n\n"
	default:
		text = "If it still matters, any one of these will do:\n\n"
	}
	return text + strings.Join(ways, "\n"), save.Anyone || save.Author
}

// closeWording also reports whether it offers a command.
func closeWording(s *replay.State) (text string, byCommand bool) {
	save, plain := offerOf(s).reopen, offerOf(s).reopenOnComment
	const command = "say `/reopen` on a line of its own"
	way := "a maintainer can reopen it, or you can open a new one"
	switch {
	case plain.Anyone:
		way = "leave a comment and it will be reopened"
	case save.Anyone && plain.Author:
		way, byCommand = command+". A comment from its author will reopen it too", true
	case save.Anyone:
		way, byCommand = command, true
	case plain.Author:
		way = "a comment from its author will reopen it"
	case save.Author:
		way, byCommand = "its author can "+command, true
	}
	why := quietFor(s) + ", so it is being closed." + whatIsOwed(s, "was")
	if waitsForAuthor(s) {
		why = "This " + s.Item.Kind.Noun() + " has not had its author's answer" + toAsk(s) + ", so it is being closed."
	}
	text = why + " Thank you for raising it. This says nothing about its worth.\n\nIf it still matters, " + way + "."
	if s.Item.Kind == item.PullRequest {
		text += " Have it reopened before you push, since GitHub cannot reopen it after a force-push."
	}
	if deletesBranch(s) {
		text += " If its branch has been deleted, restore that first."
	}
	return text, byCommand
}

// lockWarning says until when a closed item can be reopened, and by whom. It also reports whether it offers a command.
func lockWarning(s *replay.State, until string) (text string, byCommand bool) {
	who := s.Policy.Save
	if !who.Anyone && !who.Author {
		return "If nothing happens, the conversation will be locked on " + until + ".", false
	}
	text = "`/reopen` works until " + until + ". If nothing happens, the conversation is then locked."
	if !who.Anyone {
		text = "For " + who.String() + ", " + text
	}
	return text, true
}

func footer(s *replay.State, offersCommand bool) string {
	if !offerOf(s).waitsForRun || !offersCommand {
		return "This notice is automatic."
	}
	return "This notice is automatic. The answer to a command may take until the next run."
}

// OwnWords renders a policy's message, which the given course follows. It returns
// "" if there is none. If the message fails, it also returns a note that says so.
func OwnWords(s *replay.State, message *policy.Message, after Course) (text string, notes []string) {
	if message == nil {
		return "", nil
	}
	f := policy.MessageFields{
		Kind: policy.KindInWords(s.Item.Kind), Repo: s.Item.Repo, Number: s.Item.Number,
		Author: cmp.Or(s.Item.Author.Login, "ghost"), Assignees: s.Item.Assignees, AskedURL: s.Talk().Ask().URL,
		IdleDays: int(s.Now.Sub(s.Clock().Start.At) / when.Day),
		NextDate: when.Never.String(), CloseDate: when.Never.String(), LockDate: when.Never.String(),
	}
	for _, step := range slices.Backward(after.Steps(s.Now)) {
		switch date := when.Date(step.At); step.Action {
		case item.Remind:
		case item.Lock:
			f.LockDate = date
		case item.Close:
			f.NextDate, f.CloseDate = date, date
		default:
			f.NextDate = date
		}
	}
	text, err := message.Render(f)
	if err != nil {
		notes = []string{"the policy's message failed, so it is not used: " + err.Error()}
	}
	return text, notes
}
