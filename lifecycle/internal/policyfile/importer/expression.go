package importer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
	"gopkg.in/yaml.v3"
)

// longestExpression bounds the work on one expression. A longer one stays unknown.
const longestExpression = 2000

// A truth says whether something holds on a scheduled run. The order makes
// "and" the minimum, and "or" the maximum.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// An operand is the value of an expression. The zero operand is null.
type operand struct {
	text   string
	isText bool
	number float64 // what it is compared as, unless both sides are text
	truth  truth   // may be known although the value is not, as in `vars.A || true`
	list   []*yaml.Node

	unknown bool
	name    string // of an unknown value that some comparisons can still test
}

var unknown = operand{unknown: true, truth: maybe}

func (o operand) isRepoOrOwner() bool {
	return o.name == "github.repository" || o.name == "github.repository_owner"
}

func fromTruth(t truth) operand {
	if t == maybe {
		return unknown
	}
	return operand{text: strconv.FormatBool(t == yes), number: float64(t / yes), truth: t}
}

func fromNumber(n float64) operand {
	return operand{text: strconv.FormatFloat(n, 'f', -1, 64), number: n, truth: truthOf(n != 0)}
}

func fromText(text string) operand {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil && text != "" {
		n = math.NaN()
	}
	return operand{text: text, isText: true, number: n, truth: truthOf(text != "")}
}

// fromNode reads a value of a matrix or of fromJSON, both of which have types.
func fromNode(node *yaml.Node) operand {
	switch {
	case elements(node) != nil:
		return operand{unknown: true, truth: yes, list: node.Content}
	case !isScalar(node) || expression.MatchString(node.Value):
		return unknown
	case isNull(node):
		return operand{}
	case node.ShortTag() == "!!bool":
		return fromTruth(truthOf(text(node) == "true"))
	case node.ShortTag() == "!!str":
		return fromText(node.Value)
	}
	return fromNumber(fromText(node.Value).number)
}

// evaluate works out an expression, given without its braces. What depends on an unknown value
// is unknown: `inputs.days || 90` is 90, but `vars.DAYS || 60` is not 60.
func (c *context) evaluate(source string) operand {
	if len(source) > longestExpression {
		return unknown
	}
	tree, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}"))
	if err != nil {
		return unknown
	}
	return c.operandOf(tree)
}

// operandOf visits both sides of every operator, so that it meets each repository that a workflow tests for.
func (c *context) operandOf(node actionlint.ExprNode) operand {
	switch n := node.(type) {
	case *actionlint.NullNode:
		return operand{}
	case *actionlint.BoolNode:
		return fromTruth(truthOf(n.Value))
	case *actionlint.IntNode:
		return fromNumber(float64(n.Value))
	case *actionlint.FloatNode:
		return fromNumber(n.Value)
	case *actionlint.StringNode:
		return fromText(n.Value)
	case *actionlint.NotOpNode:
		return fromTruth(yes - c.operandOf(n.Operand).truth)
	case *actionlint.CompareOpNode:
		return fromTruth(c.compare(n.Kind, c.operandOf(n.Left), c.operandOf(n.Right)))
	case *actionlint.LogicalOpNode:
		left, right := c.operandOf(n.Left), c.operandOf(n.Right)
		switch decisive := truthOf(n.Kind == actionlint.LogicalOpNodeKindOr); {
		case left.truth == decisive:
			return left
		case left.truth != maybe:
			return right
		case right.truth == decisive:
			return operand{unknown: true, truth: decisive}
		}
		return unknown
	case *actionlint.FuncCallNode:
		return c.call(strings.ToLower(n.Callee), mapped(n.Args, c.operandOf))
	}
	return c.lookUp(strings.ToLower(pathOf(node)))
}

// pathOf spells a reference with dots: env['A'] is env.A. A part that is computed becomes "?".
func pathOf(node actionlint.ExprNode) string {
	switch n := node.(type) {
	case *actionlint.VariableNode:
		return n.Name
	case *actionlint.ObjectDerefNode:
		return pathOf(n.Receiver) + "." + n.Property
	case *actionlint.IndexAccessNode:
		if index, ok := n.Index.(*actionlint.StringNode); ok {
			return pathOf(n.Operand) + "." + index.Value
		}
	}
	return "?"
}

