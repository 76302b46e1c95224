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

	d.heading = "Reminders:"
	for _, r := range p.Reminders {
		d.point("%s: %s.", r.Name, sayReminder(r))
	}

	d.heading = "People:"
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
	return d.lines[1:] // no blank line goes before the first heading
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

type description struct {
	lines   []string
	heading string // waits for its first point, so a heading with none is left out
}

func (d *description) point(format string, args ...any) {
	if d.heading != "" {
		d.lines, d.heading = append(d.lines, "", d.heading), ""
	}
	d.lines = append(d.lines, "  - "+fmt.Sprintf(format, args...))
}

func (d *description) listing(lead string, entries []string) {
	if len(entries) > 0 {
		d.point("%s %s.", lead, strings.Join(entries, ", "))
	}
}

func (d *description) scope(p *policy.Policy) {
	d.heading = "A run:"
	d.listing("Sweeps", p.Repos)
	d.listing("Never sweeps", p.Exclude)
	switch {
	case p.Limit == 0:
		d.point("Changes nothing: the limit is 0.")
	case p.Limit != policy.Unlimited:
		d.point("Changes at most %d items, and leaves the rest to the next run.", p.Limit)
	case len(p.StepLimits) == 0:
		d.point("Changes every item that is due.")
	}
	for _, action := range policy.LimitedSteps {
		if limit, has := p.StepLimits[action]; has {
			d.point("Takes the step %q at most %d times, besides where a person asked for it.", action, limit)
		}
	}
	if p.Brake != nil {
		d.point("Only answers people, and fails, if more than %d items are due a step for idleness.", *p.Brake)
	}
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
	d.heading = heading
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

// rules says the lifecycle once, and then of each rule only how it differs.
func (d *description) rules(p *policy.Policy) {
	d.heading = "The lifecycle:"
	for _, say := range topics {
		if s := say(p.Default); s.text != "" && !s.usual {
			d.point("%s", s.text)
		}
	}
	d.needsInfo(p.NeedsInfo)
	for _, rule := range p.Rules[len(p.NeedsInfo.Labels):] {
		d.heading = fmt.Sprintf("Rule %q, for %s, differs from that:", rule.Name, rule.Match.String())
		for _, say := range topics {
			if s := say(rule); s.text != "" && s != say(p.Default) {
				d.point("%s", s.text)
			}
		}
		if d.heading != "" {
			d.point("In nothing; it only keeps its items from the rules after it.")
		}
	}
}

// A saying is what a rule does about one topic. It has no text if the rule never gets that far.
type saying struct {
	text    string
	usual   bool   // it goes without saying, except of a rule that differs from the top in it
	message string // two rules also differ if only this does
}

func ofStep(step policy.Step, format string, args ...any) saying {
	return saying{text: fmt.Sprintf(format, args...) + extras(step) + ".", message: step.Message.String()}
}

// topics are in the order in which they are said.
var topics = []func(policy.Rule) saying{
	sayStale, sayRotten, sayClose, sayBranch, sayActivity, sayWhoCounts, sayRevive, sayFreeze, sayLock,
}

func sayStale(r policy.Rule) saying {
	if r.Stale.After == when.Never {
		return ofStep(r.Stale, "Never goes stale by itself; if labelled %q by hand, it gets a notice", r.Stale.Label)
	}
	return ofStep(r.Stale, "Goes stale after %s idle: label %q and a notice", inWords(r.Stale.After), r.Stale.Label)
}

func sayRotten(r policy.Rule) saying {
	switch {
	case r.SkipRotten:
		return saying{text: "Skips the rotten stage.", usual: true}
	case r.Rotten.After == when.Never:
		return ofStep(r.Rotten, "Never rots, and so never closes, unless labelled %q by hand", r.Rotten.Label)
	}
	return ofStep(r.Rotten, "Rots %s after the stale notice: label %q and a notice",
		inWords(r.Rotten.After), r.Rotten.Label)
}

func sayClose(r policy.Rule) saying {
	if r.Close.After == when.Never {
		return saying{text: "Never closes."}
	}
	reason := "not planned"
	if r.CloseCompleted {
		reason = "completed"
	}
	return ofStep(r.Close, "Closes %s after its last notice, as %s", inWords(r.Close.After), reason)
}

func sayBranch(r policy.Rule) saying {
	switch {
	case r.Close.After == when.Never:
		return saying{}
	case r.DeleteBranch:
		return saying{text: "A closed pull request's branch is deleted, where that is safe."}
	}
	return saying{text: "A closed pull request keeps its branch.", usual: true}
}

func sayActivity(r policy.Rule) saying {
	kinds := make([]string, len(r.Activity))
	for i, kind := range r.Activity {
		kinds[i] = string(kind)
	}
	return saying{text: "Counts as activity: " + cmp.Or(strings.Join(kinds, ", "), "nothing") + "."}
}

func sayWhoCounts(r policy.Rule) saying {
	if r.Hears(policy.Anyone) {
		return saying{text: "Anyone's activity counts.", usual: true}
	}
	groups := make([]string, len(r.ActivityBy))
	for i, group := range r.ActivityBy {
		groups[i] = "the " + string(group)
	}
	who := cmp.Or(strings.Join(groups, " and "), "nobody")
	return saying{text: "Whose activity counts, apart from a push: " + who + "."}
}

var revivers = map[policy.Reviver]string{
	policy.ByAnyone:  "anyone's activity",
	policy.ByAuthor:  "its author's activity, or a push",
	policy.ByCommand: "a command or a push only",
}

func sayRevive(r policy.Rule) saying {
	return ofStep(r.Revive, "Is revived by %s", revivers[r.ReviveBy])
}

func sayFreeze(r policy.Rule) saying {
	if r.Freeze {
		return saying{text: "Can be frozen.", usual: true}
	}
	return saying{text: "Cannot be frozen."}
}

func sayLock(r policy.Rule) saying {
	if !locks(r) {
		return saying{text: "Is never locked.", usual: true}
	}
	how := "after " + inWords(r.Lock.After) + " of silence"
	if r.LockReason != "" {
		how = "as " + r.LockReason + " " + how
	}
	if ifIdle := r.LockWaitIfIdle(); ifIdle != r.Lock.After {
		how += ", or " + inWords(ifIdle) + " if it was closed for inactivity"
	}
	return ofStep(r.Lock, "Once closed, is locked %s", how)
}

// Differences says what a rule now does that it did not, apart from the words of its messages.
func Differences(was, is policy.Rule) (sentences []string) {
	for _, say := range topics {
		if text := say(is).text; text != "" && text != say(was).text {
			sentences = append(sentences, text)
		}
	}
	return sentences
}
