package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Text is what a comment or a description says to the reaper: its commands and
// its marker, without the prose. The zero Text says nothing.
type Text struct {
	commands []command
	marker   *marker
	misspelt string // the first line that nearly is a command

	looseReopen  bool // /reopen with words after it, or alone in backticks
	approves     bool // /lgtm or /approve on a line of its own
	onlyCommands bool // nothing but slash commands, of any tool
}

var (
	anyCommand  = regexp.MustCompile(`^/[a-zA-Z][\w-]*(\s|$)`)
	looseReopen = regexp.MustCompile("(?i)^(/reopen[\\s.,:;!?]|`/reopen`$)")
)

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ParseText reads Markdown. What stands in a quote, in code or in an HTML
// comment is only shown, and says nothing.
func ParseText(markdown string) Text {
	if !strings.Contains(markdown, "/") && !strings.Contains(markdown, markerOpen) {
		return Text{}
	}
	source := strings.TrimRight(unixLines(markdown), " \t\n")
	shown := shownText{source: source}
	text := Text{onlyCommands: true}
	end := 0
	for line := range strings.Lines(source) {
		end += len(line)
		trimmed := strings.TrimSpace(line)
		at := end - len(line) + strings.Index(line, trimmed)
		m := parseMarker(trimmed)
		// A message that leaves a code fence open must not swallow the marker after it.
		if m != nil && (end == len(source) && line[0] == '<' || !shown.covers(at)) {
			text.marker = m
		}
		said := (strings.HasPrefix(trimmed, "/") || looseReopen.MatchString(trimmed)) && !shown.covers(at)
		if said {
			text.readLine(trimmed)
		}
		if trimmed != "" && (!said || !anyCommand.MatchString(trimmed)) {
			text.onlyCommands = false
		}
	}
	return text
}

func (t *Text) readLine(line string) {
	commands := parseCommands(line)
	t.add(commands)
	t.approves = t.approves || strings.EqualFold(line, "/lgtm") || strings.EqualFold(line, "/approve")
	if commands == nil {
		t.looseReopen = t.looseReopen || looseReopen.MatchString(line)
		t.misspelt = cmp.Or(t.misspelt, nearMiss(line))
	}
}

// add keeps only the last of a repeated command, so that a comment's cost in a replay is bounded.
func (t *Text) add(commands []command) {
	for _, c := range commands {
		t.commands = append(slices.DeleteFunc(t.commands, func(earlier command) bool { return earlier == c }), c)
	}
}

// IsZero reports whether the text says nothing to the reaper.
func (t Text) IsZero() bool {
	return t.commands == nil && t.marker == nil && t.misspelt == "" && !t.looseReopen && !t.approves && !t.onlyCommands
}

// flags names the yes-or-no parts of a text, as snapshots store them.
func (t *Text) flags() map[string]*bool {
	return map[string]*bool{"+ reopens": &t.looseReopen, "+ approves": &t.approves, "+ only commands": &t.onlyCommands}
}

const misspeltPrefix = "? "

// MarshalText returns one line for each command, flag, near miss and marker.
func (t Text) MarshalText() ([]byte, error) {
	var lines []string
	for _, c := range t.commands {
		lines = append(lines, string(c))
	}
	flags := t.flags()
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if *flags[name] {
			lines = append(lines, name)
		}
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
		} else if flag := t.flags()[strings.TrimSpace(line)]; flag != nil {
			*flag = true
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
