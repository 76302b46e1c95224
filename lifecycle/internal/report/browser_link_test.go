//go:build e2e

package report

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func TestBrowserShowsAllThatALinkCounts(t *testing.T) {
	b := newTab(t, orgPlan())
	const filtered = "#repository=acme/repo-2&kind=PR&filter=sample&closes-on=2030-01-01&sort=item"
	for page, c := range map[string]struct{ link, address, shown string }{
		"/total":      {".figures a", "#sort=item&outcome=would+be+marked+stale", "3 of 78"},
		"/repository": {"#repos tbody a", "#sort=item&repository=acme%2Frepo-12", "12 of 78"},
	} {
		b.do(chromedp.Navigate(b.url + page + filtered))
		b.reaches(`document.querySelector('`+c.link+`').hash`, c.address)
		b.do(chromedp.Click(chromedp.CSS(c.link)))
		b.reaches(`location.hash + ' ' + shown.textContent`, c.address+" "+c.shown)
	}
}

func TestBrowserLeadsFromTheCalendarToTheRest(t *testing.T) {
	r := bigPlan(23) // 12 close on the first day, one on each of the next 10, and the last never
	for i, it := range r.Items {
		it.ClosesAt = inDays(1 + max(0, i-11))
	}
	r.Items[22].ClosesAt = time.Time{}
	r.Items[0].Title = "Broken since " + date(inDays(20))
	b := newTab(t, r)
	b.reaches(`[...document.querySelectorAll('.calendar a[href^="#"]')].map(link => link.textContent).join('\n')`,
		"and 2 more: see all 12 in the table below\nAnd 3 more by 2030-03-12, in the table below.")
	b.do(chromedp.SendKeys(filterBox, "nothing has this"), chromedp.Click(chromedp.CSS(".calendar > p a")))
	b.shows("after the days listed", 20, 21, 22)
	b.do(chromedp.Click(chromedp.CSS(".calendar summary")), chromedp.Click(chromedp.CSS(".calendar li:last-child a")))
	b.reaches(`document.querySelector('.filtered').textContent`,
		"The table of items is filtered to 12 of 23 rows. Closes on: 2030-03-02. The totals are not filtered.")
	b.do(chromedp.Click(chromedp.CSS("#clear")))
	b.reaches(controls, "|||23 of 23")
}
