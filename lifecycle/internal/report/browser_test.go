//go:build e2e

package report

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A tab shows one result's page in headless Chromium.
type tab struct {
	testing.TB
	ctx      context.Context
	url      string
	requests atomic.Int32
}

func newTab(t testing.TB, result result.Result) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("this test needs Chromium: %v", err)
	}
	b := &tab{TB: t}
	page := []byte(render(t, result, HTML, Style{}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/favicon.ico" {
			b.requests.Add(1)
		}
		_, _ = w.Write(page)
	}))
	t.Cleanup(server.Close)

	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	t.Cleanup(stop)
	b.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b.url = server.URL
	b.do(chromedp.Navigate(b.url))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func evaluate[T any](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// shows checks the numbers of the visible rows, in order.
func (b *tab) shows(when string, want ...int) {
	b.Helper()
	got := evaluate[[]int](b, `[...document.querySelectorAll('#items tbody tr')]
		.filter(row => row.checkVisibility()).map(row => Number(row.textContent.match(/#(\d+)/)[1]))`)
	if !slices.Equal(got, want) {
		b.Errorf("%s: rows %v, want %v", when, got, want)
	}
}

func sorter(column int) chromedp.CSS {
	return chromedp.CSS(fmt.Sprintf("#items th:nth-child(%d) button", column))
}

const filterBox = chromedp.CSS("#filter")

func TestBrowserFiltersAndSorts(t *testing.T) {
	b := newTab(t, shortPlan())
	b.shows("at first", 7, 2, 3, 10, 5)
	b.do(chromedp.Click(sorter(1)))
	b.shows("by item", 2, 3, 5, 7, 10)
	b.do(chromedp.Click(sorter(5)))
	b.shows("by idle days, the unknown last", 7, 10, 3, 2, 5)
	b.do(chromedp.Click(sorter(5)))
	b.shows("by idle days, reversed", 2, 3, 10, 7, 5)
	b.do(chromedp.SendKeys(filterBox, "ANA sample"))
	b.shows("filtered", 3, 10)
	if got := evaluate[string](b, `document.getElementById('shown').textContent`); got != "2 of 5" {
		t.Errorf("the count says %q", got)
	}
}

func TestBrowserShowsHowARunWentAndTheWayBack(t *testing.T) {
	const inSight = `[...document.querySelectorAll('.notice')]
		.filter(e => e.getBoundingClientRect().bottom < innerHeight).map(e => e.innerText).join('\n')`
	const finished = " It finished at 2030-03-01 03:01 UTC, as the account reaper[bot]."
	runs := map[string]*result.Report{"Nothing failed.": sampleRun(), "2 items failed.": cutShortRun()}
	for verdict, r := range runs {
		b, command := newTab(t, r), strings.Join(r.WayBack.Args, " ")
		got := evaluate[string](b, inSight)
		if !strings.Contains(got, verdict+finished) || !strings.Contains(got, command) {
			t.Errorf("the first screen lacks %q or the command:\n%s", verdict+finished, got)
		}
		b.do(chromedp.EmulateViewport(320, 700), chromedp.Click(chromedp.CSS("#undo pre")))
		b.reaches(`getSelection().toString().trim()`, command)
		b.do(chromedp.Navigate(b.url + "/shared#stage=rotten"))
		b.shows("by the stage before the run", 2)
		b.reaches(`document.querySelector('#items th:nth-child(2)').textContent`, "Stage before")
	}
}

func TestBrowserShowsAHostileTitleAsText(t *testing.T) {
	r := shortPlan()
	r.Items[0].Title = hostile + `<img src="/loaded">`
	b := newTab(t, r)
	got := evaluate[string](b, `document.querySelector('#items bdi').textContent`)
	if got != inert.Line(r.Items[0].Title) {
		t.Errorf("the title shows as %q", got)
	}
	if n := evaluate[int](b, `document.querySelectorAll('body script, img').length`); n > 0 || b.requests.Load() != 1 {
		t.Errorf("%d elements came alive, and %d requests were made", n, b.requests.Load())
	}
}

func TestBrowserNeedsNoScript(t *testing.T) {
	b := newTab(t, bigPlan(250))
	noScripts := emulation.SetScriptExecutionDisabledParams{Value: true}
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, noScripts); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate(b.url))
	visible := evaluate[int](b, `[...document.querySelectorAll('#items tbody tr, input, button')]
		.filter(e => e.checkVisibility()).length`)
	if visible != 250 {
		t.Errorf("%d rows and controls are visible, want the 250 rows alone", visible)
	}
}

