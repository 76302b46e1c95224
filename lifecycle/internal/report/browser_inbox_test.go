//go:build e2e

package report

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// mondayInbox has nothing approved. Two of its authors are named like groups.
func mondayInbox() *result.Inbox {
	in := &result.Inbox{
		Version: result.Version, At: sampleNow, Since: inDays(-30), Complete: true,
		Origin: result.Origin{Targets: []string{"acme"}, Policy: "policy.yaml"},
		Counts: map[result.Why]int{result.WhyBacklog: 40},
		ByRepo: map[string]map[result.Why]int{"acme/app": {result.WhyBacklog: 40}, "acme/lib": {}},
	}
	add := func(repo string, number int, why result.Why, days int, author string) {
		ref := sampleRef(number, "Sample item")
		ref.Repo = repo
		in.Items = append(in.Items, result.Waiting{Ref: ref, Author: author, Why: why, Since: inDays(-days)})
		in.Counts[why]++
		in.ByRepo[repo][why]++
	}
	add("acme/app", 7, result.WhyProtest, 3, "zoe")
	add("acme/lib", 5, result.WhyAnswered, 95, "ana")
	add("acme/app", 2, result.WhyAnswered, 9, "anabel")
	add("acme/app", 1, result.WhyUnanswered, 1200, "backlog")
	add("acme/lib", 4, result.WhyUnanswered, 20, "ana")
	add("acme/app", 6, result.WhyReview, 300, "approved")
	return in
}

func TestBrowserLeadsToEachGroupOfAnInbox(t *testing.T) {
	b := newTab(t, mondayInbox())
	b.shows("the most urgent first", 7, 5, 2, 1, 4, 6)
	b.reaches(`[...document.querySelectorAll('.figures li')]
		.map(total => total.querySelector('b').textContent + (total.querySelector('a') ? ' linked' : '')).join()`,
		"1 linked,2 linked,0,2 linked,1 linked,40")
	for place, want := range map[string][]int{"1": {7}, "2": {5, 2}, "4": {1, 4}, "5": {6}} {
		b.do(chromedp.Click(chromedp.CSS(".figures li:nth-child(" + place + ") a")))
		b.shows("total "+place, want...)
	}
	b.do(chromedp.Click(chromedp.CSS("#repos a[href$=lib]")))
	b.shows("all of one repository", 5, 4)
}

func TestBrowserFiltersSortsAndExportsAnInbox(t *testing.T) {
	b := newTab(t, mondayInbox())
	b.do(chromedp.Click(sorter(3)))
	b.shows("the longest wait first", 1, 6, 5, 4, 2, 7)
	b.do(chromedp.Click(sorter(4)))
	b.shows("the fewest days first", 7, 2, 4, 5, 6, 1)
	b.do(chromedp.Click(chromedp.CSS("#author summary")),
		chromedp.Click(chromedp.CSS("[value=ana]")), chromedp.Click(chromedp.CSS("[value=backlog]")))
	b.shows("of two authors", 4, 5, 1)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=why]"), "u"))
	name, rows := b.export(func() { b.do(chromedp.Click(chromedp.CSS("#export"))) })
	const site = "https://github.example/acme/app/"
	want := [][]string{
		{"Repository", "Number", "Kind", "Title", "URL", "Why", "Since", "Days", "Author"},
		{"acme/lib", "4", "PR", "Sample item", site + "pull/4", "unanswered", "2030-02-09", "20", "ana"},
		{"acme/app", "1", "issue", "Sample item", site + "issues/1", "unanswered", "2026-11-17", "1200", "backlog"},
	}
	if diff := cmp.Diff(want, rows); diff != "" || !strings.HasPrefix(name, "reaper-inbox-for-acme-2030-03-01-0300-") {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestBrowserShowsTheTitlesOfAnInboxAsText(t *testing.T) {
	in := mondayInbox()
	in.Items[0].Title, in.Items[0].Author, in.Items[1].Title = hostile+markupInText, markupInText, "=1+1"
	b := newTab(t, in)
	b.reaches(`document.querySelector('#items bdi').textContent`, inert.Line(in.Items[0].Title))
	b.reaches(`document.querySelector('#author label').textContent`, markupInText)
	if n := evaluate[int](b, `document.querySelectorAll('body script, img').length`); n > 0 || b.requests.Load() != 1 {
		t.Errorf("%d elements came alive, and %d requests were made", n, b.requests.Load())
	}
	_, rows := b.export(func() { b.do(chromedp.Click(chromedp.CSS("#export"))) })
	if len(rows) != 7 || rows[2][3] != "'=1+1" {
		t.Errorf("the export is %q", rows)
	}
}

func TestBrowserKeepsTheColumnsOfAnInboxAt1000Pixels(t *testing.T) {
	b := newTab(t, mondayInbox())
	b.do(chromedp.EmulateViewport(1000, 700))
	b.reaches(`String(new Set([...items.rows].map(row => row.cells[3].getBoundingClientRect().x)).size)`, "1")
}
