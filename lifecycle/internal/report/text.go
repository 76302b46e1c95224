package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const (
	detailIndent = "      "
	// sampleSize is how much the text lists of a long section that asks nothing of its reader.
	sampleSize = 10
)

func sample[T any](list []T) []T { return list[:min(len(list), sampleSize)] }

func (o *outline) writeText(t *terminal) {
	t.heading(neutral, o.Backlog())
	t.figures(o.Figures)
	statements := o.Statements()
	if f := o.Outlook(); f != nil {
		statements = append(statements, statement{f.Line, neutral})
	}
	if statements != nil {
		t.put("")
	}
	for _, s := range statements {
		t.say(s.Tone, "", s.Text)
	}
	if way := o.HowToUndo(); way.Command != "" {
		t.heading(strong, way.Before)
		t.put("  " + way.Command) // not wrapped, or it would break when it is pasted
		t.say(faint, "", way.After)
	}
	t.problems(o.frame)
	t.table(o.RepoTable().top())
	for _, s := range o.Sections {
		t.section(s)
	}
	if o.NotDue != nil {
		t.heading(strong, "Nothing due, by stage and cause")
		t.figures(o.NotDue)
	}
	if examples := o.Examples(); examples != nil {
		t.heading(strong, counted(examplesHeading, len(examples)))
		for _, e := range examples {
			t.say(faint, "  ", e.About)
			t.lines(neutral, detailIndent+"| ", linesOf(e.Text))
		}
	}
	t.footer(len(o.Items), o.Figures, o.Cost)
	for _, item := range o.Items { // The annotations that follow name these too.
		if item.Error != "" {
			o.Errors = append(o.Errors, item.Name()+": "+item.Error)
		}
	}
}

// footer repeats the totals of a long report, whose top has scrolled away.
func (t *terminal) footer(items int, figures []figure, cost string) {
	t.put("")
	if items > shortReport {
		totals := each(figures, func(f figure) string { return count(f.Count) + " " + f.Label })
		t.say(neutral, "", "In all: "+strings.Join(totals, "; ")+".")
	}
	t.say(faint, "", cost)
}

func (t *terminal) section(s section) {
	heading := s.heading()
	if s.Meaning != "" {
		heading += ": " + s.Meaning
	}
	t.heading(s.Tone, heading)
	left := 0
	for i, item := range s.Items {
		if s.Sampled && len(s.Items) > shortReport && i >= sampleSize && item.Error == "" && len(item.Notes) == 0 {
			left++
			continue
		}
		t.item(item)
	}
	t.more(left)
}

func (t *terminal) more(left int) {
	if left > 0 {
		t.say(faint, "  ", "and "+count(left)+" more, which --format markdown, html and json list")
	}
}

func (t *terminal) item(item *result.Item) {
	t.ref(item.Ref)
	why, next := inert.Line(why(item)), inert.Line(nextSteps(item))
	if both := why + "; next: " + next; why != "" && next != "" && fits(both, columns-len(detailIndent)) {
		why, next = both, ""
	}
	t.detail(neutral, "", why)
	t.detail(neutral, "next: ", next)
	t.detail(bad, "error: ", item.Error)
	t.lines(caution, detailIndent+"note: ", remarks(item))
}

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

// put writes a line as it is.
func (t *terminal) put(line string) { _, _ = t.out.WriteString(line + "\n") }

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

func (t *terminal) lines(tone tone, lead string, lines []string) {
	for _, line := range lines {
		t.say(tone, lead, line)
	}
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
	t.lines(neutral, "  - ", entries)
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
	if !fits(rest, room) {
		rest = strings.TrimRight(rest[:fitting(rest, room-1)], " ") + "…"
	}
	t.put(indent + t.paint(strong, name) + gap + rest)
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

// wrap breaks plain text at spaces, and within a word only if that is wider than a line.
func wrap(text string, room int) (lines []string) {
	for end := fitting(text, room); 0 < end && end < len(text); end = fitting(text, room) {
		if space := strings.LastIndexByte(text[:end+1], ' '); space > 0 {
			end = space
		}
		lines, text = append(lines, text[:end]), inert.LineStart(text[end:])
	}
	return append(lines, text)
}
