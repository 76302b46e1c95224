package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// The words that the formats share. None of them is escaped: each format does that as it writes.

const day = 24 * time.Hour

// stagesExplained is for a reader who was sent the report and has never met the reaper.
const stagesExplained = "Fresh items are unmarked. Stale ones are marked as idle, " +
	"rotten ones have stayed idle since, and frozen ones never age."

var stages = []item.Stage{item.Fresh, item.Stale, item.Rotten, item.Frozen, item.Closed}

// causeWords says why items of a cause have no step due.
var causeWords = map[step.Cause]string{
	step.CauseIdle:       "not due yet",
	step.CausePolicy:     "the policy takes no further step",
	step.CauseFrozen:     "never ages",
	step.CauseExempt:     "exempt under the policy",
	step.CauseIgnored:    "ignored under the policy",
	step.CauseLocked:     "locked",
	step.CauseArchived:   "in an archived repository",
	step.CauseFull:       "full of comments",
	step.CauseClosed:     "not asked to reopen",
	step.CauseProtest:    "not locked until a protest is answered",
	step.CauseUnanswered: "waiting for Prow",
	step.CauseNotUndone:  "cannot be taken back",
	result.CauseUnread:   "could not be read",
}

// date is empty for the zero time.
func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return when.Date(t)
}

func dateAndTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

var english = message.NewPrinter(language.English)

// count groups the digits: "12,345".
func count(n int) string { return english.Sprint(n) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// series joins words as a sentence does: "a, b and c".
func series(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// byStage leaves out the stages that have no items: "3 fresh and 1 rotten".
func byStage(stages []item.Stage, counts []int) string {
	var parts []string
	for i, n := range counts {
		if n > 0 {
			parts = append(parts, count(n)+" "+string(stages[i]))
		}
	}
	return series(parts)
}

// shortSeries is a series of which only the start is named.
func shortSeries(words []string) string {
	const named = 4
	if len(words) <= named+1 {
		return series(words)
	}
	return strings.Join(words[:named], ", ") + " and " + count(len(words)-named) + " more"
}

// capital is for the report's own words, which are ASCII.
func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// titled names a result and, if it has any, its targets.
func titled(what string, targets []string) string {
	if len(targets) == 0 {
		return what
	}
	return what + " for " + shortSeries(targets)
}

func policyName(file string) string {
	if file == "builtin" {
		return "the built-in policy"
	}
	return file
}

// describeOrigin says for when, under which policy and from what a result was worked out.
func describeOrigin(o result.Origin, at time.Time) string {
	text := "As of " + dateAndTime(at)
	if o.Policy != "" {
		text += ", under " + policyName(o.Policy)
	}
	if !o.Snapshot.IsZero() {
		text += ", from a snapshot of " + dateAndTime(o.Snapshot)
	}
	return text + "."
}

func noun(r result.Ref) string {
	if r.Kind == item.PullRequest {
		return "PR"
	}
	return string(r.Kind)
}

// each returns what f makes of each element.
func each[T, U any](list []T, f func(T) U) (made []U) {
	for _, element := range list {
		made = append(made, f(element))
	}
	return made
}

// runsOf splits a list into runs of neighbours that are alike. Each is compared with the first of its run.
func runsOf[T any](list []T, alike func(first, next T) bool) (runs [][]T) {
	for len(list) > 0 {
		n := 1
		for n < len(list) && alike(list[0], list[n]) {
			n++
		}
		runs, list = append(runs, list[:n]), list[n:]
	}
	return runs
}

func describeCost(u result.Usage) string {
	if u.Requests == 0 {
		return "Cost: no requests to GitHub."
	}
	text := "Cost: " + plural(u.Requests, "request") + " and " + plural(u.Points, "point") + " of GitHub's rate limit"
	if u.PointsLeft != nil {
		text += "; " + plural(*u.PointsLeft, "point") + " left"
	}
	return text + "."
}

// why is the item's reason, and its rule unless that is the default one.
func why(i *result.Item) string {
	if i.Rule == "" || i.Rule == "default" {
		return i.Reason
	}
	return i.Reason + " (rule " + i.Rule + ")"
}

// nextSteps says what follows if nobody acts, or nothing if nothing does.
func nextSteps(i *result.Item) string {
	if i.Next.At.IsZero() {
		return ""
	}
	text := string(i.Next.Action) + " on " + date(i.Next.At)
	if i.Next.Action != item.Close && !i.ClosesAt.IsZero() {
		text += ", close on " + date(i.ClosesAt)
	}
	return text
}

// remarks are the item's notes, and those of its writes that its action does not imply.
func remarks(i *result.Item) []string {
	var remarks, made []string
	for _, w := range i.Writes {
		if i.Status == result.Failed || i.Status == result.Changed {
			names := series(slices.Concat(w.Labels, w.Assignees))
			made = append(made, strings.TrimSpace(w.Op.Past()+" "+names))
		} else if w.Op == step.OpDeleteBranch {
			remarks = append(remarks, "its branch goes too, where that is safe")
		}
	}
	if made != nil {
		remarks = append(remarks, "before the step broke off, the reaper "+series(made))
	}
	return append(remarks, i.Notes...)
}

// urlPunctuation is what net/url may leave as it is, yet would end a link in Markdown.
var urlPunctuation = strings.NewReplacer(
	" ", "%20", `"`, "%22", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C")

// link returns the item's address if it is fit to be a link, and "" if not.
func link(r result.Ref) string {
	u, err := url.Parse(r.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		u.User != nil || inert.Line(r.URL) != r.URL {
		return ""
	}
	return urlPunctuation.Replace(u.String())
}

var actionWords = map[item.Action]struct {
	done    string // as a participle
	meaning string // for a newcomer
	tone    tone
}{
	item.MarkStale:  {"marked stale", "a label and a first notice", caution},
	item.MarkRotten: {"marked rotten", "a label and a last notice", caution},
	item.Close:      {"closed", "", grave},
	item.Revive:     {"revived", "back to fresh", good},
	item.Freeze:     {"frozen", "never to age", good},
	item.Reopen:     {"reopened", "", good},
	item.Remind:     {"reminded", "a comment, outside the closing cycle", caution},
	item.Lock:       {"locked", "closed and quiet for long", grave},
	item.Restore:    {"restored", "what the reaper did is taken back", good},
}

func participle(a item.Action) string { return cmp.Or(actionWords[a].done, string(a)) }
