package report

import (
	"fmt"
	"strings"
)

func (b *Backtest) writeText(t *terminal) error {
	o := b.outline()
	t.say(strong, "", o.Title)
	t.say(faint, "", o.Origin)
	t.heading(neutral, o.Scope)
	t.figures(o.Figures)
	if o.Incomplete != "" {
		t.heading(bad, o.Incomplete)
	}
	t.list(bad, "Errors", o.Errors)
	if o.Policies != nil {
		t.put("")
		t.say(strong, tallyLead(tallyColumns), "Policy")
		for _, row := range o.Policies {
			t.say(neutral, tallyLead(row[1:]), row[0])
		}
	}
	t.list(strong, caveatsHeading, o.Caveats)
	for _, g := range o.Groups {
		t.closings(g)
	}
	t.footer(len(b.Closes), o.Figures, o.Cost)
	t.annotate("error", o.Errors)
	return t.out.Flush()
}

// tallyLead aligns a row's numbers. The policy comes after them, where its name may be of any length.
func tallyLead(cells []string) string {
	var lead strings.Builder
	for i, cell := range cells {
		fmt.Fprintf(&lead, "  %*s", max(len(tallyColumns[i]), len("999,999")), cell)
	}
	return lead.String() + "  "
}

func (t *terminal) closings(g closingGroup) {
	t.heading(g.Tone, g.heading())
	listed := g.Closes
	if !g.Regretted && len(listed) > shortReport {
		listed = listed[:sampleSize]
	}
	for _, c := range listed {
		t.ref(c.Ref)
		story := "would have closed on " + date(c.ClosedAt)
		if whatFollowed := c.whatFollowed(); whatFollowed != "" {
			story += "; " + whatFollowed
		}
		t.say(neutral, detailIndent, story)
		if link := c.link(); link != "" {
			t.say(faint, detailIndent, link)
		}
	}
	t.more(len(g.Closes) - len(listed))
}
