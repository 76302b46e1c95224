package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

//go:embed web
var web embed.FS

// inline joins files of web/ as a browser hashes them: a checkout's CRLF has become LF by then.
func inline(names ...string) (text string) {
	for _, name := range names {
		file, _ := web.ReadFile("web/" + name) // It is embedded.
		text += strings.ReplaceAll(string(file), "\r\n", "\n")
	}
	return text
}

var templates = sync.OnceValue(func() *template.Template {
	style, script := inline("page.css"), inline("view.js", "table.js", "filters.js", "export.js")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(script)
	return template.Must(template.New("").Funcs(template.FuncMap{
		"securityPolicy":  func() string { return policy },
		"style":           func() template.CSS { return template.CSS(style) },
		"script":          func() template.JS { return template.JS(script) },
		"stagesExplained": func() string { return stagesExplained },
		"plain":           func(text any) string { return inert.Line(fmt.Sprint(text)) },
		"steps":           func(fate string) []string { return strings.SplitAfter(inert.Line(fate), ", ") },
		"lines":           linesOf,
		"why":             why,
		"remarks":         remarks,
		"count":           count,
		"date":            date,
		"name":            func(r result.Ref) string { return inert.Line(r.Name()) },
		"noun":            func(r result.Ref) string { return inert.Line(noun(r)) },
		"assignees":       assignees,
		"link":            link,
		"answer":          answer,
	}).ParseFS(web, "web/*.html"))
})

// hashSource allows exactly this inline text under a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type itemRow struct {
	*result.Item
	Section section
	Idle    string // in days
	Closes  time.Time
}

func (r run) HasCharts() bool { return r.Command != result.Undo && len(r.Items) > 0 }

func (r run) Rows() iter.Seq[itemRow] { return r.rows }

// rows yields every item in the order of the text report, one at a time to spare memory.
func (r run) rows(yield func(itemRow) bool) {
	notDue := section{Label: strings.TrimPrefix(r.notDueLabel(), "with "), Items: r.notDue()}
	for _, s := range append(r.stepSections(), notDue) {
		for _, item := range s.Items {
			row := itemRow{Item: item, Section: s, Closes: r.ClosingTime(item)}
			if days, known := r.idleDays(item); known {
				row.Idle = count(days)
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r run) idleDays(item *result.Item) (days int, known bool) {
	return max(0, int(r.At.Sub(item.LastActivity)/day)), !item.LastActivity.IsZero()
}

// Charts are laid out in percentages rather than in a scaled drawing, so that
// their text keeps its size from a phone to a wide screen.

// A share is a part of a chart's width or height, from 0 to 1.
type share float64

func (s share) String() string { return strconv.FormatFloat(100*float64(s), 'f', 2, 64) + "%" }

func shareOf(part, whole int) share { return share(part) / share(max(whole, 1)) }

// A layer is one kind of thing that bars count. Its class gives it its colour.
type layer struct{ Class, Name string }

// A segment is a layer's part of one bar.
type segment struct {
	Class       string
	Start, Size share
}

func stack(layers []layer, counts []int, scale int) (segments []segment) {
	below := 0
	for i, n := range counts {
		if n > 0 {
			segments = append(segments, segment{layers[i].Class, shareOf(below, scale), shareOf(n, scale)})
		}
		below += n
	}
	return segments
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// A columnChart is stacked columns over a labelled axis.
type columnChart struct {
	Summary string // for those who cannot see it
	Layers  []layer
	Grid    []gridLine
	Columns []column
}

type gridLine struct {
	Y     share
	Count int
}

type column struct {
	Label  string // on the axis; empty where labels would crowd
	Minor  bool   // its label is left out on a narrow screen
	Tip    string
	Marked bool
	counts []int // one for each layer

	X, Width, Middle, Top share
	Segments              []segment
}

// layOut scales the columns to a round number of at least tallest, and places them.
func (c *columnChart) layOut(tallest int) *columnChart {
	const gap = 0.2 // of a column's slot
	for _, col := range c.Columns {
		tallest = max(tallest, sum(col.counts))
	}
	step := gridStep(tallest)
	scale := max(1, (tallest+step-1)/step) * step
	for n := 0; n <= scale; n += step {
		c.Grid = append(c.Grid, gridLine{1 - shareOf(n, scale), n})
	}
	slot := shareOf(1, len(c.Columns))
	for i := range c.Columns {
		col := &c.Columns[i]
		col.X, col.Width, col.Middle = (share(i)+gap/2)*slot, (1-gap)*slot, (share(i)+0.5)*slot
		col.Top, col.Segments = 1-shareOf(sum(col.counts), scale), stack(c.Layers, col.counts, scale)
		for j, s := range col.Segments {
			col.Segments[j].Start = max(0, 1-s.Start-s.Size) // SVG counts from the top
		}
	}
	return c
}

// gridStep returns the least of 1, 2, 5, 10, 20 and so on that reaches tallest in five steps.
func gridStep(tallest int) int {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if 5*step >= tallest {
				return step
			}
		}
	}
}

// An idleChart is the backlog as one bar for each span of idle time, divided by stage.
type idleChart struct {
	Layers []layer
	Bars   []idleBar
}

type idleBar struct {
	Span     string
	Total    int
	Summary  string
	Segments []segment
}

type idleSpan struct {
	name  string
	under int // days
}

var idleSpans = []idleSpan{
	{"under 30 days", 30}, {"30–59 days", 60}, {"60–89 days", 90}, {"90–119 days", 120}, {"120–179 days", 180},
	{"180–364 days", 365}, {"1–2 years", 730}, {"over 2 years", math.MaxInt}, {"not known", 0},
}

func (r run) IdleChart() *idleChart {
	present := r.Totals().Stages
	shown := slices.DeleteFunc(slices.Clone(stages), func(s item.Stage) bool { return present[s] == 0 })
	c := idleChart{Layers: each(shown, func(s item.Stage) layer { return layer{string(s), string(s)} })}
	counts := each(idleSpans, func(idleSpan) []int { return make([]int, len(shown)) }) // by span, then by stage
	for _, it := range r.Items {
		span := len(idleSpans) - 1
		if days, known := r.idleDays(it); known {
			span = slices.IndexFunc(idleSpans, func(s idleSpan) bool { return days < s.under })
		}
		if stage := slices.Index(shown, it.Stage); stage >= 0 {
			counts[span][stage]++
		}
	}
	longest := slices.Max(each(counts, sum))
	for i, span := range idleSpans {
		summary := byStage(shown, counts[i])
		c.Bars = append(c.Bars, idleBar{span.name, sum(counts[i]), summary, stack(c.Layers, counts[i], longest)})
	}
	for len(c.Bars) > 0 && c.Bars[len(c.Bars)-1].Total == 0 {
		c.Bars = c.Bars[:len(c.Bars)-1]
	}
	return &c
}
