package report

import (
	"io"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func (b backtest) writeText(t *terminal) {
	o := b.outline()
	t.top(o.frame)
	t.problems(o.frame)
	t.table(o.SideBySide)
	for _, p := range o.Policies {
		t.heading(strong, "Under "+p.Name)
		t.say(faint, "", p.Waits)
		t.say(neutral, "", p.Share+" "+p.Headline)
		t.heading(caution, p.ByBots)
		t.table(p.ByKind)
		t.table(p.OtherWaits)
	}
	t.list(strong, caveatsHeading, o.Caveats)
	for _, p := range o.Policies {
		for _, g := range p.Groups {
			t.heading(g.Tone, p.heading(g))
			t.closings(g)
		}
	}
	// The top of a long report has scrolled away.
	if slices.ContainsFunc(b.Compared, hasManyCloses) || hasManyCloses(b.Outcome) {
		for _, p := range o.Policies {
			t.heading(neutral, "Under "+p.Name+": "+strings.TrimSpace(p.Share+" "+p.Headline))
		}
	}
	t.heading(faint, o.Cost)
	t.annotate(o.frame)
}

func hasManyCloses(o result.Outcome) bool { return len(o.Closes) > shortReport }

func (t *terminal) closings(g closingGroup) {
	listed := g.Closes
	if !g.Regretted && len(listed) > shortReport {
		listed = listed[:sampleSize]
	}
	for _, c := range listed {
		story := "would have closed on " + date(c.ClosedAt)
		if followed := whatFollowed(c); followed != "" {
			story += "; " + followed
		}
		t.story(c.Ref, story)
	}
	t.more(len(g.Closes) - len(listed))
}

func (b backtest) markdown(yield func(block) bool) {
	o, p := b.outline(), &page{yield: yield}
	p.title(o.Title)
	p.paragraph(neutral, o.Origin+" "+o.Cost)
	p.paragraph(bad, o.Incomplete)
	p.problems(o.frame)
	p.numbers(o.SideBySide)
	for _, policy := range o.Policies {
		p.heading("Under " + policy.Name)
		p.paragraph(neutral, policy.Waits)
		p.paragraph(strong, policy.Share+" "+policy.Headline)
		p.paragraph(neutral, policy.ByBots)
		policy.ByKind.Heading = ""
		p.numbers(policy.ByKind)
		p.numbers(policy.OtherWaits)
	}
	p.list(caveatsHeading, o.Caveats)
	for _, policy := range o.Policies {
		for _, g := range policy.Groups {
			p.heading(policy.heading(g))
			p.table("lllll", "Item", "Kind", "Title", "Would have closed", "What really followed")
			for _, c := range g.Closes {
				p.itemRow(c.Ref, date(c.ClosedAt), whatFollowed(c))
			}
		}
	}
}

func (b backtest) writeHTML(w io.Writer) error { return writePage(w, "backtest.html", b.outline()) }

// HasCloses reports whether any policy would have closed an item.
func (o *backtestOutline) HasCloses() bool {
	return slices.ContainsFunc(o.Policies, func(p policyOutline) bool { return len(p.Groups) > 0 })
}
