package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A step is one use of the action, being read.
type step struct {
	use
	at     place
	notes  *notebook
	inputs map[string]*input

	ownToken bool // it runs with the job's token, and so with the job's permissions
	doubtful bool // its condition may never hold
}

var jobToken = regexp.MustCompile(`(?i)^\$\{\{\s*(?:github\.token|secrets\.github_token)\s*\}\}$`)

func newStep(u use, number int, notes *notebook) *step {
	s := &step{use: u, at: place{line: u.step.Line, step: number}, notes: notes, inputs: map[string]*input{}, ownToken: true}
	for key, node := range fields(field(u.step, "with")) {
		if strings.EqualFold(key.Value, "repo-token") {
			s.ownToken = jobToken.MatchString(text(node))
			notes.keepSecret(u.context.resolve(node).text)
		}
	}
	return s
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
			s.inputs[name] = &input{name: name, line: key.Line, value: s.resolveInput(name, node, at)}
		case hasInput(currentVersion, name):
			s.notes.warn(at, "version %d of the action has no input %q, so it is ignored here too", version, name)
		default:
			s.notes.warn(at, "the action has no input %q%s, so it is ignored here too", s.notes.excerpt(key.Value), suggestion(name, actionInputs))
		}
	}
}

func (s *step) resolveInput(name string, node *yaml.Node, at place) value {
	v := s.context.resolve(node)
	if s.notes.revealsSecret(v.text) {
		return value{unresolved: "a token"}
	}
	if v.text = strings.TrimSpace(v.text); v.unresolved == "" {
		for _, found := range expression.FindAllStringSubmatch(text(node), -1) {
			if expr := strings.TrimSpace(found[1]); matrixReference.MatchString(expr) {
				s.notes.warn(at, "%s takes %s from a matrix; each run of the matrix is imported as a step", name, s.notes.excerpt(expr))
			}
		}
	}
	return v
}

func (s *step) get(name string) *input { return cmp.Or(s.inputs[name], &input{}) }

// warnIfUnresolved reports whether the input is, and says what follows from that.
func (s *step) warnIfUnresolved(in *input, at place, consequence string) bool {
	if in.unresolved != "" {
		s.notes.warn(at, "%s holds %s, which cannot be imported, so %s", in.name, s.notes.excerpt(in.unresolved), consequence)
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
	word := truthWords[truthOf(cautious)]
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

// runs reports whether the action ever got as far as an item.
func (s *step) runs() bool {
	if in := s.fatalInput(); in != nil {
		s.notes.warn(s.at.on(in.line), "this step is left out: the action does nothing with this %s", in.name)
		return false
	}
	for _, owner := range []*yaml.Node{s.job, s.step} {
		node := field(owner, "if")
		if isNull(node) {
			continue
		}
		condition, at := conditionText(node), s.at.on(node.Line)
		switch s.context.test(condition) {
		case no:
			s.notes.warn(at, "this step is left out: on a schedule, `if: %s` does not hold", s.notes.excerpt(condition))
			return false
		case maybe:
			s.notes.warn(at.about(aboutClose), "`if: %s` may not hold, so the step closes nothing; remove the condition and import again", s.notes.excerpt(condition))
			s.doubtful = true
		case yes:
			if strings.Contains(condition, "github.repository") {
				s.notes.warn(place{}, "`if: %s` is taken to hold; the policy applies to whichever repositories you name", s.notes.excerpt(condition))
			}
		}
	}
	return true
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
