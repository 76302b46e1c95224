package importer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	daysToStale, daysToClose = 60, 7 // the defaults of both actions/stale and probot/stale
	actionLabel              = "Stale"

	writeOut = "write the value out and import again"
	leftOut  = "the step is left out where that applies; " + writeOut
)

// actionInputs lists every input of actions/stale 10.
var actionInputs = []string{
	"operations-per-run", "debug-only", "start-date", "delete-branch", "close-issue-reason",
	"days-before-stale", "days-before-issue-stale", "days-before-pr-stale",
	"days-before-close", "days-before-issue-close", "days-before-pr-close",
	"stale-issue-message", "stale-pr-message", "close-issue-message", "close-pr-message",
	"stale-issue-label", "stale-pr-label", "close-issue-label", "close-pr-label",
	"only-labels", "only-issue-labels", "only-pr-labels",
	"any-of-labels", "any-of-issue-labels", "any-of-pr-labels",
	"only-issue-types", "exempt-issue-types", "include-only-assigned",
	"exempt-issue-labels", "exempt-pr-labels", "exempt-draft-pr",
	"exempt-milestones", "exempt-issue-milestones", "exempt-pr-milestones",
	"exempt-all-milestones", "exempt-all-issue-milestones", "exempt-all-pr-milestones",
	"exempt-assignees", "exempt-issue-assignees", "exempt-pr-assignees",
	"exempt-all-assignees", "exempt-all-issue-assignees", "exempt-all-pr-assignees",
	"remove-stale-when-updated", "remove-issue-stale-when-updated", "remove-pr-stale-when-updated",
	"ignore-updates", "ignore-issue-updates", "ignore-pr-updates",
	"labels-to-add-when-unstale", "labels-to-remove-when-unstale", "labels-to-remove-when-stale",
	"ascending", "sort-by", "enable-statistics", // these change only the order of the action's work, and its log
}

// formerInputs gives the last version that had each input.
var formerInputs = map[string]int{
	"exempt-issue-label": 1, "exempt-pr-label": 1,
	"skip-stale-issue-message": 3, "skip-stale-pr-message": 3,
}

// laterInputs gives the first version of each input that could make an import
// of an older one close sooner or for another reason, or delete more.
var laterInputs = map[string]int{
	"days-before-issue-stale": 3, "days-before-pr-stale": 3, "days-before-issue-close": 3, "days-before-pr-close": 3,
	"only-issue-labels": 3, "only-pr-labels": 3, "delete-branch": 3, "close-issue-reason": 5,
}

func staleInputs(version int) []string {
	return filter(slices.Concat(actionInputs, slices.Sorted(maps.Keys(formerInputs))), func(name string) bool {
		last, former := formerInputs[name]
		return version >= laterInputs[name] && (!former || version <= last)
	})
}

func staleActionRefuses(_ *oldStep, in input) bool {
	switch n, isNumber := number(in.text); in.name {
	case "days-before-stale", "days-before-close":
		return !isNumber
	case "stale-issue-label", "stale-pr-label":
		return in.text == ""
	case "operations-per-run":
		return n < 1
	}
	return in.name == "close-issue-reason" && !slices.Contains([]string{"", "completed", "not_planned"}, in.text)
}

func readStaleAction(s *oldStep, _ *original) {
	for _, kind := range kinds {
		r := inputReader{oldStep: s, kind: kind}
		if o, ok := r.oldRule(); ok {
			s.rules = append(s.rules, o)
		}
	}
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
	if r.mayNotRun(aboutClose, "closes") {
		o.close = never
	}
	r.readScope(&o)
	r.require(label)
	r.readWrites(&o)
	o.keepsLabel = !r.flag(removal, true, false)
	if in := r.input("ignore-%-updates", aboutStale); o.marks() && r.flag(in, false, false) {
		in.at.warn("%s counted from the day of opening; "+
			"here activity restarts the wait, so items are marked later", in.name)
	}
	return o, !r.unsure
}

func (r *inputReader) canActOnKind(o *oldRule) bool {
	const firstToMarkSilently = 4
	switch types := r.inputs["only-issue-types"]; {
	case r.version < firstToMarkSilently && o.marks() && r.input("stale-%-message", aboutStale).blank():
		o.at.warn("this step leaves %s alone: version %d of the action skips them without stale-%s-message",
			plural(r.kind), r.version, r.kind)
	case !r.mayWrite(r.kind):
	case r.kind == item.PullRequest && !types.blank():
		o.at.onLine(types.at.line).warn(
			"this step leaves pull requests alone: with only-issue-types, some releases of the action skip them")
	default:
		return true
	}
	return false
}

// readScope reads which items the step takes, and which of those it spares.
func (r *inputReader) readScope(o *oldRule) {
	o.scope.AllLabels = r.requirements("only-%-labels", true)
	o.scope.Labels = r.requirements("any-of-%-labels", false)
	o.scope.Types = r.requirements("only-%-types", false)
	o.scope.CreatedAfter = r.startDate()
	if r.sparingFlag("include-only-assigned") {
		o.scope.Assignees = []string{anyName}
	}
	o.scope.WithoutLabels = union(r.exemptions("exempt-%-labels"), r.exemptions("exempt-%-label"))
	if r.kind == item.PullRequest && r.sparingFlag("exempt-draft-pr") {
		o.scope.Draft = new(false)
	}
	allOrListed := func(what string) []string {
		if r.sparingFlag("exempt-all-%-" + what) {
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
	o.completed = reason.text == "completed" || reason.blank() && (reason.given() || r.version < 6)
	o.deleteBranch = r.flag(r.input("delete-branch", aboutClose), false, false)
}

// startDate returns the time from which the step took new items, or zero.
func (r *inputReader) startDate() time.Time {
	in := r.require(r.inputs["start-date"])
	start := scriptDate(in.text)
	if in.text != "" && start.IsZero() {
		in.at.warn("start-date is not a date such as 2024-01-31, so the step is left out")
		r.unsure = true
	}
	return start
}
