package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

const examplesHeading = "Comments to be posted, one of each kind"

// An example stands for the comments of a plan that are worded alike.
type example struct {
	Lines  []string
	on     result.Ref
	others int
}

// About says which items get it.
func (e *example) About() string {
	if e.others == 0 {
		return "On " + e.on.Name()
	}
	return "On " + e.on.Name() + ", and likewise on " + plural(e.others, "other item")
}

func (r run) examples() (examples []*example) {
	type kind struct{ rule, wording string }
	known := map[kind]*example{}
	for _, it := range r.Items {
		for _, w := range it.Writes {
			if !r.DryRun || w.Body == "" {
				continue
			}
			text := result.Words(w.Body)
			if k := (kind{it.Rule, wording(text, it)}); known[k] == nil {
				known[k] = &example{Lines: linesOf(text), on: it.Ref}
				examples = append(examples, known[k])
			} else {
				known[k].others++
			}
		}
	}
	return examples
}

var unitsOfTime = []string{"hour", "day", "month", "year"}

// wording returns a comment without what differs from item to item: names, numbers and lengths of time.
func wording(text string, it *result.Item) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, it.Repo, ""), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_[]", r)
	})
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return word == it.Author || slices.Contains(it.Assignees, word) ||
			strings.Trim(word, "0123456789-") == "" || slices.Contains(unitsOfTime, strings.TrimSuffix(word, "s"))
	}), " ")
}

func (t *terminal) examples(examples []*example) {
	if examples != nil {
		t.heading(strong, counted(examplesHeading, len(examples)))
	}
	for _, e := range examples {
		t.say(faint, "  ", e.About())
		t.lines(neutral, detailIndent+"| ", e.Lines)
	}
}

func (p *page) examples(examples []*example) {
	if examples != nil {
		p.heading(counted(examplesHeading, len(examples)))
		p.table("ll", "Where", "Comment")
	}
	for _, e := range examples {
		p.row(literal(e.About()), commentCell(e.Lines))
	}
}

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
