package report

import (
	"bufio"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A block is a piece of Markdown after which a page may be cut.
type block struct {
	text  string
	items int // how many it lists
}

func writeBlocks(w io.Writer, blocks iter.Seq[block]) error {
	out := bufio.NewWriter(w)
	for b := range blocks {
		if _, err := out.WriteString(b.text); err != nil {
			return err
		}
	}
	return out.Flush()
}

// A page hands out blocks for as long as they are wanted.
type page struct {
	yield func(block) bool
	full  bool
	// A heading and a table's head go out with what follows them, so that no page ends on one.
	opening, tableHead string
}

func (p *page) add(text string, items int) {
	p.full = p.full || !p.yield(block{p.opening + text, items})
	p.opening, p.tableHead = "", ""
}

func (p *page) title(text string) { p.opening += "## " + literal(text) + "\n" }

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

// itemRow starts with the item's name, kind and title.
func (p *page) itemRow(r result.Ref, cells ...string) {
	p.add(p.tableHead+tableRow(append([]string{refCell(r), literal(noun(r)), literal(r.Title)}, cells...)...), 1)
}

func (p *page) figures(head string, figures []figure) {
	p.table("rl", "Items", head)
	for _, f := range figures {
		p.row(count(f.Count), literal(f.Label))
	}
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// refCell links the item's name. Without an address, the name must not link by itself.
func refCell(r result.Ref) string {
	if link := link(r); link != "" {
		return "[" + literal(r.Repo) + "#" + strconv.Itoa(r.Number) + "](" + link + ")"
	}
	return literal(r.Name())
}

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
