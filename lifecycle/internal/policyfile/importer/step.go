package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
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

// A staleStep is one run of the action in one repository, with what surrounds it in the workflow.
type staleStep struct {
	name                string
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

func (s *staleStep) readToken() {
	s.ownToken = true
	for key, node := range policyfile.Fields(field(s.node, "with")) {
		if strings.EqualFold(key.Value, "repo-token") {
			s.ownToken = jobToken.MatchString(text(node))
			s.at.secrets = append(s.at.secrets, s.context.resolve(node).text)
		}
	}
}

func (s *staleStep) readInputs() {
	if s.at.revealsSecret(s.name) {
		s.name = ""
	}
	s.inputs, s.warned = map[string]input{}, map[string]bool{}
	for key, node := range policyfile.Fields(field(s.node, "with")) {
		name, at := strings.ToLower(key.Value), s.at.on(key.Line).about(aboutItems)
		switch version := s.version(); {
		case name == "repo-token":
		case hasInput(version, name):
			v := s.context.resolve(node)
			if s.at.revealsSecret(v.text) {
				v = value{unresolved: "a token"}
			}
			s.inputs[name] = input{name, at, value{strings.TrimSpace(v.text), v.unresolved}}
		case hasInput(currentVersion, name):
			at.warn("version %d of the action has no input %q, so it is ignored here too", version, name)
		default:
			at.warnOfUnknown("the action has no input", key.Value, actionInputs)
		}
	}
}

// warnIfUnresolved reports whether the input's value is unknown, and if so warns of the consequence.
func (s *staleStep) warnIfUnresolved(in input, consequence string) bool {
	if in.unresolved != "" {
		in.at.warn("%s holds %s, which cannot be imported, so "+consequence, in.name, in.at.excerpt(in.unresolved))
		s.warned[in.name] = true
	}
	return in.unresolved != ""
}

// flag reads true or false. Anything else counts as the cautious value.
func (s *staleStep) flag(in input, builtin, cautious bool) bool {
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

// debugOnly is the obstacle of a step that got through every other check.
var debugOnly = obstacle{math.MaxInt, 0, "it is %s, and limit: 0 would stop the others too", "debug-only"}

func (s *staleStep) findObstacle() obstacle {
	conditions := s.conditions()
	// Every condition is worked out, since each may test for a repository.
	outcomes := mapped(conditions, func(node *yaml.Node) truth { return s.context.test(conditionText(node)) })
	if i := slices.Index(outcomes, no); i >= 0 {
		return obstacle{i, conditions[i].Line, "on a schedule, `if: %s` does not hold", conditionText(conditions[i])}
	}
	if i := slices.Index(outcomes, maybe); i >= 0 {
		s.unknownCondition = conditions[i]
	}
	for _, name := range actionInputs {
		if in := s.inputs[name]; in.given() && in.unresolved == "" && stopsAction(in) {
			return obstacle{len(conditions), in.at.line, "the action does nothing with this %s", name}
		}
	}
	debug := s.inputs["debug-only"]
	debug.at = s.at.atLine(debug.at.line) // the step may get no rule
	if s.flag(debug, false, true) {
		return debugOnly
	}
	return obstacle{}
}

// stopsAction reports whether an input has a value with which the action ends before its first item.
func stopsAction(in input) bool {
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

var (
	versionTag     = regexp.MustCompile(`@(?:releases/)?[vV]?(\d{1,2})(?:\.\d+)*$`)
	versionComment = regexp.MustCompile(`\bv(\d{1,2})\b`)
)

// version returns the action's major version: that of its tag, or of the comment beside a pinned hash.
func (s *staleStep) version() int {
	uses := field(s.node, "uses")
	found := versionTag.FindStringSubmatch(uses.Value)
	if found == nil {
		found = versionComment.FindStringSubmatch(uses.LineComment)
	}
	if found == nil {
		return currentVersion
	}
	major, _ := strconv.Atoi(found[1]) // two digits at most
	return major
}

var runsAfterSkip = regexp.MustCompile(`(?i)\b(?:always|cancelled|failure)\(`)

// conditions returns each `if:` that must hold for the step to run, its own last.
// A job is skipped with any job that it needs.
func (s *staleStep) conditions() []*yaml.Node {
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
