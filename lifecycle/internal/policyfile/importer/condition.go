package importer

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// A truth is the outcome of an `if:` on a scheduled run in the project's own
// repository. The order makes "and" the minimum, and "or" the maximum.
type truth int

const (
	no truth = iota
	maybe
	yes
)

// longestCondition bounds the rewriting of a condition; a longer one stays unknown.
const longestCondition = 1000

var (
	truthWords = [...]string{no: "false", maybe: "maybe", yes: "true"}
	// innermost finds parentheses with none inside, and the name of their function if they have one.
	innermost  = regexp.MustCompile(`(\w*)\(([^()]*)\)`)
	comparison = regexp.MustCompile(`^(\S+?)\s*(==|!=)\s*(.+)$`)
	// onSchedule holds what is the same for every scheduled run that is worth importing.
	onSchedule = map[string]string{"github.event_name": "schedule", "github.event.repository.fork": "false"}
	// statusChecks are as they stand when no earlier step has failed.
	statusChecks = map[string]truth{"always": yes, "success": yes, "failure": no, "cancelled": no}
)

// conditionText returns an `if:` without the braces that it may have.
func conditionText(node *yaml.Node) string {
	source := strings.TrimSpace(text(node))
	if inner, ok := strings.CutPrefix(source, "${{"); ok {
		source = strings.TrimSuffix(inner, "}}")
	}
	return oneLine(source)
}

// test works out a condition from the inside out.
func (c *context) test(condition string) truth {
	if len(condition) > longestCondition {
		return maybe
	}
	for innermost.MatchString(condition) {
		condition = innermost.ReplaceAllStringFunc(condition, func(group string) string {
			parts := innermost.FindStringSubmatch(group)
			if parts[1] == "" {
				return truthWords[c.test(parts[2])]
			}
			if outcome, ok := statusChecks[strings.ToLower(parts[1])]; ok {
				return truthWords[outcome]
			}
			return truthWords[maybe]
		})
	}
	outcome := no
	for alternative := range strings.SplitSeq(condition, "||") {
		all := yes
		for term := range strings.SplitSeq(alternative, "&&") {
			all = min(all, c.testTerm(strings.TrimSpace(term)))
		}
		outcome = max(outcome, all)
	}
	return outcome
}

func (c *context) testTerm(term string) truth {
	parts := comparison.FindStringSubmatch(term)
	if parts == nil {
		if rest, negated := strings.CutPrefix(term, "!"); negated {
			return yes - c.testTerm(strings.TrimSpace(rest))
		}
		v := c.operand(term)
		if v.unresolved != "" || v.text == "false" && envReference.MatchString(term) { // a variable is a string, so that would be true
			return maybe
		}
		return truthOf(v.text != "" && v.text != "false" && v.text != "0")
	}
	left, right := c.operand(parts[1]), c.operand(parts[3])
	switch {
	case right.unresolved != "":
		return maybe
	case parts[1] == "github.repository" || parts[1] == "github.repository_owner":
		// The usual guard against running in a fork. An exclusion may spare a real repository.
		if parts[2] == "==" {
			return yes
		}
		return maybe
	case left.unresolved != "":
		return maybe
	}
	return truthOf(strings.EqualFold(left.text, right.text) == (parts[2] == "=="))
}

func (c *context) operand(expr string) value {
	if text, ok := onSchedule[expr]; ok {
		return value{text: text}
	}
	return c.evaluate(expr)
}

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}
