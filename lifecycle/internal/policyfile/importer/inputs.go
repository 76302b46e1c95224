package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// actionInputs lists every input of actions/stale 10.
var actionInputs = []string{
	"repo-token", "operations-per-run", "debug-only", "start-date", "delete-branch", "close-issue-reason",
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

func hasInput(version int, name string) bool {
	if last, former := formerInputs[name]; former {
		return version <= last
	}
	return slices.Contains(actionInputs, name) && version >= laterInputs[name]
}

// An input is one entry under a step's `with:`. The zero input was not given.
type input struct {
	name string
	at   location // where a warning on it belongs
	value
}

func (in input) given() bool { return in.name != "" }

func (in input) blank() bool { return in.value == value{} }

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

const (
	writeOut = "write the value out and import again"
	leftOut  = "the step is left out where that applies; " + writeOut
)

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
