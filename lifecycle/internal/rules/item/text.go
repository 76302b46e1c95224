package item

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Text is what a comment, a review or a description says to the reaper: its commands and
// its marker, without the prose. The zero Text says nothing.
type Text struct {
	Commands []Command
	Marker   *Marker // whoever wrote it
	Misspelt string  // the first line that nearly is a command

	Question Question // a snapshot keeps only whether it asks the author

	LooseReopen  bool // /reopen with words after it, or alone in backticks
	Approves     bool // /lgtm or /approve on a line of its own
	OnlyCommands bool // nothing but slash commands, of any tool
}

var (
	anyCommand  = regexp.MustCompile(`^/[a-zA-Z][\w-]*(\s|$)`)
	looseReopen = regexp.MustCompile("(?i)^(/reopen[\\s.,:;!?]|`/reopen`$)")
)

// UnixLines ends every line with "\n" alone.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ParseText reads Markdown. What stands in a quote, in code or in an HTML
// comment is only shown, and says nothing.
func ParseText(markdown string) Text {
	source := strings.TrimRight(UnixLines(markdown), " \t\n")
	shown := shownText{source: source}
	text := Text{Question: questionIn(&shown)}
	if text.OnlyCommands = strings.Contains(source, "/") || strings.Contains(source, markerOpen); !text.OnlyCommands {
		return text
	}
	end := 0
	for line := range strings.Lines(source) {
		end += len(line)
		trimmed := strings.TrimSpace(line)
		at := end - len(line) + strings.Index(line, trimmed)
		m := ParseMarker(trimmed)
		// A message that leaves a code fence open must not swallow the marker after it.
		if m != nil && (end == len(source) && line[0] == '<' || !shown.covers(at)) {
			text.Marker = m
		}
		said := (strings.HasPrefix(trimmed, "/") || looseReopen.MatchString(trimmed)) && !shown.covers(at)
		if said {
			text.readLine(trimmed)
		}
		if trimmed != "" && (!said || !anyCommand.MatchString(trimmed)) {
			text.OnlyCommands = false
		}
	}
	return text
}

func (t *Text) readLine(line string) {
	commands := ParseCommands(line)
	t.add(commands)
	t.Approves = t.Approves || strings.EqualFold(line, "/lgtm") || strings.EqualFold(line, "/approve")
	if commands == nil {
		t.LooseReopen = t.LooseReopen || looseReopen.MatchString(line)
		t.Misspelt = cmp.Or(t.Misspelt, nearMiss(line))
	}
}

// add keeps only the last of a repeated command, so that a comment's cost in a replay is bounded.
func (t *Text) add(commands []Command) {
	for _, c := range commands {
		t.Commands = append(slices.DeleteFunc(t.Commands, func(earlier Command) bool { return earlier == c }), c)
	}
}

// IsZero reports whether the text says nothing to the reaper. A question is for the author, and does not count.
func (t Text) IsZero() bool {
	return t.Commands == nil && t.Marker == nil && t.Misspelt == "" && !t.LooseReopen && !t.Approves && !t.OnlyCommands
}

// flags names the yes-or-no parts of a text, as snapshots store them.
func (t *Text) flags() map[string]*bool {
	return map[string]*bool{"+ reopens": &t.LooseReopen, "+ approves": &t.Approves, "+ only commands": &t.OnlyCommands}
}

const misspeltPrefix = "? "

// MarshalText returns one line for each command, flag, near miss and marker.
func (t Text) MarshalText() ([]byte, error) {
	var lines []string
	for _, c := range t.Commands {
		lines = append(lines, string(c))
	}
	flags := t.flags()
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if *flags[name] {
			lines = append(lines, name)
		}
	}
	if t.Misspelt != "" {
		lines = append(lines, misspeltPrefix+t.Misspelt)
	}
	if t.Marker != nil {
		lines = append(lines, t.Marker.String())
	}
	return []byte(strings.Join(lines, "\n")), nil
}

