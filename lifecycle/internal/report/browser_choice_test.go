//go:build e2e

package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// middleOf returns where an element is on the screen.
func (b *tab) middleOf(selector string) (x, y float64) {
	b.Helper()
	at := evaluate[[]float64](b, fmt.Sprintf(
		`(box => [box.x + box.width / 2, box.y + box.height / 2])(document.querySelector(%q).getBoundingClientRect())`,
		selector))
	return at[0], at[1]
}

// namesIn gives the names that a list of boxes shows.
func namesIn(list string) string {
	return `[...document.querySelectorAll('#` + list + ` [type=checkbox]')]
		.filter(box => box.checkVisibility()).map(box => box.value).join()`
}

func TestBrowserKeepsTheListUnderThePointer(t *testing.T) {
	b := newTab(t, sampleDigest())
	for name, scroll := range map[string]string{
		"at-the-top":  `scrollTo(0, 0)`,                                       // a notice appears above the list
		"at-the-list": `document.getElementById('controls').scrollIntoView()`, // the page becomes too short
	} {
		b.do(chromedp.Navigate(b.url + "/" + name))
		evaluate[bool](b, scroll+`; true`)
		b.do(chromedp.MouseClickXY(b.middleOf("#repository summary")))
		first := chromedp.MouseClickXY(b.middleOf("#repository label:nth-child(1)"))
		second := chromedp.MouseClickXY(b.middleOf("#repository label:nth-child(2)"))
		b.do(first, second)
		if got := evaluate[int](b, `document.querySelectorAll('#repository :checked').length`); got != 2 {
			t.Errorf("%s: %d repositories are ticked, want 2", name, got)
		}
	}
}

func TestBrowserSearchesTheRepositories(t *testing.T) {
	b := newTab(t, manyRepos())
	b.do(chromedp.Focus(chromedp.CSS("#repository summary")), chromedp.KeyEvent(kb.Enter))
	b.reaches(`document.activeElement.ariaLabel`, "Search in Repository")
	b.do(chromedp.KeyEvent("O-133"))
	b.reaches(namesIn("repository"), "acme/repo-133")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.shows("the only match", 133)
	b.do(chromedp.KeyEvent("-19" + kb.ArrowDown + kb.ArrowDown + " "))
	b.shows("and the second match of another search", 133, 190)
}

func digestOfPeople() *result.Report {
	r := bigPlan(4)
	for i, people := range []string{"zoe ben", "Ben benita", "ana cy ben", "cy"} {
		names := strings.Fields(people)
		r.Items[i].Author, r.Items[i].Assignees, r.Items[i].ClosesAt = names[0], names[1:], inDays(i)
	}
	r.KeepClosingWithin(60 * day)
	return r
}

func TestBrowserChoosesPeopleExactly(t *testing.T) {
	b := newTab(t, digestOfPeople())
	for key, want := range map[string][]int{"ben": {1, 3}, "cy": {3}, "(nobody)": {4}} {
		b.do(chromedp.Navigate(b.url + "/" + key + "#assignees=" + key))
		b.shows("assigned to "+key, want...)
	}
	b.do(chromedp.Navigate(b.url))
	evaluate[bool](b, `document.querySelector('#author summary').click() ?? true`)
	b.reaches(namesIn("author"), "ana,Ben,cy,zoe")
	b.do(chromedp.Click(chromedp.CSS("#assignees summary")))
	b.reaches(namesIn("assignees"), "(nobody),ben,benita,cy")
	b.do(chromedp.Click(chromedp.CSS("#assignees [value=benita]")),
		chromedp.Click(chromedp.CSS("#assignees [value=cy]")))
	b.shows("assigned to either", 2, 3)
}

func TestBrowserNamesEachExportApart(t *testing.T) {
	const long = "acme/customer-facing-platform-infrastructure-services-"
	r := digestOfPeople()
	for i, repo := range []string{long + "billing", long + "search", "acme/a.b", "acme/a-b"} {
		r.Items[i].Repo = repo
	}
	b := newTab(t, r)
	views := map[string]string{} // by the file's name
	for i, c := range []struct{ view, word string }{
		{"repository=" + long + "billing", "billing"}, {"repository=" + long + "search", "search"},
		{"repository=acme/a.b", "a-b"}, {"repository=acme/a-b", "a-b"},
		{"author=cy", "cy"}, {"assignees=cy", "cy"},
	} {
		b.do(chromedp.Navigate(fmt.Sprint(b.url, "/", i, "#", c.view)))
		name, _ := b.export(func() { b.do(chromedp.Click(chromedp.CSS("#export"))) })
		if other, taken := views[name]; taken || !strings.Contains(name, c.word) {
			t.Errorf("%s is saved as %s, which should hold %q and not be the name for %q", c.view, name, c.word, other)
		}
		views[name] = c.view
	}
}