func TestBrowserReachesEveryRowOfALongTable(t *testing.T) {
	b := newTab(t, bigPlan(250))
	const rows = `document.querySelectorAll('#items tbody tr').length`
	before := evaluate[int](b, rows)
	b.do(chromedp.Click(chromedp.CSS("#more")))
	if after := evaluate[int](b, rows); before != 200 || after != 250 {
		t.Errorf("%d rows and then %d, want 200 and 250", before, after)
	}
	b.do(chromedp.SendKeys(filterBox, "#249"))
	b.shows("filtered", 249)
}

func TestBrowserFitsAPhone(t *testing.T) {
	results := []result.Result{
		orgPlan(), cutShortRun(), sampleBacktest(), sampleDigest(), sampleOutcomes(), diffForBrowser(), mondayInbox(),
	}
	for _, result := range results {
		b := newTab(t, result)
		b.do(chromedp.EmulateViewport(320, 700))
		if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > 320 {
			t.Errorf("%T is %d pixels wide", result, width)
		}
		evaluate[bool](b, `document.querySelectorAll('details').forEach(d => d.open = true) ?? true`)
		b.reaches(`String(document.documentElement.scrollWidth)`, "320")
		b.reaches(`[...document.querySelectorAll('.scroll')].filter(box => {
			const hint = box.previousElementSibling;
			const cutOff = box.scrollWidth > box.clientWidth + 1;
			return cutOff !== (hint.checkVisibility() && /sideways/.test(hint.innerText));
		}).map(box => box.ariaLabel).join()`, "")
		collisions := evaluate[[]string](b, `[...document.querySelectorAll('svg')].flatMap(chart => {
			const labels = [...chart.querySelectorAll('text[y="100%"]')].filter(label => label.getBBox().width > 0);
			return labels.filter((label, i) => i > 0 &&
				label.getBoundingClientRect().left < labels[i - 1].getBoundingClientRect().right + 2);
		}).map(label => label.textContent)`)
		if len(collisions) > 0 {
			t.Errorf("%T: the labels %q run into others", result, collisions)
		}
	}
}

func TestBrowserLeavesRoomForSentences(t *testing.T) {
	for _, r := range []result.Result{shortPlan(), sampleRun(), sampleBacktest(), sampleOutcomes(), diffForBrowser()} {
		b := newTab(t, r)
		for _, width := range []int64{800, 1000, 1100, 1250, 1400} {
			b.do(chromedp.EmulateViewport(width, 700))
			const cells = `[...document.querySelectorAll(
				'#items td:first-child, #items td.why:not([data-label], :empty)')]`
			if got := evaluate[int](b, `Math.min(...`+cells+`.map(cell => cell.offsetWidth))`); got < 200 {
				t.Errorf("%T at %d pixels: a title or a reason has only %d", r, width, got)
			}
		}
	}
}

func TestBrowserKeepsTheNamesInSightOfATableThatScrolls(t *testing.T) {
	b := newTab(t, sampleBacktest())
	b.do(chromedp.EmulateViewport(320, 700))
	b.reaches(`document.querySelector('.hint').innerText`, "The table scrolls sideways →")
	b.reaches(`(box => {
		box.scrollLeft = 999;
		const left = e => e.getBoundingClientRect().left;
		return [box.scrollLeft > 0, Math.abs(left(box.querySelector('tbody th')) - left(box)) < 1].join();
	})(document.querySelector('.scroll'))`, "true,true")
}

// BenchmarkBrowser times a page of 10,000 items, each step up to the end of its layout.
func BenchmarkBrowser(b *testing.B) {
	page := newTab(b, bigPlan(10_000))
	for _, step := range []struct{ name, script string }{
		{"load", ""},
		{"filter", `filter.value = filter.value ? '' : 'item 7'; filter.dispatchEvent(new Event('input'))`},
		{"sort", `document.querySelector('#items th:nth-child(4) button').click()`},
	} {
		b.Run(step.name, func(b *testing.B) {
			page.TB = b
			for b.Loop() {
				if step.script == "" {
					page.do(chromedp.Navigate(page.url))
				}
				evaluate[int](page, step.script+`; document.body.offsetHeight`)
			}
		})
	}
}