// UnmarshalText reads what [Text.MarshalText] wrote.
func (t *Text) UnmarshalText(data []byte) error {
	*t = Text{}
	for line := range strings.Lines(string(data)) {
		if m := ParseMarker(line); m != nil {
			t.Marker = m
		} else if flag := t.flags()[strings.TrimSpace(line)]; flag != nil {
			*flag = true
		} else if miss, ok := strings.CutPrefix(line, misspeltPrefix); ok {
			t.Misspelt = strings.TrimSuffix(miss, "\n")
		} else if commands := ParseCommands(line); commands != nil {
			t.add(commands)
		} else {
			return fmt.Errorf("%q is neither a command nor a marker", line)
		}
	}
	return nil
}

// A Command is a slash command in its plain spelling.
type Command string

// The commands.
const (
	CmdFreeze          Command = "/lifecycle frozen"
	CmdStale           Command = "/lifecycle stale"
	CmdRotten          Command = "/lifecycle rotten"
	CmdRemove          Command = "/remove-lifecycle"
	CmdRemoveStale     Command = "/remove-lifecycle stale"
	CmdRemoveRotten    Command = "/remove-lifecycle rotten"
	CmdUnfreeze        Command = "/remove-lifecycle frozen"
	CmdClose           Command = "/close"
	CmdCloseNotPlanned Command = "/close not-planned"
	CmdReopen          Command = "/reopen"
)

var allCommands = []Command{
	CmdFreeze, CmdStale, CmdRotten, CmdRemove, CmdRemoveStale, CmdRemoveRotten, CmdUnfreeze,
	CmdClose, CmdCloseNotPlanned, CmdReopen,
}

// Stage returns the stage that the command names, if any.
func (c Command) Stage() Stage {
	_, stage, _ := strings.Cut(string(c), " ")
	return Stage(stage)
}

// CommandToSet returns the command that puts an item in the stage.
func (s Stage) CommandToSet() Command { return "/lifecycle " + Command(s) }

// CommandToRemove returns the command that takes an item out of the stage.
func (s Stage) CommandToRemove() Command { return CmdRemove + " " + Command(s) }

// ParseCommands returns the commands of a line that holds nothing else, or nil.
func ParseCommands(line string) []Command {
	var commands []Command
	for part := range strings.SplitSeq(strings.Join(strings.Fields(strings.ToLower(line)), " "), " /") {
		if commands != nil {
			part = "/" + part
		}
		known := slices.Index(allCommands, Command(part))
		if known < 0 {
			return nil
		}
		commands = append(commands, allCommands[known])
	}
	return commands
}

// nearMiss returns the start of a line that was probably meant as a command, or "".
func nearMiss(line string) string {
	const wordsKept, runesKept = 3, 40
	words := strings.Fields(strings.ToLower(line))
	if !slices.ContainsFunc(words, func(word string) bool {
		near := func(name string, slips int) bool {
			return word[0] == '/' && len(word) <= len(name)+slips && levenshtein.ComputeDistance(word, name) <= slips
		}
		return near("/lifecycle", 2) || near("/remove-lifecycle", 3) || near("/close", 1) || near("/reopen", 1)
	}) {
		return ""
	}
	start := []rune(strings.Join(words[:min(len(words), wordsKept)], " "))
	if len(words) > wordsKept || len(start) > runesKept {
		return string(start[:min(len(start), runesKept)]) + "…"
	}
	return string(start)
}

// Marks reports whether the command asks for a stale or rotten mark.
func (c Command) Marks() bool { return c == CmdStale || c == CmdRotten }

// Closes reports whether the command asks for a close.
func (c Command) Closes() bool { return c == CmdClose || c == CmdCloseNotPlanned }

// Saves reports whether the command is one that keeps an item open, or reopens it.
func (c Command) Saves() bool { return !c.Marks() && !c.Closes() && c != CmdUnfreeze }
