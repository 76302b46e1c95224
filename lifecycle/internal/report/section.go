package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const (
	shortReport = 20 // up to this many items, all are listed
	dueSoonest  = 5  // how many items without a step are listed for being next
)

// A section lists items that have something in common.
type section struct {
	Label    string // follows a count: "marked stale"
	Meaning  string // of the label, for a newcomer
	Tone     tone
	Deferred bool
	Items    []*result.Item
}

func (s section) heading() string { return counted(capital(s.Label), len(s.Items)) }

func counted(heading string, n int) string { return heading + " (" + count(n) + ")" }

type stepResult struct {
	status result.Status
	action item.Action
	stuck  bool // an undo that cannot take all of it back
}

// statusOrder puts first what needs attention.
var statusOrder = []result.Status{
	result.Failed, result.Changed, result.Done, result.Asked, result.Planned, result.Deferred,
}

func hasStep(i *result.Item) bool { return slices.Contains(statusOrder, i.Status) }

func (f stepResult) section(items []*result.Item) section {
	done, meaning := participle(f.action), actionWords[f.action].meaning
	switch {
	case f.stuck:
		return section{Label: "failed: " + causeWords[step.CauseNotUndone], Tone: bad, Items: items}
	case f.status == result.Failed && f.action == item.None:
		return section{Label: "failed: could not be read", Tone: bad, Items: items}
	case f.status == result.Failed:
		return section{Label: "failed: not " + done, Tone: bad, Items: items}
	case f.status == result.Changed:
		return section{Label: "changed meanwhile: not " + done, Tone: held, Items: items}
	case f.status == result.Deferred:
		return section{Label: "deferred: not yet " + done, Tone: held, Deferred: true, Items: items}
	case f.status == result.Asked:
		return section{Label: "asked of Prow: not yet " + done, Tone: held, Items: items}
	case f.status == result.Planned:
		done = "would be " + done
	}
	return section{Label: done, Meaning: meaning, Tone: actionWords[f.action].tone, Items: items}
}

// stepSections groups the items that are due a step by its result.
func (r run) stepSections() []section {
	items := map[stepResult][]*result.Item{}
	for _, it := range r.Items {
		came := stepResult{status: it.Status, action: it.Action}
		if it.Cause == step.CauseNotUndone {
			came = stepResult{status: result.Failed, stuck: true}
		}
		if hasStep(it) {
			items[came] = append(items[came], it)
		}
	}
	results := slices.SortedFunc(maps.Keys(items), func(a, b stepResult) int {
		return cmp.Or(byPlace(statusOrder, a.status, b.status), byPlace(result.Actions, a.action, b.action),
			cmp.Compare(a.action, b.action))
	})
	return each(results, func(f stepResult) section { return f.section(items[f]) })
}

func byPlace[T comparable](order []T, a, b T) int {
	return cmp.Compare(slices.Index(order, a), slices.Index(order, b))
}

// notDue returns the items that are due no step, by how soon they will be.
func (r run) notDue() []*result.Item {
	items := slices.DeleteFunc(slices.Clone(r.Items), hasStep)
	slices.SortStableFunc(items, func(a, b *result.Item) int {
		if a.Next.At.IsZero() || b.Next.At.IsZero() {
			return b.Next.At.Compare(a.Next.At) // never comes last
		}
		return a.Next.At.Compare(b.Next.At)
	})
	return items
}

func (r run) notDueLabel() string {
	if r.Command == result.Undo {
		return "left alone"
	}
	return "with nothing due"
}

// notDueSections lists those of the items that are worth it, and reports whether that is all of them.
func (r run) notDueSections(notDue []*result.Item) (sections []section, whole bool) {
	switch {
	case r.Command == result.Undo:
		return []section{{Label: "left alone", Tone: strong, Items: notDue}}, true
	case len(r.Items) <= shortReport:
		return []section{{Label: "nothing due", Tone: strong, Items: notDue}}, true
	}
	var noted, waiting []*result.Item
	for _, it := range notDue {
		if it.Error != "" || len(it.Notes) > 0 {
			noted = append(noted, it)
		} else if !it.Next.At.IsZero() {
			waiting = append(waiting, it)
		}
	}
	if noted != nil {
		sections = append(sections, section{Label: "nothing due, but worth a look", Tone: strong, Items: noted})
	}
	if waiting != nil {
		waiting = waiting[:min(len(waiting), dueSoonest)]
		sections = append(sections, section{Label: "due soonest", Tone: strong, Items: waiting})
	}
	return sections, len(noted)+len(waiting) == len(notDue)
}

// sumUp counts items by stage and cause.
func sumUp(items []*result.Item) []figure {
	type standing struct {
		stage item.Stage
		cause step.Cause
	}
	counts := map[standing]int{}
	for _, it := range items {
		counts[standing{it.Stage, it.Cause}]++
	}
	standings := slices.SortedFunc(maps.Keys(counts), func(a, b standing) int {
		return cmp.Or(byPlace(stages, a.stage, b.stage), counts[b]-counts[a], cmp.Compare(a.cause, b.cause))
	})
	return each(standings, func(s standing) figure {
		return figure{counts[s], string(s.stage) + ": " + cmp.Or(causeWords[s.cause], string(s.cause)), neutral}
	})
}

const examplesHeading = "Comments to be posted, one of each kind"

// An example stands for the comments of a plan that are worded alike.
type example struct {
	Text   string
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

func (r run) Examples() (examples []*example) {
	type kind struct{ rule, wording string }
	known := map[kind]*example{}
	for _, it := range r.Items {
		for _, w := range it.Writes {
			if !r.DryRun || w.Body == "" {
				continue
			}
			text := result.Words(w.Body)
			if k := (kind{it.Rule, wording(text, it)}); known[k] == nil {
				known[k] = &example{Text: text, on: it.Ref}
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
		t.lines(neutral, detailIndent+"| ", linesOf(e.Text))
	}
}

func (p *page) examples(examples []*example) {
	if examples != nil {
		p.heading(counted(examplesHeading, len(examples)))
		p.table("ll", "Where", "Comment")
	}
	for _, e := range examples {
		p.row(literal(e.About()), commentCell(e.Text))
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
func commentCell(text string) string {
	if text == "" {
		return "(none)"
	}
	return strings.Join(each(linesOf(text), literal), "<br>")
}
