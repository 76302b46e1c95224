package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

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
		"sum":             sum,
		"relativeDay":     relativeDay,
		"sample":          sample[*result.Item],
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

// AllSections has every item, in the order of the text report.
func (r run) AllSections() []section {
	return append(r.stepSections(), section{Label: strings.TrimPrefix(r.notDueLabel(), "with "), Items: r.notDue()})
}

// IdleDays means nothing for an item whose last activity is not known.
func (r run) IdleDays(item *result.Item) int { return max(0, int(r.At.Sub(item.LastActivity)/day)) }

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

// A chart is stacked bars, each with a label.
type chart struct {
	Summary string // for those who cannot see it
	Layers  []layer
	Grid    []gridLine
	Bars    []bar
}

type gridLine struct {
	Y     share
	Count int
}

type bar struct {
	Label  string // on the axis; empty where labels would crowd
	Minor  bool   // its label is left out on a narrow screen
	Tip    string
	Marked bool
	Counts []int // one for each layer

	X, Width, Middle, Top share
	Segments              []segment
}

// asColumns scales the bars to a round number of at least tallest, and stands them on an axis.
func (c *chart) asColumns(tallest int) *chart {
	const gap = 0.2 // of a column's slot
	for _, col := range c.Bars {
		tallest = max(tallest, sum(col.Counts))
	}
	step := gridStep(tallest)
	scale := max(1, (tallest+step-1)/step) * step
	for n := 0; n <= scale; n += step {
		c.Grid = append(c.Grid, gridLine{1 - shareOf(n, scale), n})
	}
	slot := shareOf(1, len(c.Bars))
	for i := range c.Bars {
		col := &c.Bars[i]
		col.X, col.Width, col.Middle = (share(i)+gap/2)*slot, (1-gap)*slot, (share(i)+0.5)*slot
		col.Top, col.Segments = 1-shareOf(sum(col.Counts), scale), stack(c.Layers, col.Counts, scale)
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

type idleSpan struct {
	name  string
	under int // days
}

var idleSpans = []idleSpan{
	{"under 30 days", 30}, {"30–59 days", 60}, {"60–89 days", 90}, {"90–119 days", 120}, {"120–179 days", 180},
	{"180–364 days", 365}, {"1–2 years", 730}, {"over 2 years", math.MaxInt}, {"not known", 0},
}

// IdleChart is the backlog as one bar for each span of idle time, divided by stage.
func (r run) IdleChart() *chart {
	present := r.Totals().Stages
	shown := slices.DeleteFunc(slices.Clone(stages), func(s item.Stage) bool { return present[s] == 0 })
	c := chart{Layers: each(shown, func(s item.Stage) layer { return layer{string(s), string(s)} })}
	counts := each(idleSpans, func(idleSpan) []int { return make([]int, len(shown)) }) // by span, then by stage
	last := -1                                                                         // the last span that has items
	for _, it := range r.Items {
		span := len(idleSpans) - 1
		if !it.LastActivity.IsZero() {
			span = slices.IndexFunc(idleSpans, func(s idleSpan) bool { return r.IdleDays(it) < s.under })
		}
		if stage := slices.Index(shown, it.Stage); stage >= 0 {
			counts[span][stage]++
			last = max(last, span)
		}
	}
	longest := slices.Max(each(counts, sum))
	for i, row := range counts[:last+1] {
		parts := stack(c.Layers, row, longest)
		c.Bars = append(c.Bars, bar{Label: idleSpans[i].name, Tip: byStage(shown, row), Counts: row, Segments: parts})
	}
	return &c
}
