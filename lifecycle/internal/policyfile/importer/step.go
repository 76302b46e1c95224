package importer

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// An input is one entry under a step's `with:`. The zero input was not given.
type input struct {
	name string
	at   location // where a warning on it belongs
	value
}

func (in input) given() bool { return in.name != "" }

func (in input) blank() bool { return in.value == value{} }

// An oldStep is one run of an action in one repository, with what surrounds it in the workflow.
// An app is one step too, whose node is its file.
type oldStep struct {
	name                string
	tool                *tool
	version             int
	workflow, job, node *yaml.Node
	context             *context
	repo                string // a pattern
	at                  location
	inputs              map[string]input
	warned              []string // the inputs of which a warning has said that they are unresolved

	ownToken         bool       // it runs with the job's token, and so with the job's permissions
	unknownCondition *yaml.Node // a condition that may never hold
	obstacle         obstacle
	rules            []oldRule // what its tool's reader has made of it
}

// An obstacle is what kept a step from acting. The zero obstacle is none.
type obstacle struct {
	passed, line   int // passed counts the checks that the step got through before this one
	format, detail string
}

var jobToken = regexp.MustCompile(`(?i)^\$\{\{\s*(?:github\.token|secrets\.github_token)\s*\}\}$`)

func (s *oldStep) readToken() {
	s.ownToken = true
	for key, node := range policyfile.Fields(field(s.node, "with")) {
		if strings.EqualFold(key.Value, s.tool.token) {
			s.ownToken = jobToken.MatchString(text(node))
			s.at.secrets = append(s.at.secrets, s.context.resolve(node).text)
		}
	}
}

func (s *oldStep) readInputs() {
	if s.at.revealsSecret(s.name) {
		s.name = ""
	}
	s.inputs = map[string]input{}
	s.version = s.findVersion()
	known := s.tool.inputs(s.version)
	for key, node := range policyfile.Fields(field(s.node, "with")) {
		name, at := strings.ToLower(key.Value), s.at.onLine(key.Line).about(aboutItems)
		switch {
		case name == s.tool.token:
			s.inputs[name] = input{name: name} // never its value
		case glob.Listed(known, name):
			v := s.context.resolve(node)
			if s.at.revealsSecret(v.text) {
				v = value{unresolved: "a token"}
			}
			s.inputs[name] = input{name, at, value{strings.TrimSpace(v.text), v.unresolved}}
		case glob.Listed(s.tool.inputs(s.tool.latest), name), glob.Listed(s.tool.inputs(1), name):
			at.warn("version %d of the action has no input %q, so it is ignored here too", s.version, name)
		default:
			at.warnOfUnknown("the action has no input", key.Value, known)
		}
	}
}

// warnIfUnresolved reports whether the input's value is unknown, and if so warns of the consequence.
// That always keeps more items open: a wait is never, a message is the built-in notice, a switch has the
// value that spares more, and a stale label, a start date or a list leaves the step out.
func (s *oldStep) warnIfUnresolved(in input, consequence string) bool {
	if in.unresolved != "" {
		in.at.warn("%s holds %s, which cannot be imported, so "+consequence, in.name, in.at.excerpt(in.unresolved))
		s.warned = append(s.warned, in.name)
	}
	return in.unresolved != ""
}

// flag reads true or false. Anything else counts as the cautious value.
func (s *oldStep) flag(in input, builtin, cautious bool) bool {
	switch word := strconv.FormatBool(cautious); {
	case in.blank():
		return builtin
	case in.text == "true" || in.text == "false":
		return in.text == "true"
	case !s.warnIfUnresolved(in, "it counts as "+word):
		in.at.warn("%s is neither true nor false, so it counts as %s", in.name, word)
	}
	return cautious
}

// conditionText returns an `if:` without the braces that it may have.
func conditionText(node *yaml.Node) string {
	condition := strings.TrimSpace(text(node))
	if found := expression.FindStringSubmatch(condition); found != nil && found[0] == condition {
		return strings.TrimSpace(found[1])
	}
	return condition
}

// passedAll is how far a dry run got: through every check.
const passedAll = math.MaxInt

func dryRun(setting string) obstacle {
	return obstacle{passedAll, 0, "it is %s, and limit: 0 would stop the others too", setting}
}

var takesDate = regexp.MustCompile(`(?i)(?:before|after|between)$`)

// refusal is the obstacle of a setting with which the tool ended before its first item.
func (t *tool) refusal(passed, line int, setting string) obstacle {
	why := t.name + " does nothing with this %s"
	if takesDate.MatchString(setting) {
		why += "; write a date as 2024-01-31, and import again"
	}
	return obstacle{passed, line, why, setting}
}

