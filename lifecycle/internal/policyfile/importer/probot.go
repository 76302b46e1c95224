package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// A probotReader reads the file of a Probot app, for one kind of item.
type probotReader struct {
	root     *yaml.Node
	override *yaml.Node // the section for the kind, if there is one
	at       location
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
	s.locate(key, aboutClose).warn("%s is not %s, so nothing is closed where it applies", key, want)
	s.unsure = true
}

func (s *probotReader) wait(key string, t topic, builtin float64) when.Wait {
	node := s.get(key)
	if node == nil {
		return waitOf(builtin)
	}
	days, err := strconv.ParseFloat(strings.TrimSpace(text(node)), 64)
	if err == nil && days >= 0 {
		return waitOf(days)
	}
	if text(node) != "false" {
		s.locate(key, t).warn("%s is not a number of days, so the wait is never", key)
	}
	return never
}

func (s *probotReader) flag(key string) bool {
	word := cmp.Or(strings.ToLower(text(s.get(key))), "false")
	if word != "true" && word != "false" {
		s.locate(key, aboutItems).warn("%s is neither true nor false, so it counts as true", key)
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
		s.locate(key, t).warn("%s is too long for a comment, so it is left out", key)
		return ""
	}
	return message
}

func (from *original) warnOfUnknownKeys(section *yaml.Node, known []string) {
	for key := range fields(section) {
		if !slices.Contains(known, key.Value) {
			from.warnings.atLine(key.Line).warnOfUnknown(from.tool.name+" has no key", key.Value, known)
		}
	}
}

// readProbot reads the keys that every app has. What a file inherits through _extends may spare anything.
func readProbot(from *original, root *yaml.Node) probotReader {
	s := probotReader{root: root, at: location{warningList: from.warnings, step: 1}}
	if s.unsure = field(root, "_extends") != nil; s.unsure {
		s.locate("_extends", aboutClose).warn("_extends takes settings from another repository, " +
			"so nothing is closed; copy them into the file and import again")
	}
	from.warnOfUnknownKeys(root, from.tool.keys)
	from.dryRun = text(field(root, "perform")) == "false"
	return s
}
