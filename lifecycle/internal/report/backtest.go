package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A backtestOutline is what a backtest says, in any format that is for people.
type backtestOutline struct {
	frame
	Lead       string // how often each policy is regretted
	SideBySide table  // without rows, unless there are several policies
	Policies   []policyOutline
	Caveats    []string
	MostCloses int // under any one policy
}

type policyOutline struct {
	Name       string
	Waits      string
	Share      string // the headline; empty if no close can be judged
	Headline   string // follows the share
	ByBots     string
	ByKind     table
	Spared     table
	OtherWaits table
	Chart      *chart
	Groups     []closingGroup
}

// A closingGroup lists the closes after which the same thing happened.
type closingGroup = listing[result.Closing]

const (
	caveatsHeading = "What a replay cannot know"
	tallyNote      = "A close is regretted if a person came back to the item, or it was merged. " +
		"The share is of the closes that are a year old, and so have had time to be regretted."
)

var tallyColumns = []string{
	"Share regretted", "Regretted within a year", "Closes a year old", "Closes in all", "Regretted at any time",
	"Later merged",
}

func tallyRow(t result.Tally, name string) namedRow {
	return namedRow{Name: name, Cells: []string{
		regretShare(t), count(t.RegrettedInYear), count(t.Judged), count(t.Closed), count(t.Regretted), count(t.Merged),
	}}
}

func regretShare(t result.Tally) string {
	return cmp.Or(percent("%.0f%%", t.RegrettedInYear, t.Judged), "-")
}

// percent is empty if there is nothing to take a share of.
func percent(format string, part, whole int) string {
	if whole == 0 {
		return ""
	}
	return fmt.Sprintf(format, 100*float64(part)/float64(whole))
}

func outlineBacktest(b *result.Backtest) *backtestOutline {
	origin := describeOrigin(result.Origin{}, b.At) + " Replayed " + plural(b.Items, "item")
	if !b.Since.IsZero() {
		origin += ", back to " + date(b.Since)
	}
	o := &backtestOutline{
		frame:      newFrame(titled("Backtest", b.Targets), origin+".", b.Complete, b.Errors, nil, b.API),
		SideBySide: table{Heading: "Policies side by side", Note: tallyNote, Name: "Policy", Columns: tallyColumns},
		Caveats:    b.Caveats,
	}
	all, tallest := slices.Concat([]result.Outcome{b.Outcome}, b.Compared), 0
	for _, outcome := range all {
		o.MostCloses = max(o.MostCloses, len(outcome.Closes))
		for _, point := range outcome.Curve {
			tallest = max(tallest, point.Judged)
		}
	}
	o.Lead = leastRegretted(all)
	for _, outcome := range all {
		p := outlinePolicy(outcome, tallest)
		if len(all) > 1 {
			o.SideBySide.Rows = append(o.SideBySide.Rows, tallyRow(outcome.Tally, p.Name))
			p.ByKind.Note = "" // The table above has it.
		}
		o.Policies = append(o.Policies, p)
	}
	return o
}

// outlinePolicy scales its chart to tallest, so that the charts of several policies can be compared.
func outlinePolicy(o result.Outcome, tallest int) policyOutline {
	p := policyOutline{
		Name: policyName(o.Policy), Waits: describeWaits(o.Waits), Groups: closingGroups(o),
		ByKind: table{Heading: "By kind", Note: tallyNote, Name: "Kind", Columns: tallyColumns, Rows: []namedRow{
			tallyRow(o.Issues, "issues"), tallyRow(o.PullRequests, "PRs"), tallyRow(o.Tally, "all"),
		}},
	}
	p.Spared = table{
		Heading: "Closes of the other policies that its exemptions avoid", Name: "Spares", Columns: tallyColumns,
	}
	for _, e := range o.Spared {
		p.Spared.Rows = append(p.Spared.Rows, tallyRow(e.Tally, e.Selector))
	}
	p.OtherWaits, p.Chart = otherWaits(o.Curve, tallest)
	switch {
	case o.Closed == 0:
		p.Headline = "It would have closed nothing for inactivity."
	case o.Judged == 0:
		p.Headline = "It would have closed " + plural(o.Closed, "item") + ", all less than a year ago."
	default:
		p.Share = regretShare(o.Tally)
		p.Headline = "regretted within a year: " + count(o.RegrettedInYear) + " of the " + plural(o.Judged, "close") +
			" from at least a year ago. It would have closed " + plural(o.Closed, "item") + " in all."
	}
	if o.ClosedByBots > 0 {
		p.ByBots = "A bot really closed " + plural(o.ClosedByBots, "item") + " with a stale or rotten label. " +
			"The replay cannot see past those closes, so closes and regrets may both be too few."
	}
	return p
}