// findObstacle takes a step whose `if:` is false as left out. With an unknown one, it marks but closes nothing.
func (s *oldStep) findObstacle() obstacle {
	conditions := s.conditions()
	// Every condition is worked out, since each may test for a repository.
	outcomes := mapped(conditions, func(node *yaml.Node) truth { return s.context.test(conditionText(node)) })
	if i := slices.Index(outcomes, no); i >= 0 {
		return obstacle{i, conditions[i].Line, "on a schedule, `if: %s` does not hold", conditionText(conditions[i])}
	}
	if i := slices.Index(outcomes, maybe); i >= 0 {
		s.unknownCondition = conditions[i]
	}
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if in := s.inputs[name]; in.unresolved == "" && s.tool.refuses != nil && s.tool.refuses(s, in) {
			return s.tool.refusal(len(conditions), in.at.line, in.name)
		}
	}
	debug := s.inputs["debug-only"]
	debug.at = s.at.inFile(debug.at.line) // the step may get no rule
	if s.flag(debug, false, true) {
		return dryRun("debug-only")
	}
	return obstacle{}
}

// mayWrite reports whether the step's token could change a kind of item, and warns if not.
func (s *oldStep) mayWrite(kind item.Kind) bool {
	permission := strings.ReplaceAll(plural(kind), " ", "-")
	granted := cmp.Or(field(s.job, "permissions"), field(s.workflow, "permissions"))
	if !s.ownToken || isNull(granted) || text(granted) == "write-all" || text(field(granted, permission)) == "write" {
		return true
	}
	at := s.at
	at.kind = kind
	at.warn("this step leaves %s alone: its token lacks \"%s: write\"; "+
		"if that is a mistake, grant it and import again", plural(kind), permission)
	return false
}

// mayNotRun reports whether the step has a condition that may never hold, and if so warns that it does nothing final.
func (s *oldStep) mayNotRun(t topic, does string) bool {
	if node := s.unknownCondition; node != nil {
		s.at.onLine(node.Line).about(t).warn("`if: %s` may not hold, so the step %s nothing; "+
			"remove the condition and import again", s.at.excerpt(conditionText(node)), does)
	}
	return s.unknownCondition != nil
}

// warnOfUnused is for the unresolved inputs that the step's reader did not need.
func (s *oldStep) warnOfUnused() {
	for _, name := range withoutExact(slices.Sorted(maps.Keys(s.inputs)), s.warned...) {
		s.warnIfUnresolved(s.inputs[name], "it is not used")
	}
}

var (
	versionTag     = regexp.MustCompile(`@(?:releases/)?[vV]?(\d{1,2})(?:\.\d+)*$`)
	pinnedHash     = regexp.MustCompile(`@[0-9a-f]{7,40}$`)
	versionComment = regexp.MustCompile(`\bv(\d{1,2})\b|^# *(\d{1,2})(?:\.\d+)+\b`)
)

// findVersion returns the action's major version: that of its tag, or of the comment beside a pinned hash
// or a branch. Without either, it is the latest.
func (s *oldStep) findVersion() int {
	uses := field(s.node, "uses")
	found := versionTag.FindStringSubmatch(uses.Value)
	if found == nil {
		found = versionComment.FindStringSubmatch(uses.LineComment)
	}
	if found != nil {
		major, _ := strconv.Atoi(strings.Join(found[1:], "")) // two digits at most
		return major
	}
	for key := range policyfile.Fields(field(s.node, "with")) {
		if s.tool.duty == locking && pinnedHash.MatchString(uses.Value) &&
			glob.Listed(s.tool.inputs(renamedIn-1), key.Value) && !glob.Listed(s.tool.inputs(renamedIn), key.Value) {
			s.at.warn("the hash names no version; version 2 is assumed, since later ones ignore %s", key.Value)
			return renamedIn - 1
		}
	}
	return s.tool.latest
}

var runsAfterSkip = regexp.MustCompile(`(?i)\b(?:always|cancelled|failure)\(`)

// conditions returns each `if:` that must hold for the step to run, its own last.
// A job is skipped with any job that it needs.
func (s *oldStep) conditions() []*yaml.Node {
	conditions, jobs := []*yaml.Node{field(s.node, "if")}, []*yaml.Node{s.job}
	for i := 0; i < len(jobs); i++ {
		condition, needs := field(jobs[i], "if"), field(jobs[i], "needs")
		conditions = append(conditions, condition)
		for _, id := range append([]*yaml.Node{needs}, elements(needs)...) {
			needed := field(field(s.workflow, "jobs"), text(id))
			if needed != nil && !slices.Contains(jobs, needed) && !runsAfterSkip.MatchString(text(condition)) {
				jobs = append(jobs, needed)
			}
		}
	}
	slices.Reverse(conditions)
	return slices.DeleteFunc(conditions, isNull)
}

// The rest reads the values of inputs.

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

// require is for an input without which it is not known what the step spared.
func (r *inputReader) require(in input) input {
	r.unsure = r.warnIfUnresolved(in, leftOut) || r.unsure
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

// sparingFlag reads a flag by which the step takes fewer items.
func (r *inputReader) sparingFlag(pattern string) bool {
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
		r.unsure = true
	}
	r.require(in)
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

// requirements reads a list of what an item must have: all of it, or any.
func (r *inputReader) requirements(pattern string, all bool) []string {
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
