package policyfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	// LargestFile is the size in bytes above which a file is refused.
	LargestFile = 1 << 20
	deepest     = 32
	// largestExpansion bounds a document with its aliases written out, in bytes
	// of text plus one for each node.
	largestExpansion = 2 * LargestFile
)

// An Error is a fault in a file, at a line if one is known.
type Error struct {
	File    string
	Line    int
	Problem string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Problem
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
}

// ReadYAML returns the one value in a file, with its aliases and merge keys
// resolved, or nil if there is none. It refuses a file that is too large or too deep.
func ReadYAML(name string, r io.Reader) (*yaml.Node, error) {
	l, err := readLayer(name, r)
	return l.root.Node, err
}

// decode returns the value as it is written, with no node if there is none.
func decode(name string, r io.Reader) (value, error) {
	raw, err := io.ReadAll(io.LimitReader(r, LargestFile+1))
	if err != nil {
		return value{}, err
	}
	if len(raw) > LargestFile {
		return value{}, &Error{name, 0, "the file is over 1 MiB, the most that is read"}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return value{}, &Error{name, 0, err.Error()}
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return value{Node: root, file: name, source: new(sourceOf(text))}, nil
		case err != nil:
			return value{}, syntaxError(name, string(text), err)
		case isNull(document.Content[0]):
		case root != nil:
			return value{}, &Error{name, document.Line,
				"a second YAML document starts here; keep one, and remove the ---"}
		default:
			root = document.Content[0]
		}
	}
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

// An expansion writes out the aliases and merge keys of one file, within the limits.
type expansion struct {
	name string
	size int
}

// expand takes mayBeMapping for a whole document or a list's entry. A key's value may be a message, with any text.
func (x *expansion) expand(node *yaml.Node, depth int, mayBeMapping bool) (*yaml.Node, error) {
	if x.size += 1 + len(node.Value); x.size > largestExpansion {
		return nil, &Error{x.name, node.Line, "the aliases expand to over 2 MiB, the most that is read"}
	}
	if depth > deepest {
		return nil, &Error{x.name, node.Line, "nesting or aliases go over 32 levels deep, the most that is read"}
	}
	if node.Kind == yaml.AliasNode {
		return x.expand(node.Alias, depth+1, false)
	}
	if mayBeMapping && node.Style == 0 && keyTakenAsText.MatchString(node.Value) {
		return nil, &Error{x.name, node.Line, noBreakSpace}
	}
	if len(node.Content) == 0 {
		return node, nil
	}
	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		var err error
		if expanded.Content[i], err = x.expand(child, depth+1, node.Kind == yaml.SequenceNode); err != nil {
			return nil, err
		}
	}
	// YAML takes an indent of no-break spaces for part of a key, which silently moves the key out of its mapping.
	for key := range Fields(node) {
		if key.Style == 0 && strings.ContainsRune(key.Value, '\u00a0') {
			return nil, &Error{x.name, key.Line, noBreakSpace}
		}
	}
	if node.Kind == yaml.MappingNode {
		expanded.Content = merged(&expanded)
	}
	return &expanded, nil
}

// merged replaces each "<<" by the pairs that it brings and that are not set already.
func merged(mapping *yaml.Node) []*yaml.Node {
	var own, sources []*yaml.Node
	set := map[string]bool{}
	notMapping := func(node *yaml.Node) bool { return node.Kind != yaml.MappingNode }
	for key, value := range Fields(mapping) {
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			sources = append(sources, value)
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode && !slices.ContainsFunc(value.Content, notMapping):
			sources = append(sources, value.Content...)
		default:
			own, set[key.Value] = append(own, key, value), true
		}
	}
	for _, source := range sources {
		for key, value := range Fields(source) {
			if !set[key.Value] {
				own, set[key.Value] = append(own, key, value), true
			}
		}
	}
	return own
}

// keyTakenAsText fits a key and its value that YAML reads as one text, for want of a plain space after the colon.
var keyTakenAsText = regexp.MustCompile(`^[a-z][\w-]*:\x{a0}`)

const noBreakSpace = "this line has a no-break space where a plain one belongs"

