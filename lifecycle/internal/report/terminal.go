package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const columns = 100

// colorCodes are the basic ones, which follow the user's own palette.
var colorCodes = map[tone]string{
	strong: "1", faint: "2", good: "32", caution: "33", grave: "35", bad: "1;31", held: "36",
}

// A terminal writes lines that fit its columns and that can do no harm.
type terminal struct {
	out   *bufio.Writer
	style Style
}

func writeText(w io.Writer, s Style, write func(*terminal)) error {
	t := &terminal{bufio.NewWriter(w), s}
	write(t)
	return t.out.Flush()
}

// put writes a line as it is. A failure sticks to the writer, and comes out when it is flushed.
func (t *terminal) put(line string) {
	_, _ = t.out.WriteString(line)
	_ = t.out.WriteByte('\n')
}

func (t *terminal) paint(tone tone, text string) string {
	if !t.style.Color || tone == neutral {
		return text
	}
	return "\x1b[" + colorCodes[tone] + "m" + text + "\x1b[0m"
}

// say writes untrusted text after lead, which is trusted ASCII, and wraps it under itself.
func (t *terminal) say(tone tone, lead, text string) {
	for _, line := range wrap(inert.Line(text), columns-len(lead)) {
		t.put(t.paint(tone, strings.TrimRight(lead+line, " ")))
		lead = strings.Repeat(" ", len(lead))
	}
}

func (t *terminal) top(f frame) {
	t.say(strong, "", f.Title)
	t.say(faint, "", f.Origin)
}

func (t *terminal) problems(f frame) {
	t.heading(bad, f.Incomplete)
	t.list(bad, "Errors", f.Errors)
	t.list(caution, "Warnings", f.Warnings)
}

// heading starts a paragraph, unless it has no text.
func (t *terminal) heading(tone tone, text string) {
	if text != "" {
		t.put("")
		t.say(tone, "", text)
	}
}

// list writes a heading and its entries, or nothing if there are none.
func (t *terminal) list(tone tone, heading string, entries []string) {
	if len(entries) > 0 {
		t.heading(tone, heading)
	}
	for _, entry := range entries {
		t.say(neutral, "  - ", entry)
	}
}

// figures writes counts, aligned on their last digit.
func (t *terminal) figures(figures []figure) {
	digits := 0
	for _, f := range figures {
		digits = max(digits, len(count(f.Count)))
	}
	for _, f := range figures {
		t.say(f.Tone, fmt.Sprintf("  %*s  ", digits, count(f.Count)), f.Label)
	}
}

// ref names an item, with as much of its title as the line has room for.
func (t *terminal) ref(r result.Ref) {
	const indent, gap, leastTitle = "  ", "  ", 20
	name, rest := inert.Line(r.Name()), inert.Line(noun(r)+gap+r.Title)
	room := columns - len(indent+gap) - uniseg.StringWidth(name)
	if room < leastTitle {
		t.say(strong, indent, name+gap+rest)
		return
	}
	t.put(indent + t.paint(strong, name) + gap + shorten(rest, room))
}

// story names an item, says what came of it, and gives its address.
func (t *terminal) story(r result.Ref, text string) {
	t.ref(r)
	t.say(neutral, detailIndent, text)
	t.detail(faint, "", link(r))
}

// detail writes a line under an item, unless it has no text.
func (t *terminal) detail(tone tone, lead, text string) {
	if text != "" {
		t.say(tone, detailIndent+lead, text)
	}
}

// fitting returns the length in bytes of the longest start of s that fits in room columns.
func fitting(s string, room int) int {
	// Most text is ASCII, which needs no segmenting.
	if !strings.ContainsFunc(s[:min(len(s), room+1)], func(r rune) bool { return r > '~' }) {
		return min(len(s), room)
	}
	for clusters := uniseg.NewGraphemes(s); clusters.Next(); {
		room -= clusters.Width()
		if room < 0 {
			start, _ := clusters.Positions()
			return start
		}
	}
	return len(s)
}

func fits(s string, room int) bool { return fitting(s, room) == len(s) }

func shorten(s string, room int) string {
	if fits(s, room) {
		return s
	}
	return strings.TrimRight(s[:fitting(s, room-1)], " ") + "…"
}

// wrap breaks plain text at spaces, and within a word only if that is wider than a line.
func wrap(text string, room int) []string {
	var lines []string
	for end := fitting(text, room); 0 < end && end < len(text); end = fitting(text, room) {
		if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
			end = space
		}
		lines, text = append(lines, text[:end]), inert.LineStart(text[end:])
	}
	return append(lines, text)
}
