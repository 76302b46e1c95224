package policyfile

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Valid YAML can hold another name than its writer meant, and an exemption then spares nothing.
// The nodes do not show that, so this file looks at the text.

// A source is the lines of a file. YAML counts columns in characters.
type source [][]rune

var lineBreak = regexp.MustCompile(`\r\n|[\n\r\x{85}\x{2028}\x{2029}]`)

func sourceOf(text []byte) (lines source) {
	for _, line := range lineBreak.Split(string(text), -1) {
		lines = append(lines, []rune(line))
	}
	return lines
}

// from returns the text of a scalar and a little more, without the anchor, tag or block header before it.
func (lines source) from(node *yaml.Node) string {
	const longestEscape, margin = 10, 200
	var text []rune
	most := longestEscape*len(node.Value) + margin
	for i, skip := node.Line-1, node.Column-1; i < len(lines) && len(text) < most; i, skip = i+1, 0 {
		line := lines[i][min(skip, len(lines[i])):]
		text = append(append(text, line[:min(len(line), most)]...), '\n')
	}
	return beforeScalar.ReplaceAllString(string(text), "")
}

var (
	beforeScalar = regexp.MustCompile(`^(?:[&!|>]\S*\s+(?:#.*\s+)*)+`)
	quotedInLine = regexp.MustCompile(`^(?:"(?:\\.|[^"\\\n])*"|'(?:''|[^'\n])*'[^'])`)
	// hashedEnd fits what YAML takes for a comment, though no space follows its "#".
	hashedEnd          = regexp.MustCompile(`^[ \t]+#[^\s#]\S*(?: [^\s#]+)*`)
	joinedWithoutComma = regexp.MustCompile(`[^,]\n[^,]`)
	plainName          = regexp.MustCompile(`^[\pL\d][\pL\d /._-]*$`)
)

// asWritten returns the names that a scalar was probably meant to be, and how YAML has misread them, if it has.
func (v value) asWritten(parse func(string) (string, error)) (names []string, misread string) {
	name := strings.TrimSpace(v.Value)
	text := v.source.from(v.Node)
	if v.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		if quotedInLine.MatchString(text) {
			return []string{name}, ""
		}
		text = strings.TrimLeft(text, `"'`)
	}
	if after, whole := strings.CutPrefix(text, name); whole && !strings.Contains(name, "\n") {
		end := hashedEnd.FindString(after)
		// Where no name can hold a space, it is a comment.
		if _, err := parse(name + end); end == "" || err != nil || v.key == "base" || v.key == "repo-file" {
			return []string{name}, ""
		}
		return []string{name + end}, "takes " + quote(strings.TrimSpace(end)) + " for a comment, which needs a space " +
			"after its #, and cuts the name short"
	}
	rest := name
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(rest, line) {
			line = rest // The last line goes on after the name.
		}
		if rest = strings.TrimSpace(rest[len(line):]); line != "" {
			names = append(names, strings.TrimPrefix(line, "- "))
		}
	}
	if len(names) < 2 {
		return []string{name}, ""
	}
	return names, "joins several lines into the one name " + quote(name)
}

// checkNames refuses a name, or a list of them, that YAML has misread. It passes whatever parses as anything else.
func checkNames[T any](v value, parse func(string) (T, error), takesList bool) error {
	parseName, isName := any(parse).(func(string) (string, error))
	if !isName {
		return nil
	}
	var at value
	var meant []string
	var problem string
	for _, entry := range v.scalars() {
		names, misread := entry.asWritten(parseName)
		if meant = append(meant, names...); problem == "" {
			at, problem = entry, misread
		}
	}
	switch {
	case problem == "":
		return nil
	case takesList && len(meant) > 1:
		return at.errorf("YAML %s; you may mean %s: %s", problem, v.key, listInYAML(meant))
	}
	return at.errorf("YAML %s; you may mean %s: %s", problem, v.key, nameInYAML(strings.Join(meant, " ")))
}

// MisreadNames returns the lines of another tool's file at which YAML has misread a name under one of those keys.
// Such a tool takes commas between names, and may take expressions.
func MisreadNames(text []byte, keys *regexp.Regexp) []int {
	l, _ := readLayer("", bytes.NewReader(text)) // a file that cannot be read has no names
	return l.root.misreadLines(keys)
}

func (v value) misreadLines(keys *regexp.Regexp) (lines []int) {
	if v.Node == nil {
		return nil
	}
	for _, entry := range v.scalars() {
		if !keys.MatchString(v.key) || entry.Tag != "!!str" || strings.Contains(entry.Value, "${{") ||
			entry.Style&yaml.LiteralStyle != 0 {
			continue
		}
		names, misread := entry.asWritten(func(name string) (string, error) { return name, nil })
		if misread != "" && (len(names) == 1 || joinedWithoutComma.MatchString(strings.Join(names, "\n"))) {
			lines = append(lines, entry.Line)
		}
	}
	for i, node := range v.Content {
		if v.Kind == yaml.MappingNode && i%2 == 1 {
			lines = append(lines, v.child(node, v.Content[i-1].Value).misreadLines(keys)...)
		} else if node.Kind == yaml.MappingNode {
			lines = append(lines, v.child(node, "").misreadLines(keys)...)
		}
	}
	return lines
}

// scalars returns the value if it is a scalar, or those of its entries that are.
func (v value) scalars() (found []value) {
	for _, node := range append([]*yaml.Node{v.Node}, v.Content...) {
		if v.Kind != yaml.MappingNode && node.Kind == yaml.ScalarNode && !isNull(node) {
			found = append(found, v.child(node, v.key))
		}
	}
	return found
}

// notLabels refuses bare labels where a selector, or a list of them, belongs.
func notLabels(read reader) reader {
	return func(v value) error {
		var labels []string
		entries := v.scalars()
		for _, entry := range entries {
			key, _, hasColon := strings.Cut(entry.Value, ":")
			if hasColon && selectorKeys(new(policy.Selector))[key] != nil {
				return read(v) // It lacks the space after its colon.
			}
			names, _ := entry.asWritten(name)
			labels = append(labels, strings.Split(strings.Join(names, ","), ",")...)
		}
		if entries == nil {
			return read(v)
		}
		meant := "{labels: " + listInYAML(labels) + "}"
		if v.key != "match" {
			meant = "[" + meant + "]"
		}
		return entries[0].errorf("expected a selector, but found %s; you may mean %s: %s",
			entries[0].describe(), v.key, meant)
	}
}

func listInYAML(names []string) string {
	written := make([]string, len(names))
	for i, name := range names {
		written[i] = nameInYAML(strings.TrimSpace(name))
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func nameInYAML(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
