package policyfile

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The limits of a repository's own file. It is read in a sweep of other repositories too, and
// what it holds is tested against each of its items, or stands in the report once for each.
const (
	mostOwnSigns    = 50000  // such as [ and :, each of which makes the YAML parser build a few nodes at most
	mostOwnNodes    = 4000   // this and those below count each use of an alias
	mostOwnNames    = 20000  // bytes of all but messages
	mostOwnMessages = 256000 // bytes
)

// readOwnLayer reads a repository's own file, and refuses one that is too large before it has cost much.
func readOwnLayer(name, text string) (layer, error) {
	signs := 0
	for i := range len(text) {
		// A dash starts an entry only before a space or a line break, of which YAML knows some beyond ASCII.
		startsEntry := i > 0 && text[i-1] == '-' && (text[i] <= ' ' || text[i] >= utf8.RuneSelf)
		if startsEntry || strings.IndexByte("[{,:?", text[i]) >= 0 {
			signs++
		}
	}
	if signs > mostOwnSigns {
		return layer{}, &Error{name, 0, "the file holds too much; a repository's own file may have 4,000 keys and " +
			"values, and a message 1,000 actions and arguments"}
	}
	root, err := readCheckedYAML(name, strings.NewReader(text), func(root *yaml.Node) error {
		return (&ownSize{file: name}).add(root, "")
	})
	return layer{name: name, root: value{Node: root, file: name, untrusted: true}}, err
}

// An ownSize is how much of a repository's own file has been seen.
type ownSize struct {
	file                   string
	nodes, names, messages int
}

// add counts a node and all that is in it. It stands under that key.
func (s *ownSize) add(node *yaml.Node, key string) error {
	s.nodes++
	switch {
	case node.Kind == yaml.AliasNode:
	case key == "message", key == "messages":
		s.messages += len(node.Value)
		if err := policy.CheckMessageLength(node.Value); err != nil {
			return &Error{s.file, node.Line, key + ": " + err.Error()}
		}
	default:
		s.names += len(node.Value)
	}
	if excess := s.excess(); excess != "" {
		return &Error{s.file, node.Line, "a repository's own file holds at most " + excess}
	}
	if node.Kind == yaml.AliasNode {
		return s.add(node.Alias, key)
	}
	for i, child := range node.Content {
		under := key
		if node.Kind == yaml.MappingNode && i%2 == 1 && key != "messages" {
			name := node.Content[i-1]
			under = strings.ToLower(cmp.Or(name.Alias, name).Value)
		}
		if err := s.add(child, under); err != nil {
			return err
		}
	}
	return nil
}

func (s *ownSize) excess() string {
	switch {
	case s.nodes > mostOwnNodes:
		return "4,000 keys and values, with its aliases written out"
	case s.messages > mostOwnMessages:
		return "256,000 bytes of messages, with its aliases written out"
	case s.names > mostOwnNames:
		return "20,000 bytes besides its messages and comments, with its aliases written out"
	}
	return ""
}
