package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"strings"
	"sync"
	"time"
)

var (
	//go:embed web/*.html
	templateFiles embed.FS
	//go:embed web/page.css
	styleFile string
	//go:embed web/table.js
	scriptFile string
)

var templates = sync.OnceValue(func() *template.Template {
	// A browser hashes what it has parsed, in which a checkout's CRLF has become LF.
	style, script := strings.ReplaceAll(styleFile, "\r\n", "\n"), strings.ReplaceAll(scriptFile, "\r\n", "\n")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(script)
	return template.Must(template.New("").Funcs(template.FuncMap{
		"securityPolicy":  func() string { return policy },
		"style":           func() template.CSS { return template.CSS(style) },
		"script":          func() template.JS { return template.JS(script) },
		"stagesExplained": func() string { return stagesExplained },
		"plain":           func(text any) string { return Plain(fmt.Sprint(text)) },
		"why":             (*Item).why,
		"remarks":         (*Item).remarks,
		"count":           count,
		"date":            date,
		"name":            func(r Ref) string { return Plain(r.Name()) },
		"noun":            func(r Ref) string { return Plain(r.noun()) },
		"wait":            CurvePoint.wait,
		"cells":           Tally.cells,
		"link":            Ref.link,
	}).ParseFS(templateFiles, "web/*.html"))
})

// hashSource allows exactly this inline text under a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func writePage[T reportPage | backtestPage](w io.Writer, name string, page *T) error {
	out := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(out, name, page); err != nil {
		return err
	}
	return out.Flush()
}

type reportPage struct {
	*outline
	Idle     *idleChart
	Forecast *columnChart
	Calendar *calendar
	Rows     iter.Seq[itemRow]
}

// An itemRow is one item in the page's table.
type itemRow struct {
	*Item
	Section section
	Idle    string // in days
	Closes  time.Time
}

func (r *Report) writeHTML(w io.Writer) error {
	page := reportPage{outline: r.outline(), Rows: r.rows}
	if r.Command != Undo && len(r.Items) > 0 {
		page.Idle, page.Forecast, page.Calendar = r.idleChart(), r.forecastChart(), r.calendar()
	}
	return writePage(w, "report.html", &page)
}

// rows yields every item in the order of the text report, one at a time to spare memory.
func (r *Report) rows(yield func(itemRow) bool) {
	for _, s := range append(r.stepSections(), section{Label: strings.TrimPrefix(r.notDueLabel(), "with "), Items: r.notDue()}) {
		for _, item := range s.Items {
			row := itemRow{Item: item, Section: s, Closes: r.closingTime(item)}
			if days, known := r.idleDays(item); known {
				row.Idle = count(days)
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r *Report) idleDays(item *Item) (days int, known bool) {
	return max(0, int(r.At.Sub(item.LastActivity)/day)), !item.LastActivity.IsZero()
}

// A calendar lists the first days on which items close.
type calendar struct {
	Days  []closingDay
	Later int       // how many items close after those days
	Last  time.Time // when the last of them does
}

type closingDay struct {
	At    time.Time
	When  string // relative to the report
	Count int
	First []Ref // the first few
	More  int
}

func (r *Report) calendar() *calendar {
	const daysListed = 8
	closing := r.closingItems()
	var c calendar
	for i, item := range closing {
		at := r.closingTime(item)
		if i == 0 || date(at) != date(c.Days[len(c.Days)-1].At) {
			if len(c.Days) == daysListed {
				c.Later, c.Last = len(closing)-i, r.closingTime(closing[len(closing)-1])
				break
			}
			c.Days = append(c.Days, closingDay{At: at, When: relativeDay(r.At, at)})
		}
		d := &c.Days[len(c.Days)-1]
		d.Count++
		if len(d.First) < sampleSize {
			d.First = append(d.First, item.Ref)
		} else {
			d.More++
		}
	}
	return &c
}

type backtestPage struct {
	*backtestOutline
	Columns []string
	Curve   *columnChart
	Points  []CurvePoint
}

func (b *Backtest) writeHTML(w io.Writer) error {
	page := backtestPage{backtestOutline: b.outline(), Columns: tallyColumns, Curve: b.curveChart(), Points: b.Curve}
	return writePage(w, "backtest.html", &page)
}