// Fields yields the keys and values of a mapping, and nothing for any other node.
func Fields(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// YAML's own errors have their line only in their text, where it is often that of the enclosing block.
// So the line is found by trying how much of the file can be read.

var (
	yamlPrefix   = regexp.MustCompile(`^yaml: (?:line \d+: )?`)
	spacelessKey = regexp.MustCompile(`^[ -]*[\w-]+:[^\s/]`)
	// commonCauses are the usual causes of YAML's own messages, which name none of them.
	commonCauses = []struct {
		pattern *regexp.Regexp
		advice  string
	}{
		{regexp.MustCompile(`^[ -]*\t`), "a tab indents this line; YAML takes only spaces"},
		{regexp.MustCompile(`^[^#"']*\x{a0}`), noBreakSpace},
		{regexp.MustCompile(`^\x60{3}`), "this line is a Markdown code fence; remove it, and the one that closes it"},
		{regexp.MustCompile(`^[^#"']*[\[,] *[\w*-]+\[bot\]`),
			`put a name that ends in [bot] in quotes: "renovate[bot]"`},
		{regexp.MustCompile(`^[^#"']*(?:[\[,] *|[:-] +)[*@\x60]`), "put a value that starts with *, @ or ` in quotes"},
		{regexp.MustCompile(`^[^#"']*: +\{\{`), "put a message that starts with {{ in quotes"},
		{regexp.MustCompile(`^[^#"']*[{\[][^#"']*\?`), "within braces or brackets, put text that holds a ? in quotes"},
		{regexp.MustCompile(`^[^#"']*[{\[][^#"'\]}]* #\S`), "put a name that holds a # in quotes"},
		{regexp.MustCompile(`^[^#"']*\w:[^\s/]`), "a colon needs a space after it"},
	}
)

func syntaxError(name, text string, err error) error {
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return &Error{name, i + 1,
				"the file's encoding is not UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8"}
		}
	}
	problem := "not valid YAML: " + yamlPrefix.ReplaceAllString(err.Error(), "")
	bad := validLines(lines)
	suspect, earliest := bad, bad
	// A line that lacks its colon or its indent can be read by itself, and shows only in the next.
	before := bad - 1
	for before >= 0 && !hasContent.MatchString(lines[before]) {
		before--
	}
	if before >= 0 {
		if isValidYAML(linesReader(slices.Concat(lines[:before], lines[bad:bad+1]))) {
			earliest = before
		}
		if spacelessKey.MatchString(lines[before]) {
			suspect, earliest = before, before
		}
	}
	for _, cause := range commonCauses {
		if cause.pattern.MatchString(lines[suspect]) {
			return &Error{name, suspect + 1, cause.advice + " (" + problem + ")"}
		}
	}
	return &Error{name, earliest + 1, problem + "; the mistake is at or after this line"}
}

var hasContent = regexp.MustCompile(`^\s*[^\s#]`)

// validLines returns how many of a faulty file's first lines are valid YAML. In a large file it may return fewer.
func validLines(lines []string) int {
	// Fed a byte at a time, the parser stops soon after the fault.
	var parsed strings.Builder
	isValidYAML(byteByByte{io.TeeReader(linesReader(lines), &parsed)})
	n := strings.Count(parsed.String(), "\n") + 1
	// A quote that is never closed has the whole file read, so the way back can be long.
	for budget := 2 * LargestFile; n > 0; {
		if n--; budget < 0 {
			n /= 2
		}
		if isValidYAML(linesReader(lines[:n])) {
			break
		}
		for _, line := range lines[:n] {
			budget -= len(line)
		}
	}
	return n
}

type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }

func linesReader(lines []string) *strings.Reader { return strings.NewReader(strings.Join(lines, "")) }

func isValidYAML(r io.Reader) bool {
	for documents := yaml.NewDecoder(r); ; {
		if err := documents.Decode(new(yaml.Node)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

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
	root, err := decode(name, strings.NewReader(text))
	root.untrusted = true
	if root.Node == nil {
		return layer{name: name, root: root}, err
	}
	if err := (&ownSize{file: name}).add(root.Node, ""); err != nil {
		return layer{}, err
	}
	root.Node, err = (&expansion{name: name}).expand(root.Node, 0, true)
	return layer{name: name, root: root}, err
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
	const atMost, writtenOut = "a repository's own file holds at most ", ", with its aliases written out"
	switch {
	case s.nodes > mostOwnNodes:
		return &Error{s.file, node.Line, atMost + "4,000 keys and values" + writtenOut}
	case s.messages > mostOwnMessages:
		return &Error{s.file, node.Line, atMost + "256,000 bytes of messages" + writtenOut}
	case s.names > mostOwnNames:
		return &Error{s.file, node.Line, atMost + "20,000 bytes besides its messages and comments" + writtenOut}
	case node.Kind == yaml.AliasNode:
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