func (c *context) compare(kind actionlint.CompareOpNodeKind, a, b operand) truth {
	switch {
	case kind == actionlint.CompareOpNodeKindEq:
		return c.equal(a, b)
	case kind == actionlint.CompareOpNodeKindNotEq:
		return yes - c.equal(a, b)
	case a.unknown || b.unknown || a.isText && b.isText:
		return maybe
	case kind == actionlint.CompareOpNodeKindGreater || kind == actionlint.CompareOpNodeKindGreaterEq:
		a, b = b, a
	}
	strict := kind == actionlint.CompareOpNodeKindLess || kind == actionlint.CompareOpNodeKindGreater
	return truthOf(a.number < b.number || !strict && a.number == b.number)
}

func (c *context) equal(a, b operand) truth {
	if b.unknown {
		a, b = b, a
	}
	switch {
	case b.unknown:
		return maybe
	case a.isRepoOrOwner():
		return c.run.isIn(a.name, b.text, false)
	case slices.Contains(defaultBranches[a.name], b.text):
		return yes
	case a.unknown:
		return maybe
	case a.isText && b.isText:
		return truthOf(strings.EqualFold(a.text, b.text))
	}
	return truthOf(a.number == b.number)
}

var (
	// defaultBranches are taken to name the default branch, on which every scheduled run is.
	defaultBranches = map[string][]string{
		"github.ref":      {"refs/heads/main", "refs/heads/master"},
		"github.ref_name": {"main", "master"},
	}
	// statusChecks are as they stand when no earlier step has failed.
	statusChecks = map[string]truth{"always": yes, "success": yes, "failure": no, "cancelled": no}
	textChecks   = map[string]func(text, part string) bool{
		"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix,
	}
)

// call knows the status checks, contains, startsWith, endsWith, format and fromJSON.
func (c *context) call(name string, args []operand) operand {
	switch outcome, isStatusCheck := statusChecks[name]; {
	case isStatusCheck:
		return fromTruth(outcome)
	case name == "contains" && len(args) == 2 && args[0].list != nil:
		for _, entry := range args[0].list {
			outcome = max(outcome, c.equal(fromNode(entry), args[1]))
		}
		return fromTruth(outcome)
	case name == "startswith" && len(args) == 2 && !args[1].unknown && args[0].isRepoOrOwner():
		return fromTruth(c.run.isIn(args[0].name, args[1].text, true))
	case len(args) == 0 || slices.ContainsFunc(args, func(arg operand) bool { return arg.unknown }):
	case textChecks[name] != nil && len(args) == 2:
		return fromTruth(truthOf(textChecks[name](strings.ToLower(args[0].text), strings.ToLower(args[1].text))))
	case name == "fromjson":
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(args[0].text), &document); err == nil && document.Content != nil {
			return fromNode(document.Content[0])
		}
	case name == "format":
		pattern := args[0].text
		pairs, length := []string{"{{", "{", "}}", "}"}, len(pattern)
		for i, arg := range args[1:] {
			slot := "{" + strconv.Itoa(i) + "}"
			pairs, length = append(pairs, slot, arg.text), length+strings.Count(pattern, slot)*len(arg.text)
		}
		if length <= longestValue {
			return fromText(strings.NewReplacer(pairs...).Replace(pattern))
		}
	}
	return unknown
}

// The rest is what an expression can see.

// longestValue is about what a comment holds. It also keeps variables that
// repeat each other from growing without end.
const longestValue = 50000

// A context is what an expression can see at one level of a workflow: its top, a job or a step.
type context struct {
	run     *scheduledRun
	cron    string // the schedule that started the run, or "" if it could be one of several
	matrix  matrixRun
	inputs  map[string]operand // of a called workflow
	scripts string             // those earlier in the job that may change a variable, in lower case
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
	for name, node := range valuesOf(env) {
		variables[name] = c.resolve(node)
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
// has a default, unless another workflow has called this one. A variable is unknown if an earlier script may change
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
	case root == "inputs" && (c.inputs != nil || !c.run.started.needsCaller()):
		return c.inputs[rest]
	case absentOnSchedule.MatchString(path):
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
