package importer

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// settings reads the file of a Probot app, for one kind of item.
type settings struct {
	root     *yaml.Node
	override *yaml.Node // the section for the kind, if there is one
	at       place
	notes    *notebook
	// unsure is set once a value that may spare items cannot be read.
	unsure bool
}

func (s *settings) get(key string) *yaml.Node {
	if node := field(s.override, key); node != nil {
		return node
	}
	return field(s.root, key)
}

// placeOf returns where a note on a key belongs: with the rules for its kind, if it has one.
func (s *settings) placeOf(key string, t topic) place {
	at := s.at.about(t)
	if node := s.get(key); node != nil {
		at.line = node.Line
	}
	if field(s.override, key) == nil {
		at.kind = ""
	}
	return at
}

func (s *settings) unreadable(key, want string) {
	s.notes.warn(s.placeOf(key, aboutClose), "%s is not %s, so nothing is closed where it applies", key, want)
	s.unsure = true
}

func (s *settings) wait(key string, t topic, builtin float64) lifecycle.Wait {
	node := s.get(key)
	if node == nil {
		return waitOf(builtin)
	}
	days, err := strconv.ParseFloat(strings.TrimSpace(text(node)), 64)
	if err == nil && days >= 0 {
		return waitOf(days)
	}
	if text(node) != "false" {
		s.notes.warn(s.placeOf(key, t), "%s is not a number of days, so the wait is never", key)
	}
	return never
}

func (s *settings) flag(key string) bool {
	switch strings.ToLower(text(s.get(key))) {
	case "", "false":
		return false
	case "true":
	default:
		s.notes.warn(s.placeOf(key, aboutItems), "%s is neither true nor false, so it counts as true", key)
	}
	return true
}

// names reads a list, or one name by itself.
func (s *settings) names(key string, builtin ...string) []string {
	node := s.get(key)
	switch {
	case node == nil:
		return builtin
	case isNull(node):
		return nil
	}
	entries := elements(node)
	if node.Kind != yaml.SequenceNode {
		entries = []*yaml.Node{node}
	}
	var names []string
	for _, entry := range entries[:min(len(entries), longestList)] {
		if name := strings.TrimSpace(text(entry)); name != "" {
			names = append(names, name)
		}
	}
	if len(names) < len(entries) {
		s.unreadable(key, "a list of up to "+strconv.Itoa(longestList)+" labels")
	}
	return union(names)
}

func (s *settings) label(key, builtin string) string {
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
func (s *settings) message(key string, t topic) string {
	message := strings.TrimSpace(text(s.get(key)))
	switch {
	case message == "false":
		return ""
	case len(message) > longestValue:
		s.notes.warn(s.placeOf(key, t), "%s is too long for a comment, so it is left out", key)
		return ""
	}
	return message
}

func warnOfUnknownKeys(section *yaml.Node, known []string, t tool, notes *notebook) {
	for key := range fields(section) {
		if !slices.Contains(known, key.Value) {
			notes.warn(place{line: key.Line}, "%s has no key %s, so it is ignored here too", t, withSuggestion(notes.excerpt(key.Value), known))
		}
	}
}

// inherits reports whether the file takes settings from another, which may spare anything.
func inherits(root *yaml.Node, notes *notebook) (bool, error) {
	node := field(root, "_extends")
	switch {
	case node == nil:
		return false, nil
	case len(root.Content) == 2:
		return true, errors.New("it only extends the file of another repository; import that one")
	}
	notes.warn(place{line: node.Line, step: 1, topic: aboutClose},
		"_extends takes settings from another repository, so nothing is closed; copy them into the file and import again")
	return true, nil
}

func isDryRun(root *yaml.Node) bool { return text(field(root, "perform")) == "false" }
