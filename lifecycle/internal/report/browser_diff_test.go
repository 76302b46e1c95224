//go:build e2e

package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const markupInText = `<img src="/loaded"> <script>alert(1)</script>`

// diffForBrowser has markup in a title, a cause and a comment.
func diffForBrowser() *result.Diff {
	closing := func(days int) result.Fate {
		next := step.Due{Action: item.MarkRotten, At: inDays(days - 30)}
		return result.Fate{Action: item.MarkStale, Next: next, ClosesAt: inDays(days)}
	}
	changed := func(number int, change result.Change, why string, before, after result.Fate) result.ChangedItem {
		ref := sampleRef(number, markupInText)
		return result.ChangedItem{Ref: ref, Change: change, Why: why, Before: before, After: after}
	}
	never, longCause := result.Fate{Action: item.None}, strings.Repeat("a wait has changed, ", 20)+markupInText
	return &result.Diff{
		At: sampleNow, Complete: true, From: "old.yaml", Compared: 40,
		Origin:   result.Origin{Targets: []string{"acme/app"}, Policy: "policy.yaml"},
		Comments: []result.CommentChange{{About: "The stale notice", Before: "Idle.", After: "Hello,\n" + hostile}},
		Items: []result.ChangedItem{
			changed(9, result.WillClose, "an exemption is gone", never, closing(60)),
			changed(3, result.Sooner, longCause, closing(90), closing(40)),
			changed(4, result.Sooner, longCause, closing(90), closing(50)),
			changed(1, result.Spared, "a new exemption", closing(60), never),
		},
	}
}

func TestBrowserShowsADiff(t *testing.T) {
	b := newTab(t, diffForBrowser())
	b.shows("worst first", 9, 3, 4, 1)
	b.reaches(`[...document.querySelectorAll('.figures b')].map(count => count.textContent).join()`, "1,2,0,1,0")
	b.reaches(`document.querySelector('#items bdi').textContent`, markupInText)
	comments := evaluate[[]string](b, `[...document.querySelectorAll('blockquote')].map(quote => quote.innerText)`)
	firstLine, _, _ := strings.Cut(hostile, "\r")
	start := "Hello,\n" + inert.Line(firstLine)
	if len(comments) != 2 || comments[0] != "Idle." || !strings.HasPrefix(comments[1], start) {
		t.Errorf("the comments show as %q", comments)
	}
	if n := evaluate[int](b, `document.querySelectorAll('body script, img').length`); n > 0 || b.requests.Load() != 1 {
		t.Errorf("%d elements came alive, and %d requests were made", n, b.requests.Load())
	}

	b.do(chromedp.Click(chromedp.CSS(".figures li:nth-child(2) a")))
	b.shows("those that close sooner", 3, 4)
	name, rows := b.export(func() { b.do(chromedp.Click(chromedp.CSS("#export"))) })
	const after = "stale now, rotten on 2030-03-11, close on 2030-04-10"
	const named = "reaper-change-of-policy-for-acme-app-2030-03-01-0300-sooner-"
	if !strings.HasPrefix(name, named) || !slices.Contains(rows[1], after) {
		t.Errorf("%s holds %q", name, rows)
	}

	for _, width := range []int64{1280, 320} {
		b.do(chromedp.EmulateViewport(width, 700))
		b.reaches(`(box => String(box.scrollWidth - box.clientWidth))(document.querySelector('#causes .scroll'))`, "0")
	}
}
