package report

import (
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// writeMarkdown puts the lists of items last, so that a page that is cut loses nothing else.
func (o *outline) writeMarkdown(p *page) {
	p.paragraph(neutral, o.Origin+" "+o.Backlog())
	p.figures("Outcome", o.Figures)
	for _, v := range o.Statements() {
		p.paragraph(v.Tone, v.Text)
	}
	if way := o.HowToUndo(); way.Command != "" {
		// The block of code needs no escapes: only a line that starts with backticks would end it.
		p.add("\n"+literal(way.Before)+"\n\n```sh\n"+way.Command+"\n```\n\n"+literal(way.After)+"\n", 0)
	}
	if o.Figures != nil {
		p.paragraph(neutral, stagesExplained)
	}
	p.paragraph(neutral, o.WaitsAndLimits())
	p.paragraph(neutral, o.Cost)
	p.problems(o.frame)
	p.numbers(o.RepoTable().top())
	if f := o.Outlook(); f != nil {
		p.heading("Forecast")
		p.paragraph(neutral, f.Line)
		p.numbers(f.Table)
	}
	if o.NotDue != nil {
		p.heading("Nothing due, by stage and cause")
		p.figures("Stage and cause", o.NotDue)
	}
	if examples := o.Examples(); examples != nil {
		p.heading(counted(examplesHeading, len(examples)))
		p.table("ll", "Where", "Comment")
		for _, e := range examples {
			p.row(literal(e.About), commentCell(e.Text))
		}
	}
	for _, s := range o.Sections {
		p.heading(s.heading())
		if s.Meaning != "" {
			p.opening += "\n" + capital(s.Meaning) + ".\n"
		}
		p.table("lllll", "Item", "Kind", "Title", "Reason", "Next, if nobody acts")
		for _, item := range s.Items {
			p.itemRow(item.Ref, whyCell(item), literal(nextSteps(item)))
		}
	}
}

func whyCell(item *result.Item) string {
	lines := []string{literal(why(item))}
	if item.Error != "" {
		lines = append(lines, "**Error:** "+literal(item.Error))
	}
	for _, remark := range remarks(item) {
		lines = append(lines, "**Note:** "+literal(remark))
	}
	return strings.Join(lines, "<br>")
}

// blocks yields pieces of Markdown after which a page may be cut, each with how many items it lists.
type blocks = iter.Seq2[string, int]

// A page hands out blocks for as long as they are wanted.
type page struct {
	yield func(string, int) bool
	full  bool
	// A heading and a table's head go out with what follows them, so that no page ends on one.
	opening, tableHead string
}

// markdownOf yields a document's blocks, from its title on.
func markdownOf(d document) blocks {
	return func(yield func(string, int) bool) {
		d.writeMarkdown(&page{yield: yield, opening: "## " + literal(d.around().Title) + "\n"})
	}
}

func (p *page) add(text string, items int) {
	p.full = p.full || !p.yield(p.opening+text, items)
	p.opening, p.tableHead = "", ""
}

func (p *page) heading(text string) { p.opening += "\n### " + literal(text) + "\n" }

func (p *page) paragraph(tone tone, text string) {
	if text = literal(text); text == "" {
		return
	}
	if tone == bad || tone == strong {
		text = "**" + text + "**"
	}
	p.add("\n"+text+"\n", 0)
}

// list writes a heading and its entries, or nothing if there are none.
func (p *page) list(heading string, entries []string) {
	if len(entries) > 0 {
		p.heading(heading)
		p.opening += "\n"
	}
	for _, entry := range entries {
		p.add("- "+literal(entry)+"\n", 0)
	}
}

func (p *page) problems(f frame) {
	p.list("Errors", f.Errors)
	p.list("Warnings", f.Warnings)
}

// table starts a table, which is left out if it gets no rows. Align has an l or an r for each column.
func (p *page) table(align string, heads ...string) {
	p.tableHead = "\n" + tableRow(heads...) + "|" + strings.NewReplacer("l", "---|", "r", "--:|").Replace(align) + "\n"
}

func (p *page) row(cells ...string) { p.add(p.tableHead+tableRow(cells...), 0) }

// itemRow starts with the item's name, kind and title. Without an address, the name must not link by itself.
func (p *page) itemRow(r result.Ref, cells ...string) {
	name := literal(r.Name())
	if link := link(r); link != "" {
		name = "[" + literal(r.Repo) + "#" + strconv.Itoa(r.Number) + "](" + link + ")"
	}
	p.add(p.tableHead+tableRow(append([]string{name, literal(noun(r)), literal(r.Title)}, cells...)...), 1)
}

func (p *page) figures(head string, figures []figure) {
	p.table("rl", "Items", head)
	for _, f := range figures {
		p.row(count(f.Count), literal(f.Label))
	}
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// GitHub finds mentions, references and addresses
// in the rendered text, where backslashes are gone, so only a character parts them.
const zeroWidthSpace = "&#8203;"

var (
	markdownEscapes = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@"+zeroWidthSpace, "#", `\#`+zeroWidthSpace)
	// selfLinking matches the start of an address, an emoji, a GH-12 reference or a commit's hash.
	selfLinking = regexp.MustCompile(`:[/a-z+-]|:\d+:|[wW]{3}\.|[gG][hH]-\d|[0-9a-f]{7}`)
	blockStart  = regexp.MustCompile(`^([-+=:]|\d+[.)])`)
)

// literal returns Markdown that shows untrusted text as it is, in a cell or at the start of a line.
func literal(text string) string {
	text = selfLinking.ReplaceAllStringFunc(markdownEscapes.Replace(inert.Line(text)), func(match string) string {
		return match[:1] + zeroWidthSpace + match[1:]
	})
	if blockStart.MatchString(text) {
		return zeroWidthSpace + text
	}
	return text
}
