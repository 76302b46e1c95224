//go:build e2e

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestBrowserWorksByKeyboard(t *testing.T) {
	b := newTab(t, shortPlan())
	for tabs := 0; evaluate[string](b, `document.activeElement.id`) != "filter"; tabs++ {
		if tabs > 20 {
			t.Fatal("Tab does not reach the filter")
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.do(chromedp.KeyEvent("idle"))
	b.shows("filtered", 2, 3, 10)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Tab + "f"))
	b.shows("and only the fresh", 3, 10)
	b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 4) + kb.Enter + " "))
	b.shows("by item, reversed", 10, 3)
	if got := evaluate[string](b, `document.querySelector('[aria-sort=descending]').textContent`); got != "Item" {
		t.Errorf("%q is announced as sorted", got)
	}
}

func TestBrowserCopiesTheUndoCommandByKeyboard(t *testing.T) {
	r := sampleRun()
	b, command := newTab(t, r), strings.Join(r.WayBack.Args, " ")
	b.do(chromedp.Focus(chromedp.CSS(".figures li:last-child a")), chromedp.KeyEvent(kb.Tab))
	b.reaches(`getSelection().toString()`, command)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.reaches(`document.querySelector('#undo [role=status]').textContent`, "Copied.")
	b.do(chromedp.Focus(filterBox))
	paste := input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}}
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, paste); err != nil {
		t.Fatal(err)
	}
	b.reaches(`filter.value`, command)
}

// manyRepos has one item in each of 200 repositories.
func manyRepos() *result.Report {
	r := bigPlan(200)
	for _, it := range r.Items {
		it.Repo = fmt.Sprint("acme/repo-", it.Number)
	}
	return r
}

func TestBrowserSkipsToTheExport(t *testing.T) {
	for _, r := range []result.Result{manyRepos(), sampleRun(), sampleOutcomes(), diffForBrowser()} {
		b := newTab(t, r)
		b.do(chromedp.Navigate(b.url+"/sorted#sort=item"), chromedp.KeyEvent(kb.Tab+kb.Tab))
		b.reaches(focused+` + getComputedStyle(document.activeElement).clipPath`, "Skip to “Export CSV”none")
		_, rows := b.export(func() { b.do(chromedp.KeyEvent(kb.Enter + kb.Enter)) })
		b.reaches(`location.hash + ' ' + shown.textContent`, fmt.Sprintf("#sort=item %d of %[1]d", len(rows)-1))
	}
}

func TestBrowserPassesManyRepositoriesInOneTab(t *testing.T) {
	b := newTab(t, manyRepos())
	for tabs := 0; evaluate[string](b, focused) != "export"; tabs++ {
		if tabs > 35 {
			t.Fatal("Tab does not reach the export")
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
}

func TestBrowserChoosesRepositoriesByKeyboard(t *testing.T) {
	b := newTab(t, orgPlan())
	b.do(chromedp.Focus(chromedp.CSS("#repos tbody a")), chromedp.KeyEvent(kb.End+kb.Enter))
	b.shows("the last of the table", 100)
	b.reaches(focused, "items-heading")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter + kb.Tab + kb.ArrowDown + " " + kb.Escape))
	b.shows("and the second of the list", 201, 200, 100)
	b.reaches(focused+` + repository.open`, "2 chosenfalse")
}
