package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A probotReader reads the file of a Probot app, for one kind of item.
type probotReader struct {
	root     *yaml.Node
	override *yaml.Node // the section for the kind, if there is one
	at       location
	warnings *warningList
	// unsure is set once a value that may spare items cannot be read.
	unsure bool
}

func (s *probotReader) get(key string) *yaml.Node {
	return cmp.Or(field(s.override, key), field(s.root, key))
}

// locate returns where a warning on a key belongs: with the rules for its kind, if it has one.
func (s *probotReader) locate(key string, t topic) location {
	at := s.at.about(t)
	if node := s.get(key); node != nil {
		at.line = node.Line
	}
	if field(s.override, key) == nil {
		at.kind = ""
	}
	return at
}

func (s *probotReader) unreadable(key, want string) {
	s.warnings.add(s.locate(key, aboutClose), "%s is not %s, so nothing is closed where it applies", key, want)
	s.unsure = true
}

func (s *probotReader) wait(key string, t topic, builtin float64) lifecycle.Wait {
	node := s.get(key)
	if node == nil {
		return waitOf(builtin)
	}
	days, err := strconv.ParseFloat(strings.TrimSpace(text(node)), 64)
	if err == nil && days >= 0 {
		return waitOf(days)
	}
	if text(node) != "false" {
		s.warnings.add(s.locate(key, t), "%s is not a number of days, so the wait is never", key)
	}
	return never
}

func (s *probotReader) flag(key string) bool {
	word := cmp.Or(strings.ToLower(text(s.get(key))), "false")
	if word != "true" && word != "false" {
		s.warnings.add(s.locate(key, aboutItems), "%s is neither true nor false, so it counts as true", key)
	}
	return word != "false"
}

// names reads a list, or one name by itself.
func (s *probotReader) names(key string, builtin ...string) []string {
	node := s.get(key)
	if node == nil {
		return builtin
	}
	entries := elements(node)
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		entries = []*yaml.Node{node}
	}
	names := nonBlank(mapped(entries[:min(len(entries), longestList)], text))
	if len(names) < len(entries) {
		s.unreadable(key, "a list of up to "+strconv.Itoa(longestList)+" labels")
	}
	return union(names)
}

func (s *probotReader) label(key, builtin string) string {
	node := s.get(key)
	if label := strings.TrimSpace(text(node)); label != "" {
		return label
	}
	if node != nil {
		s.unreadable(key, "a label")
	}
	return builtin
}

// message returns "" for false, and for the app's own default.
func (s *probotReader) message(key string, t topic) string {
	message := strings.TrimSpace(text(s.get(key)))
	switch {
	case message == "false":
		return ""
	case len(message) > longestValue:
		s.warnings.add(s.locate(key, t), "%s is too long for a comment, so it is left out", key)
		return ""
	}
	return message
}

func warnOfUnknownKeys(section *yaml.Node, known []string, t tool, warnings *warningList) {
	for key := range fields(section) {
		if !slices.Contains(known, key.Value) {
			name := withSuggestion(warnings.excerpt(key.Value), known)
			warnings.add(location{line: key.Line}, "%s has no key %s, so it is ignored here too", t, name)
		}
	}
}

// readProbot reads the keys that both apps have. What a file inherits through _extends may spare anything.
func readProbot(root *yaml.Node, t tool, known []string, warnings *warningList) (original, probotReader) {
	s := probotReader{root: root, at: location{step: 1}, warnings: warnings, unsure: field(root, "_extends") != nil}
	if s.unsure {
		warnings.add(s.locate("_extends", aboutClose), "_extends takes settings from another repository, "+
			"so nothing is closed; copy them into the file and import again")
	}
	warnOfUnknownKeys(root, known, t, warnings)
	return original{tool: t, oldRules: map[string][]oldRule{}, dryRun: text(field(root, "perform")) == "false"}, s
}