// otherWaits has the regretted closes at the foot of each bar, where their heights can be compared.
func otherWaits(curve []result.CurvePoint, tallest int) (table, *chart) {
	t := table{
		Heading: "With other waits before stale", Name: "Wait",
		Columns: slices.Concat(tallyColumns[:1], []string{"Share for issues", "Share for PRs"}, tallyColumns[1:4]),
	}
	c := chart{
		Summary: "The closes that are a year old, for each wait before stale. The table after it has the numbers.",
		Layers:  []layer{{"regretted", "regretted within a year"}, {"other", "other closes a year old"}},
	}
	for _, p := range curve {
		days := strconv.FormatFloat(math.Round(p.StaleDays*10)/10, 'f', -1, 64)
		row := namedRow{Name: days + "d", Marked: p.Current, Cells: []string{
			regretShare(p.Tally), regretShare(p.Issues), regretShare(p.PullRequests),
			count(p.RegrettedInYear), count(p.Judged), count(p.Closed),
		}}
		if p.Current {
			row.Name += " (own)"
		}
		t.Rows = append(t.Rows, row)
		c.Bars = append(c.Bars, bar{
			Counts: []int{p.RegrettedInYear, p.Judged - p.RegrettedInYear}, Label: days, Marked: p.Current,
			Tip: days + "d: " + count(p.RegrettedInYear) + " of " + count(p.Judged) + " regretted within a year",
		})
	}
	if len(curve) == 0 || tallest == 0 {
		return t, nil
	}
	return t, c.asColumns(tallest)
}

func closingGroups(o result.Outcome) []closingGroup {
	groups := []closingGroup{
		{Label: "later merged", Tone: grave},
		{Label: "people came back", Tone: caution},
		{Label: "nobody came back", Tone: strong, Sampled: true},
		{Label: "too early to tell", Tone: held, Sampled: true},
	}
	for _, c := range o.Closes {
		// Each close goes to the first group that fits it.
		g := &groups[slices.Index([]bool{!c.MergedAt.IsZero(), c.Regretted, c.Judged, true}, true)]
		g.Items = append(g.Items, c)
	}
	return slices.DeleteFunc(groups, closingGroup.empty)
}

func (p policyOutline) heading(g closingGroup) string {
	return counted("Would have closed under "+p.Name+"; "+g.Label, len(g.Items))
}

// whatFollowed says what really happened after the policy would have closed the item.
func whatFollowed(c result.Closing) string {
	var events []string
	if !c.BackAt.IsZero() {
		events = append(events, "active again on "+date(c.BackAt))
	}
	if !c.MergedAt.IsZero() {
		events = append(events, "merged on "+date(c.MergedAt))
	}
	return series(events)
}

func (o *backtestOutline) writeText(t *terminal) {
	t.heading(strong, o.Lead)
	t.problems(o.frame)
	t.table(o.SideBySide)
	for _, p := range o.Policies {
		t.heading(strong, "Under "+p.Name)
		t.say(faint, "", p.Waits)
		t.say(neutral, "", p.Share+" "+p.Headline)
		t.heading(caution, p.ByBots)
		t.table(p.ByKind)
		t.table(p.Spared)
		t.table(p.OtherWaits)
	}
	t.list(strong, caveatsHeading, o.Caveats)
	for _, p := range o.Policies {
		for _, g := range p.Groups {
			t.heading(g.Tone, p.heading(g))
			listed := g.Items
			if g.Sampled && len(listed) > shortReport {
				listed = listed[:sampleSize]
			}
			for _, c := range listed {
				t.story(c.Ref, strings.TrimSuffix("would have closed on "+date(c.ClosedAt)+"; "+whatFollowed(c), "; "))
			}
			t.more(len(g.Items) - len(listed))
		}
	}
	// The top of a long report has scrolled away.
	if o.MostCloses > shortReport {
		t.heading(neutral, o.Lead)
	}
	t.heading(faint, o.Cost)
}

func (o *backtestOutline) writeMarkdown(p *page) {
	p.paragraph(strong, o.Lead)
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
		p.numbers(policy.Spared)
		p.numbers(policy.OtherWaits)
	}
	p.list(caveatsHeading, o.Caveats)
	for _, policy := range o.Policies {
		for _, g := range policy.Groups {
			p.heading(policy.heading(g))
			p.table("lllll", "Item", "Kind", "Title", "Would have closed", "What really followed")
			for _, c := range g.Items {
				p.itemRow(c.Ref, date(c.ClosedAt), whatFollowed(c))
			}
		}
	}
}

// leastRegretted is a backtest's answer: each policy's regrets, fewest first. It gives
// both counts and shares, since a policy that closes more can have the same share and far more regrets.
func leastRegretted(all []result.Outcome) string {
	var known []result.Outcome
	var unknown []string
	for _, o := range all {
		if o.Judged > 0 {
			known = append(known, o)
		} else {
			unknown = append(unknown, policyName(o.Policy))
		}
	}
	noCloses := "under " + series(unknown) + " no close would be a year old"
	if known == nil {
		return "It is too early to tell what would be regretted: " + noCloses + "."
	}
	slices.SortStableFunc(known, func(a, b result.Outcome) int { return a.RegrettedInYear - b.RegrettedInYear })
	text := "Regretted within a year: " + series(each(known, func(o result.Outcome) string {
		return count(o.RegrettedInYear) + " of " + plural(o.Judged, "close") + " (" + regretShare(o.Tally) + ")" +
			" under " + policyName(o.Policy)
	}))
	if unknown != nil {
		text += "; " + noCloses
	}
	return text + "."
}
