package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A step is one use of the action, being read.
type step struct {
	use
	at     place
	notes  *notebook
	inputs map[string]*input

	repo     string     // the pattern for which it is being read
	ownToken bool       // it runs with the job's token, and so with the job's permissions
	doubt    *yaml.Node // a condition that may never hold
	obstacle *obstacle  // nil if the action got as far as an item
}

// An obstacle is what kept a step from running.
type obstacle struct {
	passed         int // how many conditions held before it
	line           int
	format, detail string
}

var jobToken = regexp.MustCompile(`(?i)^\$\{\{\s*(?:github\.token|secrets\.github_token)\s*\}\}$`)

func readSteps(uses []use, notes *notebook) []*step {
	var steps []*step
	for i, u := range uses {
		s := &step{use: u, at: place{line: u.step.Line, step: i + 1}, notes: notes, inputs: map[string]*input{}}
		s.repo, s.ownToken = u.context.run.repo, true
		for key, node := range fields(field(u.step, "with")) {
			if strings.EqualFold(key.Value, "repo-token") {
				s.ownToken = jobToken.MatchString(text(node))
				notes.keepSecret(u.context.resolve(node).text)
			}
		}
		steps = append(steps, s)
	}
	for _, s := range steps { // only now, when every step's token is known
		s.readInputs()
		s.findObstacle()
	}
	return steps
}

func (s *step) readInputs() {
	if s.notes.revealsSecret(s.name) {
		s.name = ""
	}
	with, version := field(s.step, "with"), s.version()
	for key, node := range fields(with) {
		name, at := strings.ToLower(key.Value), s.at.on(key.Line).about(aboutItems)
		switch {
		case name == "repo-token":
		case hasInput(version, name):
			s.inputs[name] = &input{name: name, line: key.Line, value: s.resolveInput(node)}
		case hasInput(currentVersion, name):
			s.notes.warn(at, "version %d of the action has no input %q, so it is ignored here too", version, name)
		default:
			s.notes.warn(at, "the action has no input %s, so it is ignored here too", withSuggestion(s.notes.excerpt(key.Value), actionInputs))
		}
	}
}

func (s *step) resolveInput(node *yaml.Node) value {
	v := s.context.resolve(node)
	if s.notes.revealsSecret(v.text) {
		return value{unresolved: "a token"}
	}
	v.text = strings.TrimSpace(v.text)
	return v
}

func (s *step) get(name string) *input { return cmp.Or(s.inputs[name], &input{}) }

// warnIfUnresolved reports whether the input is, and says what follows from that.
func (s *step) warnIfUnresolved(in *input, at place, consequence string) bool {
	if in.unresolved != "" {
		s.notes.warn(at, "%s holds %s, which cannot be imported, so "+consequence, in.name, s.notes.excerpt(in.unresolved))
		in.warned = true
	}
	return in.unresolved != ""
}

// warnOfUnused names the expressions that no reading needed.
func (s *step) warnOfUnused() {
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		if in := s.inputs[name]; !in.warned {
			s.warnIfUnresolved(in, s.at.on(in.line).about(aboutItems), "it is not used")
		}
	}
}

func (s *step) truth(in *input, at place, cautious bool) bool {
	word := strconv.FormatBool(cautious)
	switch {
	case s.warnIfUnresolved(in, at, "it counts as "+word):
	case in.text == "true" || in.text == "false":
		return in.text == "true"
	default:
		s.notes.warn(at, "%s is neither true nor false, so it counts as %s", in.name, word)
	}
	return cautious
}

func (s *step) debugOnly() bool {
	in := s.get("debug-only")
	return !in.blank() && s.truth(in, place{line: in.line}, true)
}

// conditionText returns an `if:` without the braces that it may have.
func conditionText(node *yaml.Node) string {
	condition := strings.TrimSpace(text(node))
	if found := expression.FindStringSubmatch(condition); found != nil && found[0] == condition {
		return strings.TrimSpace(found[1])
	}
	return condition
}

func (s *step) findObstacle() {
	conditions := s.conditions()
	var outcomes []truth
	for _, node := range conditions { // all of them, since each may test for a repository
		outcomes = append(outcomes, s.context.test(conditionText(node)))
	}
	if i := slices.Index(outcomes, maybe); i >= 0 {
		s.doubt = conditions[i]
	}
	if i := slices.Index(outcomes, no); i >= 0 {
		s.obstacle = &obstacle{i, conditions[i].Line, "on a schedule, `if: %s` does not hold", conditionText(conditions[i])}
	} else if in := s.fatalInput(); in != nil {
		s.obstacle = &obstacle{len(conditions), in.line, "the action does nothing with this %s", in.name}
	}
}

// fatalInput returns an input that stops the action at its start, or nil.
func (s *step) fatalInput() *input {
	isNumber := func(text string) bool { _, ok := number(text); return ok }
	notBlank := func(text string) bool { return text != "" }
	for _, check := range []struct {
		name  string
		valid func(text string) bool
	}{
		{"days-before-stale", isNumber},
		{"days-before-close", isNumber},
		{"stale-issue-label", notBlank},
		{"stale-pr-label", notBlank},
		{"operations-per-run", func(text string) bool { n, _ := number(text); return n >= 1 }},
		{"close-issue-reason", func(text string) bool { return slices.Contains([]string{"", "completed", "not_planned"}, text) }},
	} {
		if in := s.get(check.name); in.given() && in.unresolved == "" && !check.valid(in.text) {
			return in
		}
	}
	return nil
}
