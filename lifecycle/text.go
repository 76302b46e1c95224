package lifecycle

import (
	"fmt"
	"slices"
	"strings"
)

// Text is what a comment or a description says to the reaper: its commands and
// its marker, without the prose. The zero Text says nothing.
type Text struct {
	commands []command
	marker   *marker
	misspelt string // the first line that nearly is a command
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ParseText reads Markdown. What stands in a quote, in code or in an HTML
// comment is only shown, and says nothing.
func ParseText(markdown string) Text {
	if !strings.Contains(markdown, "/") && !strings.Contains(markdown, markerOpen) {
		return Text{}
	}
	source := strings.TrimRight(lineEnds.Replace(markdown), " \t\n")
	shown := shownText{source: source}
	var text Text
	end := 0
	for line := range strings.Lines(source) {
		end += len(line)
		trimmed := strings.TrimSpace(line)
		at := end - len(line) + strings.Index(line, trimmed)
		if m := parseMarker(trimmed); m != nil {
			// A message that leaves a code fence open must not swallow the marker after it.
			if end == len(source) && line[0] == '<' || !shown.covers(at) {
				text.marker = m
			}
			continue
		}
		if !strings.HasPrefix(trimmed, "/") {
			continue
		}
		if commands := parseCommands(trimmed); commands != nil {
			if !shown.covers(at) {
				text.add(commands)
			}
		} else if miss := nearMiss(trimmed); text.misspelt == "" && miss != "" && !shown.covers(at) {
			text.misspelt = miss
		}
	}
	return text
}

// add keeps only the last of a repeated command, so that a comment's cost in a replay is bounded.
func (t *Text) add(commands []command) {
	for _, c := range commands {
		t.commands = append(slices.DeleteFunc(t.commands, func(earlier command) bool { return earlier == c }), c)
	}
}

// IsZero reports whether the text says nothing to the reaper.
func (t Text) IsZero() bool { return t.commands == nil && t.marker == nil && t.misspelt == "" }

const misspeltPrefix = "? "

// MarshalText returns one line for each command, near miss and marker.
func (t Text) MarshalText() ([]byte, error) {
	var lines []string
	for _, c := range t.commands {
		lines = append(lines, string(c))
	}
	if t.misspelt != "" {
		lines = append(lines, misspeltPrefix+t.misspelt)
	}
	if t.marker != nil {
		lines = append(lines, t.marker.String())
	}
	return []byte(strings.Join(lines, "\n")), nil
}

// UnmarshalText reads what [Text.MarshalText] wrote.
func (t *Text) UnmarshalText(data []byte) error {
	*t = Text{}
	for line := range strings.Lines(string(data)) {
		if m := parseMarker(line); m != nil {
			t.marker = m
		} else if miss, ok := strings.CutPrefix(line, misspeltPrefix); ok {
			t.misspelt = strings.TrimSuffix(miss, "\n")
		} else if commands := parseCommands(line); commands != nil {
			t.add(commands)
		} else {
			return fmt.Errorf("%q is neither a command nor a marker", line)
		}
	}
	return nil
}
