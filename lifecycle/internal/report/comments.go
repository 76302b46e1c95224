package report

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// linesOf splits a comment, and returns none for an empty one.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(item.UnixLines(text), "\n")
}

func (t *terminal) lines(tone tone, lead string, lines []string) {
	for _, line := range lines {
		t.say(tone, lead, line)
	}
}

// commentCell shows a comment's own Markdown as text, so that it mentions nobody.
func commentCell(lines []string) string {
	if lines == nil {
		return "(none)"
	}
	return strings.Join(each(lines, literal), "<br>")
}
