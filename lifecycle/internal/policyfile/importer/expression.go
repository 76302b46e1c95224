package importer

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// longestValue is about what a comment holds. It also keeps variables that
// repeat each other from growing without end.
const longestValue = 50000

// A context is the variables at one level of a workflow: its top, a job or a step.
type context struct {
	outer   *context
	env     map[string]*yaml.Node // by name in lower case
	matrix  matrixRun
	scripts []string // earlier in the job, and able to change a variable
	known   map[string]value
}

// A value is text whose expressions have been filled in.
type value struct {
	text       string
	unresolved string // what keeps the text from being known, to be named in a warning
}

func (c *context) with(env *yaml.Node, matrix matrixRun) *context {
	inner := &context{outer: c, env: map[string]*yaml.Node{}, matrix: matrix, known: map[string]value{}}
	for key, node := range fields(env) {
		inner.env[strings.ToLower(key.Value)] = node
	}
	return inner
}

var (
	expression      = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)
	envReference    = regexp.MustCompile(`(?i)^env(?:\.([\w-]+)|\[\s*'([^']+)'\s*\])$`)
	matrixReference = regexp.MustCompile(`(?i)^matrix\.([\w.-]+)$`)
	literal         = regexp.MustCompile(`^(?:true|false|-?\d+(?:\.\d+)?|'((?:[^']|'')*)')$`)
)

// resolve fills in the expressions of a scalar.
func (c *context) resolve(node *yaml.Node) value {
	if !isScalar(node) {
		return value{unresolved: "a list or mapping in place of text"}
	}
	source, end := text(node), 0
	var filled strings.Builder
	for _, at := range expression.FindAllStringSubmatchIndex(source, -1) {
		part := c.evaluate(strings.TrimSpace(source[at[2]:at[3]]))
		if part.unresolved != "" {
			return part
		}
		filled.WriteString(source[end:at[0]] + part.text)
		if end = at[1]; filled.Len() > longestValue {
			break
		}
	}
	if filled.Len()+len(source[end:]) > longestValue {
		return value{unresolved: "a text that is too long"}
	}
	return value{text: filled.String() + source[end:]}
}

// evaluate knows literals, and the variables and matrix values that the file spells out.
func (c *context) evaluate(expr string) value {
	unknown := value{unresolved: "${{ " + expr + " }}"}
	if found := literal.FindStringSubmatch(expr); found != nil {
		if strings.HasPrefix(expr, "'") {
			return value{text: strings.ReplaceAll(found[1], "''", "'")}
		}
		return value{text: expr}
	}
	if c == nil {
		return unknown
	}
	v, seen := c.known[expr]
	if !seen {
		v = c.lookUp(expr, unknown)
		c.known[expr] = v
	}
	return v
}

func (c *context) lookUp(expr string, unknown value) value {
	if found := matrixReference.FindStringSubmatch(expr); found != nil {
		if node := c.matrix.lookUp(found[1]); node != nil {
			return (*context)(nil).resolve(node)
		}
	}
	found := envReference.FindStringSubmatch(expr)
	if found == nil {
		return unknown
	}
	name := found[1] + found[2]
	node := c.env[strings.ToLower(name)]
	switch {
	case node != nil: // a variable sees those of the outer levels, not its neighbours
		return c.outer.with(nil, c.matrix).resolve(node)
	case slices.ContainsFunc(c.scripts, func(script string) bool { return strings.Contains(script, name) }):
		return unknown
	}
	return c.outer.evaluate(expr)
}
