package importer

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	jobRun          // with the step's own context
	started *source // the workflow that the schedule starts
	name    string
	tool    *tool
	version int
	node    *yaml.Node
	repo    string // a pattern
	at      location
	inputs  map[string]input
	warned  []string // the inputs of which a warning has said that they are unresolved

	ownToken         bool       // it runs with the job's token, and so with the job's permissions
	unknownCondition *condition // a condition that may never hold
	obstacle         obstacle
	rules            []oldRule // what its tool's reader has made of it
}

// An obstacle is what kept a step from acting. The zero obstacle is none.
type obstacle struct {
	passed         int // counts the checks that the step got through before this one
	at             location
	format, detail string
}

var jobToken = regexp.MustCompile(`(?i)^\$\{\{\s*(?:github\.token|secrets\.github_token)\s*\}\}$`)

func (s *oldStep) readToken() {
	token := valuesOf(field(s.node, "with"))[s.tool.token]
	s.ownToken = token == nil || jobToken.MatchString(text(token))
	s.at.secrets = append(s.at.secrets, s.context.resolve(token).text)
}

func (s *oldStep) readInputs() {
	if s.at.revealsSecret(s.name) {
		s.name = ""
	}
	s.inputs, s.version = map[string]input{}, s.findVersion()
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
			at.warn("this is ignored here too: the action has no input %s", at.unknownKey(key.Value, known))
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

// passedAll is how far a dry run got: through every check.
const passedAll = math.MaxInt

func (s *oldStep) dryRun(setting string) obstacle {
	return obstacle{passedAll, s.at, "it is %s, and limit: 0 would stop the others too", setting}
}

var takesDate = regexp.MustCompile(`(?i)(?:before|after|between)$`)

// refusal is the obstacle of a setting with which the tool ended before its first item.
func (s *oldStep) refusal(passed, line int, setting string) obstacle {
	why := s.tool.name + " does nothing with this %s"
	if takesDate.MatchString(setting) {
		why += "; write a date as 2024-01-31, and import again"
	}
	return obstacle{passed, s.at.onLine(line), why, setting}
}

// findObstacle takes a step whose `if:` is false as left out. With an unknown one, it marks but closes nothing.
func (s *oldStep) findObstacle() obstacle {
	conditions := s.conditions(field(s.node, "if"))
	for i, c := range conditions {
		if c.at.step = s.at.step; c.holds == no {
			return obstacle{i, c.at, "on a schedule, `if: %s` does not hold", c.text}
		} else if c.holds == maybe {
			s.unknownCondition = cmp.Or(s.unknownCondition, &c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if in := s.inputs[name]; in.unresolved == "" && s.tool.refuses != nil && s.tool.refuses(s, in) {
			return s.refusal(len(conditions), in.at.line, in.name)
		}
	}
	debug := s.inputs["debug-only"]
	debug.at = s.at.inFile(debug.at.line) // the step may get no rule
	if s.flag(debug, false, true) {
		return s.dryRun("debug-only")
	}
	return obstacle{}
}

// mayWrite reports whether the step's token could change a kind of item, and warns if not.
func (s *oldStep) mayWrite(kind item.Kind) bool {
	permission := strings.ReplaceAll(plural(kind), " ", "-")
	for j := &s.jobRun; j != nil && s.ownToken; j = j.caller { // a caller's permissions bound those of what it calls
		if at := s.at; j.file.grants(j.job, permission) == no {
			at.kind = kind
			at.warn("this step leaves %s alone: its token lacks \"%s: write\"; "+
				"if that is a mistake, grant it and import again", plural(kind), permission)
			return false
		}
	}
	return true
}

// mayNotRun reports whether the step has a condition that may never hold, and if so warns that it does nothing final.
func (s *oldStep) mayNotRun(t topic, does string) bool {
	if c := s.unknownCondition; c != nil {
		c.at.about(t).warn("`if: %s` may not hold, so the step %s nothing; "+
			"remove the condition and import again", s.at.excerpt(c.text), does)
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
		return integer(strings.Join(found[1:], ""))
	}
	for key := range policyfile.Fields(field(s.node, "with")) {
		if s.tool.duty == locking && pinnedHash.MatchString(uses.Value) &&
			glob.Listed(s.tool.inputs(renamedIn-1), key.Value) && !glob.Listed(s.tool.inputs(renamedIn), key.Value) {
			s.at.note("the hash names no version; version 2 is assumed, since later ones ignore %s", key.Value)
			return renamedIn - 1
		}
	}
	return s.tool.latest
}

var runsAfterSkip = regexp.MustCompile(`(?i)\b(?:always|cancelled|failure)\(`)

// A condition is an `if:`, without the braces that it may have.
type condition struct {
	text  string
	at    location
	holds truth
}

// conditions returns each `if:` that must hold for the job to run, its callers' first, and then those of inner.
// A job is skipped with any job that it needs. Every condition is worked out, since each may test for a repository.
func (j *jobRun) conditions(inner ...*yaml.Node) (all []condition) {
	if j.caller != nil {
		all = j.caller.conditions()
	}
	jobs := []*yaml.Node{j.job}
	for i := 0; i < len(jobs); i++ {
		condition, needs := field(jobs[i], "if"), field(jobs[i], "needs")
		inner = append(inner, condition)
		for _, id := range append([]*yaml.Node{needs}, elements(needs)...) {
			needed := field(field(j.file.root, "jobs"), text(id))
			if needed != nil && !slices.Contains(jobs, needed) && !runsAfterSkip.MatchString(text(condition)) {
				jobs = append(jobs, needed)
			}
		}
	}
	for _, node := range slices.Backward(slices.DeleteFunc(inner, isNull)) {
		source := strings.TrimSpace(text(node))
		if found := expression.FindStringSubmatch(source); found != nil && found[0] == source {
			source = strings.TrimSpace(found[1])
		}
		all = append(all, condition{source, j.file.at.inFile(node.Line), j.context.test(source)})
	}
	return all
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
	return messageIn(in.text)
}

// messageIn returns "" for true or false. Whoever wrote that meant a switch, and not a comment of one word.
func messageIn(text string) string {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return ""
	}
	return text
}
