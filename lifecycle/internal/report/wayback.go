package report

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// verdict says of a finished run whether anything failed, as whom it ran, and when it ended.
func (r run) verdict(totals result.Totals) statement {
	s := statement{"Nothing failed.", good}
	if failed := totals.Statuses[result.Failed]; failed > 0 {
		s = statement{plural(failed, "item") + " failed.", bad}
	} else if !r.Complete {
		s = statement{"No item failed, but see the errors.", caution}
	}
	s.Text += " It finished at " + dateAndTime(r.Finished)
	if r.Account != "" {
		s.Text += ", as the account " + r.Account
	}
	s.Text += "."
	return s
}

// A wayBack tells how to take back a run. It is empty if the run wrote nothing.
type wayBack struct {
	Before, After string
	Command       string // one inert line for a POSIX shell
}

func (r run) wayBack() wayBack {
	if len(r.WayBack.Args) == 0 {
		return wayBack{}
	}
	way := wayBack{
		Before:  "To take back this run, stop the schedule and enter:",
		Command: inert.Line(strings.Join(each(r.WayBack.Args, shellWord), " ")),
		After: "Add --dry-run to see it first. Sign in as " + cmp.Or(r.Account, "the run's account") +
			`, or list that account under "reapers" in the policy. ` +
			"What the run marked or closed becomes fresh. Revivals, and what people asked for, stay.",
	}
	if file := r.WayBack.SavePolicyAs; file != "" {
		way.Before = "To take back this run, stop the schedule, save the run's policy as " + file + ", and enter:"
	}
	return way
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:-]+$`)

func shellWord(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// wayBack does not wrap the command, which would then break when it is pasted.
func (t *terminal) wayBack(way wayBack) {
	if way.Command != "" {
		t.heading(strong, way.Before)
		t.put("  " + way.Command)
		t.say(faint, "", way.After)
	}
}

// wayBack needs no escapes in the block of code: only a line that starts with backticks would end it.
func (p *page) wayBack(way wayBack) {
	if way.Command != "" {
		p.add("\n"+literal(way.Before)+"\n\n```sh\n"+way.Command+"\n```\n\n"+literal(way.After)+"\n", 0)
	}
}
