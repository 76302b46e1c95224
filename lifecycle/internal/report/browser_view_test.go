//go:build e2e

package report

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"
)

// reaches waits until an expression has the wanted value, since the address changes in its own time.
func (b *tab) reaches(expression, want string) {
	b.Helper()
	var got string
	for range 200 {
		if got = evaluate[string](b, expression); got == want {
			return
		}
		time.Sleep(25 * time.Millisecond)
	}
	b.Fatalf("%s is %q, want %q", expression, got, want)
}

const focused = `document.activeElement.id || document.activeElement.textContent`

// controls gives the filter's words, the repository, the kind, and the count of rows.
const controls = `[filter.value, document.querySelector('#repository summary').textContent.replace(/^any$/, ''),
	document.querySelector('[name=kind]').value, shown.textContent].join('|')`

func TestBrowserLeadsFromARepositoryToItsItems(t *testing.T) {
	b := newTab(t, orgPlan())
	const first = `document.querySelector('#repos tbody tr').innerText`
	b.reaches(first, "acme/repo-12\t2\t0\t0\t0\t12")
	b.do(chromedp.Click(chromedp.CSS("#repos th:last-child button")))
	b.reaches(first, "acme/repo-1\t0\t0\t0\t0\t1")
	b.do(chromedp.Click(chromedp.CSS("#repos tbody a")))
	b.reaches(controls, "|acme/repo-1||1 of 78")
	b.shows("after the click", 100)
	b.reaches(focused, "items-heading")
}

func TestBrowserCombinesFilters(t *testing.T) {
	b := newTab(t, orgPlan())
	b.do(chromedp.Click(chromedp.CSS("#repos tbody a")), chromedp.SendKeys(chromedp.CSS("[name=kind]"), "P"))
	b.reaches(controls, "|acme/repo-12|PR|6 of 78")
	b.do(chromedp.Click(chromedp.CSS("#repository summary")), chromedp.Click(chromedp.CSS("[value='acme/repo-2']")))
	b.reaches(`decodeURIComponent(location.hash)`, "#kind=PR&repository=acme/repo-2&repository=acme/repo-12")
	b.reaches(controls, "|2 chosen|PR|7 of 78")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=outcome]"), "w"))
	b.shows("those of them that would be marked", 1210)
	name, rows := b.export(func() { b.do(chromedp.Click(chromedp.CSS("#export"))) })
	const want = "reaper-plan-for-acme-2030-03-01-0300-acme-repo-2-acme-repo-12-pr-would-be-marked-stale-"
	if !strings.HasPrefix(name, want) || len(rows) != 2 {
		t.Errorf("%s has %d rows, want %s… with 2", name, len(rows), want)
	}
}

func TestBrowserOpensASharedAddressAtItsItems(t *testing.T) {
	b := newTab(t, orgPlan())
	b.do(chromedp.EmulateViewport(1280, 400))
	const notices = `[...document.querySelectorAll('.filtered')].filter(e => e.checkVisibility())
		.map(e => (e.getBoundingClientRect().top > 0 ? 'in sight: ' : 'above: ') + e.textContent).join('\n')`
	b.reaches(notices, "")
	b.do(chromedp.Navigate(b.url + "/shared#repository=acme/repo-9&repository=acme/repo-10&filter=sample"))
	const said = "The table of items is filtered to 19 of 78 rows. Repository: acme/repo-9, acme/repo-10. " +
		"Words: sample. The totals are not filtered."
	b.reaches(notices, "above: "+said+"\nin sight: "+said)
	b.reaches(focused, "items-heading")
}

func TestBrowserListsTheItemsBehindEachOutcome(t *testing.T) {
	b := newTab(t, sampleOutcomes())
	for count, want := range map[string][]int{
		"marked": {4, 7, 8, 9, 10, 11, 12, 1, 2, 3}, "rescued": {11, 12, 1, 2}, "closed": {4, 7, 8, 9, 10},
		"reopened": {10}, "protest": {7, 4},
	} {
		b.do(chromedp.Click(chromedp.CSS("[data-value=" + count + "] a")))
		b.shows(count, want...)
		b.reaches(`document.querySelector('[data-value=`+count+`] b').textContent`, strconv.Itoa(len(want)))
	}
}

// export returns the name and the rows of the file that an act saves.
func (b *tab) export(act func()) (name string, rows [][]string) {
	b.Helper()
	folder := b.TempDir()
	downloads := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}
	if _, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, downloads); err != nil {
		b.Fatal(err)
	}
	act()
	var saved []byte
	for tries := 0; len(saved) == 0 && tries < 400; tries++ {
		time.Sleep(25 * time.Millisecond)
		if files, _ := filepath.Glob(filepath.Join(folder, "*.csv")); files != nil {
			name = filepath.Base(files[0])
			saved, _ = os.ReadFile(files[0])
		}
	}
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(saved), "\ufeff"))).ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	return name, rows
}

