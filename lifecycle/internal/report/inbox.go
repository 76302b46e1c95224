package report

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// whyWords say what each group of an inbox holds, and what its wait began with.
var whyWords = map[result.Why]struct {
	meaning, began string
	tone           tone
}{
	result.WhyProtest:    {"someone has commented since a close for inactivity", "protested", grave},
	result.WhyAnswered:   {"the author was asked, and has responded", "answered", caution},
	result.WhyApproved:   {"not merged yet", "approved", good},
	result.WhyUnanswered: {"no word from a maintainer yet", "opened", held},
	result.WhyReview:     {"any other pull request that waits", "last word or push", strong},
	result.WhyBacklog:    {"other issues, and what robots opened; only counted", "", neutral},
}

type inboxOutline struct {
	frame
	at        time.Time
	Summary   string
	Figures   []figure
	RepoTable table
	Groups    []listing[result.Waiting]
}

func outlineInbox(in *result.Inbox) *inboxOutline {
	origin := describeOrigin(in.Origin, in.At) + " Protests are against the closes since " + date(in.Since) + "."
	o := &inboxOutline{
		frame: newFrame(titled("Inbox", in.Targets), origin, in.Complete, in.Errors, in.Warnings, in.API),
		at:    in.At, Summary: "Waiting on the maintainers: " + plural(len(in.Items), "item") + ", and the backlog.",
	}
	repos := table{Heading: byRepository, Name: "Repository"}
	for _, why := range result.Whys {
		words := whyWords[why]
		o.Figures = append(o.Figures, figure{in.Counts[why], string(why) + ": " + words.meaning, words.tone})
		repos.Columns = append(repos.Columns, capital(string(why)))
	}
	for _, items := range runsOf(in.Items, func(a, b result.Waiting) bool { return a.Why == b.Why }) {
		why, words := string(items[0].Why), whyWords[items[0].Why]
		o.Groups = append(o.Groups,
			listing[result.Waiting]{Label: why, Meaning: words.meaning, Tone: words.tone, Items: items})
	}
	counts := tally{}
	for repo, row := range in.ByRepo {
		for why, n := range row {
			counts.add(repo, slices.Repeat([]string{capital(string(why))}, n)...)
		}
	}
	o.RepoTable = repos.filled(counts, result.CompareNames)
	return o
}

// Days is how long the item has waited.
func (o *inboxOutline) Days(w result.Waiting) int { return max(0, int(o.at.Sub(w.Since)/day)) }

func (o *inboxOutline) writeText(t *terminal) {
	t.heading(neutral, o.Summary)
	t.figures(o.Figures)
	t.problems(o.frame)
	for _, g := range o.Groups {
		t.heading(g.Tone, g.heading()+": "+g.Meaning)
		for _, w := range sample(g.Items) {
			t.story(w.Ref, "waiting "+plural(o.Days(w), "day")+"; "+whyWords[w.Why].began+" on "+date(w.Since)+
				"; its author is "+w.Author)
		}
		t.lines(faint, "  ", restOf(len(g.Items)))
	}
	t.table(o.RepoTable)
	t.heading(faint, o.Cost)
}

// restOf tells of the items of a group that are not shown, if there are any.
func restOf(items int) []string {
	if items <= sampleSize {
		return nil
	}
	return []string{"And " + count(items-sampleSize) + " more, which --format html and json list."}
}

// writeMarkdown puts last what can be of any length, so that a page that is cut loses no item.
func (o *inboxOutline) writeMarkdown(p *page) {
	const longestTitle, cutTitle = 800, 80 // in bytes once it is escaped, and in columns; so 50 rows always fit
	p.paragraph(neutral, o.Summary+" "+o.Origin)
	p.figures("Why", o.Figures)
	p.paragraph(bad, o.Incomplete)
	p.list(counted("Warnings", len(o.Warnings)), sample(o.Warnings))
	for _, g := range o.Groups {
		p.heading(g.heading() + ": " + g.Meaning)
		p.table("lllllr", "Item", "Kind", "Title", "Author", "Since", "Days")
		for _, w := range sample(g.Items) {
			if len(literal(w.Title)) > longestTitle {
				w.Title = w.Title[:fitting(w.Title, cutTitle)] + "…"
			}
			p.itemRow(w.Ref, literal(w.Author), date(w.Since), count(o.Days(w)))
		}
		for _, line := range restOf(len(g.Items)) {
			p.paragraph(neutral, line)
		}
	}
	p.list(counted("Errors", len(o.Errors)), sample(o.Errors))
	p.numbers(o.RepoTable)
}

func inboxCutNote(int) string {
	return "\n**Cut to fit.** `--format html` has every item and every repository.\n"
}
