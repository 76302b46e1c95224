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

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
		"plain":           func(text any) string { return inert.Line(fmt.Sprint(text)) },
		"why":             why,
		"remarks":         remarks,
		"count":           count,
		"date":            date,
		"name":            func(r result.Ref) string { return inert.Line(r.Name()) },
		"noun":            func(r result.Ref) string { return inert.Line(noun(r)) },
		"assignees":       assignees,
		"link":            link,
		"answer":          answer,
	}).ParseFS(templateFiles, "web/*.html"))
})

// hashSource allows exactly this inline text under a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// pageData is what the templates are given.
type pageData interface {
	reportPage | backtestOutline | digestOutline | outcomesOutline
}

func writePage[T pageData](w io.Writer, name string, page *T) error {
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
	*result.Item
	Section section
	Idle    string // in days
	Closes  time.Time
}

func (r run) writeHTML(w io.Writer) error {
	page := reportPage{outline: r.outline(), Rows: r.rows}
	if r.Command != result.Undo && len(r.Items) > 0 {
		page.Idle, page.Forecast, page.Calendar = r.idleChart(), r.forecast().chart(), r.calendar()
	}
	return writePage(w, "report.html", &page)
}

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
