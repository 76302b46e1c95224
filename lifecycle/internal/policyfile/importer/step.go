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
	warned              map[string]bool // the inputs of which a warning has said that they are unresolved

	ownToken         bool       // it runs with the job's token, and so with the job's permissions
	unknownCondition *yaml.Node // a condition that may never hold
	obstacle         obstacle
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
	s.inputs, s.warned = map[string]input{}, map[string]bool{}
	s.version = s.findVersion()
	known := s.tool.inputs(s.version)
	for key, node := range policyfile.Fields(field(s.node, "with")) {
		name, at := strings.ToLower(key.Value), s.at.on(key.Line).about(aboutItems)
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
func (s *oldStep) warnIfUnresolved(in input, consequence string) bool {
	if in.unresolved != "" {
		in.at.warn("%s holds %s, which cannot be imported, so "+consequence, in.name, in.at.excerpt(in.unresolved))
		s.warned[in.name] = true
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

// rehearsed is how far a dry run got: through every check.
const rehearsed = math.MaxInt

func dryRun(setting string) obstacle {
	return obstacle{rehearsed, 0, "it is %s, and limit: 0 would stop the others too", setting}
}

var takesDate = regexp.MustCompile(`(?i)(?:before|after|between)$`)

// stopped returns the obstacle of a setting that the tool refused, if there is one.
func (s *oldStep) stopped(passed int) obstacle {
	if s.tool.stops != nil {
		if in := s.tool.stops(s); in != nil {
			why := s.tool.name + " does nothing with this %s"
			if takesDate.MatchString(in.name) {
				why += "; write a date as 2024-01-31, and import again"
			}
			return obstacle{passed, in.at.line, why, in.name}
		}
	}
	return obstacle{}
}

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
	if stop := s.stopped(len(conditions)); stop != (obstacle{}) {
		return stop
	}
	debug := s.inputs["debug-only"]
	debug.at = s.at.atLine(debug.at.line) // the step may get no rule
	if s.flag(debug, false, true) {
		return dryRun("debug-only")
	}
	return obstacle{}
}

// firstInput returns the first of the inputs with a known value that passes the test, or nil.
func (s *oldStep) firstInput(test func(input) bool) *input {
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if in := s.inputs[name]; in.unresolved == "" && test(in) {
			return &in
		}
	}
	return nil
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
		s.at.on(node.Line).about(t).warn("`if: %s` may not hold, so the step %s nothing; "+
			"remove the condition and import again", s.at.excerpt(conditionText(node)), does)
	}
	return s.unknownCondition != nil
}

func (s *oldStep) runsOn(event string) bool { return hasTrigger(s.workflow, event) }

// warnOfUnused is for the unresolved inputs that the step's reader did not need.
func (s *oldStep) warnOfUnused() {
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if !s.warned[name] {
			s.warnIfUnresolved(s.inputs[name], "it is not used")
		}
	}
}

var (
	versionTag     = regexp.MustCompile(`@(?:releases/)?[vV]?(\d{1,2})(?:\.\d+)*$`)
	pinnedHash     = regexp.MustCompile(`@[0-9a-f]{7,40}$`)
	versionComment = regexp.MustCompile(`\bv(\d{1,2})\b|^# *(\d{1,2})(?:\.\d+)+\b`)
)

// findVersion returns the action's major version: that of its tag, or of the comment beside a pinned hash.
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
			holds(s.tool.inputs(renamedIn-1), key.Value) && !holds(s.tool.inputs(renamedIn), key.Value) {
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
