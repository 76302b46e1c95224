package importer

import (
	"cmp"
	"maps"
	"net/mail"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

const (
	daysToStale, daysToClose = 60, 7 // the defaults of both actions/stale and probot/stale
	actionLabel              = "Stale"
	// builtinLimit is the most items that a run changes under a policy that sets no limit.
	builtinLimit = 100
)

// oldRules returns what the step does to each kind of item.
func (s *staleStep) oldRules() []oldRule {
	var oldRules []oldRule
	for _, kind := range kinds {
		r := inputReader{staleStep: s, kind: kind}
		if o, ok := r.oldRule(); ok {
			oldRules = append(oldRules, o)
		}
	}
	operations := s.inputs["operations-per-run"]
	if n, ok := number(operations.text); ok && n < builtinLimit {
		s.at.atLine(operations.at.line).warn("operations-per-run counts requests, "+
			"so it is not carried over; the reaper changes up to %d items in a run, unless you set limit", builtinLimit)
	}
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if !s.warned[name] { // nothing above needed it
			s.warnIfUnresolved(s.inputs[name], "it is not used")
		}
	}
	return oldRules
}

func (r *inputReader) oldRule() (oldRule, bool) {
	o := oldRule{rule: rule{name: r.name, at: r.at, scope: policy.Selector{Kind: r.kind}}}
	o.at.kind = r.kind
	o.stale, o.close = r.wait(aboutStale, daysToStale), r.wait(aboutClose, daysToClose)
	label, removal := r.input("stale-%-label", aboutStale), r.input("remove-%-stale-when-updated", aboutRevive)
	o.label = cmp.Or(label.text, actionLabel)
	if !o.marks() && !o.closes() { // the step can still take the label off after a reply
		return o, removal.text != "false"
	}
	if !r.canActOnKind(&o) {
		return o, false
	}
	if node := r.unknownCondition; node != nil {
		r.at.on(node.Line).about(aboutClose).warn("`if: %s` may not hold, so the step closes nothing; "+
			"remove the condition and import again", r.at.excerpt(conditionText(node)))
		o.close = never
	}
	r.readScope(&o)
	r.unsure = r.warnIfUnresolved(label, leftOut) || r.unsure
	r.readWrites(&o)
	o.keepsLabel = !r.flag(removal, true, false)
	if in := r.input("ignore-%-updates", aboutStale); o.marks() && r.flag(in, false, false) {
		in.at.warn("%s counted from the day of opening; "+
			"here activity restarts the wait, so items are marked later", in.name)
	}
	return o, !r.unsure
}

// canActOnKind reports whether the action could act on the kind at all.
func (r *inputReader) canActOnKind(o *oldRule) bool {
	const firstToMarkSilently = 4
	permission := "issues"
	if r.kind == item.PullRequest {
		permission = "pull-requests"
	}
	switch types := r.inputs["only-issue-types"]; {
	case r.version() < firstToMarkSilently && o.marks() && r.input("stale-%-message", aboutStale).blank():
		o.at.warn("this step leaves %s alone: version %d of the action skips them without stale-%s-message",
			plural(r.kind), r.version(), r.kind)
	case r.ownToken && !r.mayWrite(permission):
		o.at.warn("this step leaves %s alone: its token lacks \"%s: write\"; "+
			"if that is a mistake, grant it and import again", plural(r.kind), permission)
	case r.kind == item.PullRequest && !types.blank():
		o.at.on(types.at.line).warn(
			"this step leaves pull requests alone: with only-issue-types, some releases of the action skip them")
	default:
		return true
	}
	return false
}

// readScope reads which items the step takes, and which of those it spares.
func (r *inputReader) readScope(o *oldRule) {
	o.scope.AllLabels = r.filter("only-%-labels", true)
	o.scope.Labels = r.filter("any-of-%-labels", false)
	o.scope.Types = r.filter("only-%-types", false)
	o.scope.CreatedAfter = r.startDate()
	if r.narrows("include-only-assigned") {
		o.scope.Assignees = []string{anyName}
	}
	o.scope.WithoutLabels = union(r.exemptions("exempt-%-labels"), r.exemptions("exempt-%-label"))
	if r.kind == item.PullRequest && r.narrows("exempt-draft-pr") {
		o.scope.Draft = new(false)
	}
	allOrListed := func(what string) []string {
		if r.narrows("exempt-all-%-" + what) {
			return []string{anyName}
		}
		return r.exemptions("exempt-%-" + what)
	}
	o.spares = attributeLists{allOrListed("milestones"), allOrListed("assignees"), r.exemptions("exempt-%-types")}
}

func (r *inputReader) readWrites(o *oldRule) {
	o.staleMessage = r.message("stale-%-message", aboutStale)
	o.closeMessage = r.message("close-%-message", aboutClose)
	if r.input("skip-stale-%-message", aboutStale).text == "true" {
		o.staleMessage = "" // it was a placeholder that nobody saw
	}
	o.closeAdds = nonBlank([]string{r.input("close-%-label", aboutClose).text})
	o.staleRemoves = r.list(r.input("labels-to-remove-when-stale", aboutStale))
	o.reviveAdds = r.list(r.input("labels-to-add-when-unstale", aboutRevive))
	o.reviveRemoves = r.list(r.input("labels-to-remove-when-unstale", aboutRevive))
	// Without a reason GitHub closes as completed. The action has had a default one since version 6.
	reason := r.inputs["close-issue-reason"]
	o.completed = reason.text == "completed" || reason.blank() && (reason.given() || r.version() < 6)
	o.deleteBranch = r.flag(r.input("delete-branch", aboutClose), false, false)
}

// startDate returns the time from which the step took new items, or zero.
func (r *inputReader) startDate() time.Time {
	in := r.inputs["start-date"]
	start := parseDate(in.text)
	if !in.blank() && (start.Year() < 1970 || start.Year() > 9000) {
		if !r.warnIfUnresolved(in, leftOut) {
			in.at.warn("start-date is not a date such as 2024-01-31, so the step is left out")
		}
		r.unsure = true
	}
	return start.UTC()
}

// parseDate reads ISO 8601 and RFC 2822, or returns zero. Without a zone the time is UTC, as on GitHub's runners.
func parseDate(text string) time.Time {
	for _, format := range []string{
		time.RFC3339, time.DateOnly, time.DateTime,
		"2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02T15:04:05Z0700",
	} {
		if t, err := time.Parse(format, text); err == nil {
			return t
		}
	}
	t, _ := mail.ParseDate(text)
	return t
}
