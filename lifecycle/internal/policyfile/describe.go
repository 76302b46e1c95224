package policyfile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Describe says a policy in words, a line at a time.
func Describe(p *policy.Policy) []string {
	var d description
	d.scope(p)
	d.selectors("Ignored, and never written to:", p.Ignore)
	d.selectors("Exempt, and never aged:", p.Exempt)
	d.rules(p)

	if len(p.Reminders) > 0 {
		d.heading("Reminders:")
	}
	for _, r := range p.Reminders {
		d.point("%s: %s.", r.Name, sayReminder(r))
	}

	d.heading("People:")
	if p.Prow {
		d.point("Commands are Prow's business.")
	} else {
		d.point("May freeze, revive and reopen by command: %s.", p.Save)
		d.point("May mark, close and unfreeze by command: %s.", p.Advance)
	}
	if p.ReopenOnComment != (policy.Audience{}) {
		d.point("May reopen with an ordinary comment: %s.", p.ReopenOnComment)
	}
	d.listing("Maintainers, besides those that GitHub shows:", p.Maintainers)
	d.listing("Robots, besides apps and the built-in ones:", p.Bots[len(builtinBots):])
	d.listing("Notices also count from:", p.Reapers)
	return d
}

func sayReminder(r policy.Reminder) string {
	if r.After == when.Never {
		return "never"
	}
	wait, often := "after "+inWords(r.After)+" idle", "again every "+inWords(r.Repeat)+" of a silence"
	if r.Follows != "" {
		wait = inWords(r.After) + " after the reminder " + r.Follows
	}
	switch r.Repeat {
	case 0:
		often = "once in a silence"
	case when.Never:
		often = "once for an item"
	}
	text := "for " + r.Match.String() + ", " + wait + ", " + often +
		extras(policy.Step{AddLabels: r.AddLabels, RemoveLabels: r.RemoveLabels})
	if r.Unassign {
		text += "; unassigns " + cmp.Or(strings.Join(r.UnassignOnly, ", "), "everyone")
	}
	return text
}

type description []string

func (d *description) heading(format string, args ...any) {
	if len(*d) > 0 {
		*d = append(*d, "")
	}
	*d = append(*d, fmt.Sprintf(format, args...))
}

func (d *description) point(format string, args ...any) {
	*d = append(*d, "  - "+fmt.Sprintf(format, args...))
}

func (d *description) listing(lead string, entries []string) {
	if len(entries) > 0 {
		d.point("%s %s.", lead, strings.Join(entries, ", "))
	}
}

func (d *description) scope(p *policy.Policy) {
	d.heading("A run:")
	d.listing("Sweeps", p.Repos)
	d.listing("Never sweeps", p.Exclude)
	d.limits(p)
	if p.Prow {
		d.point("Only comments; Prow labels and closes.")
	}
	if p.HideOldNotices {
		d.point("Hides a cycle's notices when its item is revived or frozen, and a reminder's when it comes again.")
	}
	d.listing("Has its own words for", ownSentences(p.Messages))
	if p.Layers != nil {
		d.listing("Applies the layers", p.Layers)
		return
	}
	d.listing(`Applies further keys, which "reaper check --repo OWNER/REPO" shows, to`, p.PerRepo)
	if p.RepoFile != "" {
		d.point("Applies each repository's own %s.", p.RepoFile)
	}
}

func ownSentences(m policy.Messages) (keys []string) {
	for i, own := range []*policy.Message{m.LockWarning, m.ReopenRefused, m.TakenBack} {
		if own != nil {
			keys = append(keys, []string{"lock-warning", "reopen-refused", "taken-back"}[i])
		}
	}
	return keys
}

func (d *description) selectors(heading string, selectors []policy.Selector) {
	if len(selectors) > 0 {
		d.heading("%s", heading)
	}
	for _, s := range selectors {
		d.point("%s", s.String())
	}
}

func extras(step policy.Step) (text string) {
	if step.Message != nil {
		text += ", with the policy's own message"
	}
	if len(step.AddLabels) > 0 {
		text += "; adds " + strings.Join(step.AddLabels, ", ")
	}
	if len(step.RemoveLabels) > 0 {
		text += "; removes " + strings.Join(step.RemoveLabels, ", ")
	}
	return text
}

func inWords(w when.Wait) string {
	if d := time.Duration(w); d > when.Day && d%when.Day != 0 {
		return fmt.Sprintf("%d hours", d/time.Hour)
	}
	return when.Spell(time.Duration(w))
}
