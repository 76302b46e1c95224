package importer

import (
	"cmp"
	"maps"
	"math"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

const (
	daysToStale, daysToClose = 60, 7 // the defaults of both actions/stale and probot/stale
	actionLabel              = "Stale"
	// builtinLimit is the most items that a run changes under a policy that sets no limit.
	builtinLimit = 100

	writeOut = "write the value out and import again"
	leftOut  = "the step is left out where that applies; " + writeOut
)

func (s *staleStep) oldRules() (oldRules []oldRule) {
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

func (r *inputReader) canActOnKind(o *oldRule) bool {
	const firstToMarkSilently = 4
	permission := strings.ReplaceAll(plural(r.kind), " ", "-")
	granted := cmp.Or(field(r.job, "permissions"), field(r.workflow, "permissions"))
	mayWrite := isNull(granted) || text(granted) == "write-all" || text(field(granted, permission)) == "write"
	switch types := r.inputs["only-issue-types"]; {
	case r.version() < firstToMarkSilently && o.marks() && r.input("stale-%-message", aboutStale).blank():
		o.at.warn("this step leaves %s alone: version %d of the action skips them without stale-%s-message",
			plural(r.kind), r.version(), r.kind)
	case r.ownToken && !mayWrite:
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
	start, _ := mail.ParseDate(in.text) // RFC 2822, or else zero
	// The forms of ISO 8601. Without a zone the time is UTC, as on GitHub's runners.
	for _, format := range []string{
		time.RFC3339, time.DateOnly, time.DateTime,
		"2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02T15:04:05Z0700",
	} {
		if t, err := time.Parse(format, in.text); err == nil {
			start = t
		}
	}
	if !in.blank() && (start.Year() < 1970 || start.Year() > 9000) {
		if !r.warnIfUnresolved(in, leftOut) {
			in.at.warn("start-date is not a date such as 2024-01-31, so the step is left out")
		}
		r.unsure = true
	}
	return start.UTC()
}

// An inputReader reads a step's inputs as they apply to one kind of item.
type inputReader struct {
	*staleStep
	kind item.Kind
	// unsure is set once the items that the step spares cannot be known.
	unsure bool
}

// input returns the input for this kind of item; "%" in the pattern stands for the kind.
// If that input is blank, it returns the one for both kinds, where the step has one.
// A warning on it is about t, and stands with the rules for its kind if it has one.
func (r *inputReader) input(pattern string, t topic) input {
	in := r.inputs[strings.Replace(pattern, "%", string(r.kind), 1)]
	if shared := r.inputs[strings.Replace(pattern, "-%", "", 1)]; in.blank() && shared.given() {
		in = shared
	}
	if strings.Contains(in.name, "-"+string(r.kind)) {
		in.at.kind = r.kind
	}
	in.at.topic = t
	return in
}

// leadingNumber is as much of a text as JavaScript's parseFloat reads.
var leadingNumber = regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)

func number(text string) (float64, bool) {
	digits := leadingNumber.FindString(text)
	n, _ := strconv.ParseFloat(digits, 64) // out of range is infinite, which means never
	return n, digits != ""
}

// wait reads the days before a step. Those before closing lose their fraction, as in the action.
func (r *inputReader) wait(t topic, builtin float64) when.Wait {
	in := r.input("days-before-%-"+string(t), t)
	if _, ok := number(in.text); !ok && in.text != "" {
		in.at.warn("%s is not a number, so it is ignored, as it was by the action", in.name)
		in = r.input("days-before-"+string(t), t)
	}
	if r.warnIfUnresolved(in, "the wait is never; "+writeOut) {
		return never
	}
	days, ok := number(in.text)
	switch {
	case !ok:
		days = builtin
	case t == aboutClose && days > 0:
		days = math.Trunc(days)
	}
	return waitOf(days)
}

// narrows reads a flag by which the step takes fewer items.
func (r *inputReader) narrows(pattern string) bool {
	return r.flag(r.input(pattern, aboutItems), false, true)
}

// list reads names that are separated by commas. Any list may be what spares an
// item, even that of labels to add, so the step is unsafe without it.
func (r *inputReader) list(in input) []string {
	names := union(nonBlank(strings.FieldsFunc(in.text, func(c rune) bool { return c == ',' || c == '\n' })))
	if len(names) > longestList {
		in.at.warn("%s has over %d entries, so %s", in.name, longestList, leftOut)
	}
	r.unsure = r.warnIfUnresolved(in, leftOut) || len(names) > longestList || r.unsure
	return names
}

// unseparated finds two names with a line break and no comma between them.
var unseparated = regexp.MustCompile(`[^,\s][^\S\n]*\n\s*[^,\s]`)

// exemptions reads a list of what the step spares.
func (r *inputReader) exemptions(pattern string) []string {
	in := r.input(pattern, aboutItems)
	names := r.list(in)
	if unseparated.MatchString(in.text) {
		in.at.warn("%s lacks commas between its lines; "+
			"each line is spared here, though the action saw one long name", in.name)
	}
	warnOfWildcards(in.at, names)
	return names
}

var emptyEntry = regexp.MustCompile(`(?:^|,)\s*(?:,|$)`)

// filter reads a list of what an item must have: all of it, or any.
func (r *inputReader) filter(pattern string, all bool) []string {
	in := r.input(pattern, aboutItems)
	names := r.list(in)
	if in.text != "" && (names == nil || unseparated.MatchString(in.text) || all && emptyEntry.MatchString(in.text)) {
		in.at.warn("%s has a stray or missing comma, so the action looked for a name that nothing has; "+
			"the step is left out where that applies", in.name)
		r.unsure = true
	}
	return names
}

func (r *inputReader) message(pattern string, t topic) string {
	in := r.input(pattern, t)
	r.warnIfUnresolved(in, "the built-in notice is used")
	return in.text
}
