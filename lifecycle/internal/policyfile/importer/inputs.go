package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// An inputReader reads a step's inputs as they apply to one kind of item.
type inputReader struct {
	*oldStep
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

// quoted finds a quotation mark, but not the apostrophe within a word.
var quoted = regexp.MustCompile(`["“”„]|^['‘’]|['‘’]$`)

// list reads names that are separated by commas. Any list may be what spares an
// item, even that of labels to add, so the step is unsafe without it.
func (r *inputReader) list(in input) []string {
	names := union(nonBlank(strings.FieldsFunc(in.text, func(c rune) bool { return c == ',' || c == '\n' })))
	if strings.Contains(in.name, "label") && slices.ContainsFunc(names, quoted.MatchString) {
		in.at.warn("%s has a quote inside its list, which the action took as part of a name, as the policy does; "+
			"if that is a mistake, remove it and import again", in.name)
	}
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

// isoDate reads the forms of ISO 8601, and returns zero for any other text.
// Without a zone the time is UTC, as on GitHub's runners.
func isoDate(text string) time.Time {
	for _, format := range []string{
		time.RFC3339, time.DateOnly, time.DateTime,
		"2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02T15:04:05Z0700",
	} {
		if t, err := time.Parse(format, strings.TrimSpace(text)); err == nil && t.Year() >= 1970 && t.Year() <= 9000 {
			return t.UTC()
		}
	}
	return time.Time{}
}