func TestBrowserFiltersExactly(t *testing.T) {
	r := orgPlan()
	r.Items[1].Repo, r.Items[2].Repo = "acme/app", "acme/app-web" // #200 and #201
	b := newTab(t, r)
	for words, want := range map[string][]int{
		"repo-1": {100}, "ACME/repo-1": {100}, "app": {200}, "app-w": {201},
		"#100": {100}, "repo-3#301": {301}, "(": {},
	} {
		b.do(chromedp.SendKeys(filterBox, words))
		b.shows(words, want...)
		b.do(chromedp.Click(chromedp.CSS("#clear")))
	}
	b.do(chromedp.SendKeys(filterBox, "repo-3"), chromedp.SendKeys(chromedp.CSS("[name=kind]"), "i"))
	b.shows("the issues of repo-3", 301)
}

func TestBrowserKeepsTheViewInTheAddress(t *testing.T) {
	b := newTab(t, orgPlan())
	b.do(chromedp.SendKeys(filterBox, "repo-3"), chromedp.SendKeys(chromedp.CSS("[name=kind]"), "P"))
	b.do(chromedp.Click(sorter(1)))
	const address = "#filter=repo-3&kind=PR&sort=item"
	b.reaches(`location.hash`, address)

	b.do(chromedp.Navigate(b.url+"/elsewhere"), chromedp.Navigate(b.url+"/shared"+address))
	b.reaches(controls, "repo-3||PR|2 of 78")
	b.shows("from the address", 300, 302)

	b.do(chromedp.Navigate(b.url + "/other#repository=acme/gone&sort=nonsense"))
	b.reaches(controls, "|acme/gone||0 of 78")
}

func TestBrowserGoesBack(t *testing.T) {
	b := newTab(t, orgPlan())
	back := func() { evaluate[bool](b, `setTimeout(() => history.back()) > 0`) }
	b.do(chromedp.SendKeys(filterBox, "repo-3"), chromedp.SendKeys(chromedp.CSS("[name=kind]"), "P"))
	b.do(chromedp.Navigate(b.url + "/an-item"))
	back()
	time.Sleep(time.Second) // A page that is being replaced cannot be asked.
	b.reaches(controls, "repo-3||PR|2 of 78")
	back()
	b.reaches(controls, "repo-3|||3 of 78")
	back()
	b.reaches(controls, "|||78 of 78")
}

func TestBrowserExportsTitlesAsText(t *testing.T) {
	r := bigPlan(300)
	titles := map[string]string{
		`=HYPERLINK("http://x.invalid")`: `'=HYPERLINK("http://x.invalid")`, "+1": "'+1", "-v fails": "'-v fails",
		"@SUM(A1)": "'@SUM(A1)", "a;=1+1": "a;'=1+1", "1/2": "'1/2", `漢字, "quoted"`: `漢字, "quoted"`,
	}
	want := map[string]string{}
	for title, exported := range titles {
		item := r.Items[2*len(want)]
		item.Title, want[item.URL] = title, exported
	}
	b := newTab(t, r)
	_, rows := b.export(func() {
		b.do(chromedp.SendKeys(chromedp.CSS("[name=kind]"), "i"), chromedp.Click(chromedp.CSS("#export")))
	})
	if len(rows) != 1+150 {
		t.Fatalf("got %d rows, want the heads and the 150 issues", len(rows))
	}
	got := map[string]string{}
	for _, row := range rows[1:] {
		if !strings.HasPrefix(row[3], "Sample item") {
			got[row[4]] = row[3]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBrowserPrintsOnlyTheStartOfALongTable(t *testing.T) {
	b := newTab(t, bigPlan(1200))
	evaluate[bool](b, `dispatchEvent(new Event('beforeprint'))`)
	b.reaches(controls, "|||1,200 of 1,200, the first 500 shown")
	evaluate[bool](b, `dispatchEvent(new Event('afterprint'))`)
	b.reaches(controls, "|||1,200 of 1,200, the first 200 shown")
}

func TestBrowserListsTheClosesOfEachPolicy(t *testing.T) {
	b := newTab(t, sampleBacktest())
	b.shows("both policies", 4, 7, 9, 11, 9)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=policy]"), "g"))
	b.shows("the second", 9)
	b.do(chromedp.Navigate(b.url + "/shared#policy=policy.yaml&within-a-year=regretted"))
	b.shows("those that the share counts", 4)
}
