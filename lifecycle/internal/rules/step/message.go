package step

import (
	"cmp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// OwnWords renders a policy's message, which the given course follows. It returns
// "" if there is none. If the message fails, it also returns a note that says so.
func OwnWords(s *replay.State, message *policy.Message, after Course) (text string, notes []string) {
	if message == nil {
		return "", nil
	}
	f := policy.MessageFields{
		Kind: policy.KindInWords(s.Item.Kind), Repo: s.Item.Repo, Number: s.Item.Number,
		Author: cmp.Or(s.Item.Author.Login, "ghost"), Assignees: s.Item.Assignees,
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
