package demo

import (
	"fmt"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// Policy adds to the built-in policy what that leaves off.
const Policy = `reminders: [{name: review, match: {kind: pr}, after: 30d, message: "Any reviewer?"}]
per-repo: {sample/app: {lock: 7d}}`

var stepWords = map[item.Action]string{
	item.MarkStale: "goes stale", item.MarkRotten: "goes rotten", item.Close: "is closed",
	item.Revive: "is saved", item.Freeze: "is frozen", item.Reopen: "is reopened",
	item.Remind: "gets a reminder", item.Lock: "is locked",
}

// Lines tells the story as text.
func (s *Story) Lines() []string {
	const opening = "A made-up repository, %s, is swept each day for %d days. These are opened on day 0:"
	lines := []string{fmt.Sprintf(opening, sampleRepo, sampleDays), ""}
	for i, followed := range followedItems {
		lines = append(lines, fmt.Sprintf("  #%d  %-5s  %s", i+1, followed.kind, followed.title))
	}
	for i, event := range s.events {
		day := ""
		if i == 0 || event.Day != s.events[i-1].Day {
			lines, day = append(lines, ""), fmt.Sprint("day ", event.Day)
		}
		if remark, step := event.Remark, event.Step; remark != nil {
			lines = append(lines, fmt.Sprintf("%-8s #%d %s says %q", day, remark.Number, remark.Actor, remark.Says))
		} else {
			why, sinceClose, _ := strings.Cut(step.Reason, "; ")
			if step.Action == item.Lock {
				why = sinceClose + " the close"
			}
			lines = append(lines, fmt.Sprintf("%-8s #%d %s: %s", day, step.Number, stepWords[step.Action], why))
		}
	}
	lines = append(lines, "", "Reminders and locks are off unless you ask for them. Here the policy says:", "")
	for line := range strings.SplitSeq(Policy, "\n") {
		lines = append(lines, "  "+line)
	}
	const aboutNotices = "Each mark comes with a notice, and the next waits its full time after it. The first was:"
	lines = append(lines, "", aboutNotices, "")
	for line := range strings.SplitSeq(strings.ReplaceAll(s.notice, ". If", ".\nIf"), "\n") {
		lines = append(lines, strings.TrimRight("  | "+line, " "))
	}
	return append(lines, "", "See your own repository, with nothing written: reaper plan OWNER/REPO")
}
