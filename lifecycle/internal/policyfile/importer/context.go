package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

// longestValue is about what a comment holds. It also keeps variables that
// repeat each other from growing without end.
const longestValue = 50000

// A context is what an expression can see at one level of a workflow: its top, a job or a step.
type context struct {
	run     *scheduledRun
	cron    string // the schedule that started the run, or "" if it could be one of several
	matrix  matrixRun
	scripts string // those earlier in the job that may change a variable, in lower case
	// env holds the variables by their names in lower case, the nearest level first.
	env []map[string]value
}

// A value is text whose expressions have been filled in.
type value struct {
	text       string
	unresolved string // what keeps the text from being known, to be named in a warning
}

// with returns the context one level further in. A variable sees the outer levels, not its neighbours.
func (c *context) with(env *yaml.Node) *context {
	variables := map[string]value{}
	for key, node := range policyfile.Fields(env) {
		variables[strings.ToLower(key.Value)] = c.resolve(node)
	}
	inner := *c
	inner.env = append([]map[string]value{variables}, c.env...)
	return &inner
}

var expression = regexp.MustCompile(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)

func (c *context) resolve(node *yaml.Node) value {
	if !isScalar(node) {
		return value{unresolved: "a list or mapping in place of text"}
	}
	var v value
	length := len(text(node))
	v.text = expression.ReplaceAllStringFunc(text(node), func(source string) string {
		part := c.evaluate(source[len("${{") : len(source)-len("}}")])
		length += len(part.text) - len(source)
		if part.unknown {
			v.unresolved = source
		} else if length > longestValue {
			return ""
		}
		return part.text
	})
	switch {
	case v.unresolved != "":
		v.text = ""
	case length > longestValue || len(v.text) > longestValue:
		v = value{unresolved: "a text that is too long"}
	}
	return v
}

// test reports whether an `if:` holds on any of the workflow's schedules.
func (c context) test(condition string) truth {
	outcome := c.evaluate(condition).truth
	if outcome == maybe && len(c.run.crons) > 1 {
		outcome = no
		for _, c.cron = range c.run.crons {
			outcome = max(outcome, c.evaluate(condition).truth)
		}
	}
	return outcome
}

// absentOnSchedule finds what only other events have.
var absentOnSchedule = regexp.MustCompile(
	`^github\.(?:head_ref|base_ref|event\.(?:inputs|action|issue|pull_request|comment|label|client_payload))(?:\.|$)`)

// lookUp returns the value at a path such as "env.days", as on a scheduled run. There an input is empty even if it
// has a default, unless only another workflow calls this one. A variable is unknown if an earlier script may change
// it. Whatever is not named here is unknown too: vars, secrets and the outputs of steps, for instance.
func (c *context) lookUp(path string) operand {
	switch root, rest, _ := strings.Cut(path, "."); {
	case path == "github.event_name":
		return fromText("schedule")
	case path == "github.event.schedule" && c.cron != "":
		return fromText(c.cron)
	case path == "github.event.repository.fork":
		return fromTruth(no)
	case path == "github.event.repository.full_name":
		path = "github.repository"
	case path == "github.event.repository.owner.login":
		path = "github.repository_owner"
	case root == "inputs" && !c.run.hasCaller, absentOnSchedule.MatchString(path):
		return operand{}
	case root == "matrix":
		return fromNode(c.matrix.lookUp(rest))
	case root == "env":
		level := slices.IndexFunc(c.env, func(env map[string]value) bool { _, ok := env[rest]; return ok })
		// A script cannot override what the step itself sets.
		if level >= 0 && c.env[level][rest].unresolved == "" && (level == 0 || !strings.Contains(c.scripts, rest)) {
			return fromText(c.env[level][rest].text)
		}
	}
	return operand{unknown: true, truth: maybe, name: path}
}

// A matrixRun holds the values of one run of a job, by their names in lower case.
type matrixRun map[string]*yaml.Node

// matrixRuns returns the runs of a job, each of which makes its own steps, and false if they are too many.
// A job whose matrix is missing or computed has one run, in which no value is known.
func matrixRuns(matrix *yaml.Node) ([]matrixRun, bool) {
	const mostRuns = 256 // GitHub's own limit
	runs, axes := []matrixRun{{}}, map[string]bool{}
	for key, values := range policyfile.Fields(matrix) {
		if values.Kind != yaml.SequenceNode {
			return []matrixRun{{}}, true
		}
		if key.Value == "include" || key.Value == "exclude" {
			continue
		}
		if len(runs)*len(values.Content) > mostRuns || len(axes) > mostRuns {
			return nil, false
		}
		name := strings.ToLower(key.Value)
		var product []matrixRun
		for _, run := range runs {
			for _, value := range values.Content {
				run[name] = value
				product = append(product, maps.Clone(run))
			}
		}
		runs, axes[name] = product, true
	}
	for _, entry := range elements(field(matrix, "exclude")) {
		runs = slices.DeleteFunc(runs, func(run matrixRun) bool { return run.agrees(entry, axes) })
	}
	includes := elements(field(matrix, "include"))
	if len(includes) > mostRuns {
		return nil, false
	}
	if len(axes) == 0 && len(includes) > 0 {
		runs = nil
	}
	combinations := len(runs)
	for _, entry := range includes {
		extended := filter(runs[:combinations], func(run matrixRun) bool { return run.agrees(entry, axes) })
		for _, run := range extended {
			run.add(entry)
		}
		if extended == nil {
			runs = append(runs, matrixRun{}.add(entry))
		}
	}
	return runs, true
}

// agrees reports whether an entry of include or exclude has the run's value for each axis that it names.
func (run matrixRun) agrees(entry *yaml.Node, axes map[string]bool) bool {
	for key, value := range policyfile.Fields(entry) {
		if name := strings.ToLower(key.Value); axes[name] && !fitsValue(value, run[name]) {
			return false
		}
	}
	return true
}

// fitsValue lets a mapping name only some of a value's keys.
func fitsValue(pattern, value *yaml.Node) bool {
	for key, part := range policyfile.Fields(pattern) {
		if !fitsValue(part, field(value, key.Value)) {
			return false
		}
	}
	return text(pattern) == text(value)
}

func (run matrixRun) add(entry *yaml.Node) matrixRun {
	for key, value := range policyfile.Fields(entry) {
		run[strings.ToLower(key.Value)] = value
	}
	return run
}

// lookUp returns the value at a path in lower case, such as "policy.days", or nil.
func (run matrixRun) lookUp(path string) *yaml.Node {
	names := strings.Split(path, ".")
	node := run[names[0]]
	for _, name := range names[1:] {
		node = matrixRun{}.add(node)[name]
	}
	return node
}
