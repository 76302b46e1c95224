package sweep_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Each part of a random policy comes with a meaning of its own, so that no property takes the rules' word for it.

type selector struct {
	yaml string
	fits func(*subject) bool
}

// closeLabel is the label that a close puts on.
const closeLabel = "reaped"

var (
	everything = selector{"{}", func(*subject) bool { return true }}
	kept       = selector{"{labels: [keep]}", func(s *subject) bool { return s.HasLabel("keep") }}
	assigned   = selector{"{assignees: [bo]}", func(s *subject) bool { return len(s.Assignees) > 0 }}
	inArea     = selector{`{labels: ["area/*"], without-labels: [keep]}`, func(s *subject) bool {
		return s.HasLabel("area/ui") && !s.HasLabel("keep")
	}}
	selectors = []selector{
		kept, kept, inArea, inArea, assigned,
		{"{labels: [reaped]}", func(s *subject) bool { return s.HasLabel(closeLabel) }},
		{"{kind: pr, draft: true}", func(s *subject) bool { return s.Draft }},
		{"{kind: pr}", func(s *subject) bool { return s.Kind == item.PullRequest }},
		{`{milestones: ["*"]}`, func(s *subject) bool { return s.Milestone != "" }},
		{"{upvotes: 5, pinned: false}", func(s *subject) bool { return s.Upvotes >= 5 }},
		{"{opened-by: others, auto-merge: true}", func(s *subject) bool {
			return s.AutoMerge && !maintains(s.Author)
		}},
		{"{state: closed}", func(s *subject) bool { return s.Closed }},
		{"{state: open, kind: pr}", func(s *subject) bool { return !s.Closed && s.Kind == item.PullRequest }},
		{"{waiting-on: author}", (*subject).waitsOnAuthor},
		{"{waiting-on: maintainers}", func(s *subject) bool { return !s.waitsOnAuthor() }},
		{"{waiting-on: maintainers, kind: issue}", func(s *subject) bool {
			return s.Kind == item.Issue && !s.waitsOnAuthor()
		}},
	}
)

func anyFits(selectors []selector, s *subject) bool {
	return slices.ContainsFunc(selectors, func(sel selector) bool { return sel.fits(s) })
}

// A wait is written as in a policy, or in a marker.
type wait string

const forever = 100 * 365 * day

func (w wait) length() time.Duration {
	switch w {
	case "never":
		return forever
	case "skip", "":
		return 0
	}
	hours, _ := time.ParseDuration(strings.Replace(string(w), "d", "h", 1))
	return either(strings.HasSuffix(string(w), "d"), 24*hours, hours)
}

type rule struct {
	match                      selector
	stale, rotten, close, lock wait
	staleLabel                 string
	narrow                     bool // hardly anything counts under it
}

type reminder struct {
	name    string
	match   selector
	after   wait
	changes string // and any other keys
}

var reminders = []reminder{
	{"ping", everything, "3d", ""},
	{"sort", everything, "8d", ", add-labels: [area/ui]"},
	{"retriage", kept, "8d", ", add-labels: [area/ui], remove-labels: [keep]"},
	{"free", assigned, "3d", ", unassign: true"},
	{"nag", assigned, "3d", ", repeat: 8d"},
	{"drop", assigned, "8d", `, follows: nag, unassign: ["b*"]`},
	{"welcome", inArea, "1h", ", repeat: never"},
}

// terms are a random policy.
type terms struct {
	// These stay for a whole history. P9 changes them on a copy.
	prow, freeze           bool
	activity               []string
	activityBy             string
	reviveBy, reopen, save string
	extras                 bool // steps have labels and messages of their own
	hides, deletes         bool
	ignore                 []selector
	reminders              []reminder
	layer                  string // where the lifecycle's keys stand: "top", "per-repo" or "repo-file"
	limit                  string
	needsInfo              wait // before its close; empty without the key

	// These change when the policy does.
	exempt []selector
	rules  []rule // the last is the default
}

func some[T any](t *rapid.T, label string, from []T, counts ...int) (drawn []T) {
	for range pick(t, label+"s", counts...) {
		drawn = append(drawn, pick(t, label, from...))
	}
	return drawn
}

var everyKind = []string{"comment", "review", "push", "edit", "triage"}

// withOtherWaysOut returns terms under which other acts, of other people, may keep an item open.
func (c terms) withOtherWaysOut(t *rapid.T) terms {
	c.freeze = !oneIn(t, 4, "no freezing")
	c.activity = pick(t, "activity", everyKind, everyKind, everyKind, everyKind[:1], everyKind[1:], nil)
	c.activityBy = pick(t, "activity by", "anyone", "anyone", "anyone", "author, maintainers", "author, assignees")
	c.reviveBy = pick(t, "revive", "anyone", "author", "command")
	c.reopen = pick(t, "reopen", "", "", "author", "anyone")
	c.save = pick(t, "save", "anyone", "anyone", "anyone", "author", "maintainers", "")
	c.ignore = some(t, "ignore", selectors, 0, 0, 0, 1)
	return c
}

func drawTerms(t *rapid.T) terms {
	c := terms{
		prow:   oneIn(t, 4, "prow"),
		extras: oneIn(t, 2, "extras"), hides: oneIn(t, 3, "hides"), deletes: oneIn(t, 2, "deletes"),
		layer: pick(t, "layer", "top", "top", "per-repo", "repo-file"), limit: "unlimited",
	}.withOtherWaysOut(t)
	if !c.prow {
		c.needsInfo = pick[wait](t, "needs-info", "", "", "", "5d", "12d")
	}
	for _, r := range reminders {
		if oneIn(t, 5, "reminder") {
			c.reminders = append(c.reminders, r)
		}
	}
	return c.revised(t)
}

// revised returns terms with other waits and labels, and sometimes with other selectors.
func (c terms) revised(t *rapid.T) terms {
	c.rules = slices.Clone(c.rules)
	if c.rules == nil || oneIn(t, 3, "new selectors") {
		c.exempt, c.rules = some(t, "exempt", selectors, 0, 0, 1, 2), nil
		for _, match := range append(some(t, "rule", selectors, 0, 1, 2), everything) {
			c.rules = append(c.rules, rule{match: match})
		}
	}
	for i := range c.rules {
		r := &c.rules[i]
		r.stale = pick[wait](t, "stale", "10d", "20d", "36h", "10d", "36h", "10d", "never")
		r.rotten = pick[wait](t, "rotten", "5d", "12d", "skip", "5d", "skip", "5d", "never")
		r.close = pick[wait](t, "close", "5d", "12d", "1h", "5d", "1h", "5d", "never")
		r.lock, r.staleLabel = "never", "lifecycle/stale"
		if !c.prow {
			r.lock = pick[wait](t, "lock", "never", "1d", "7d", "15d")
			r.staleLabel = pick(t, "stale label", r.staleLabel, r.staleLabel, r.staleLabel, "dormant")
		}
	}
	return c
}

func list[T any](entries []T, yaml func(T) string) string {
	var texts []string
	for _, entry := range entries {
		texts = append(texts, yaml(entry))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (c terms) ruleKeys(r rule, closeKeys string) string {
	var stale, lock string
	if c.extras {
		stale, lock = ", add-labels: [quiet], remove-labels: [bug]", ", message: Locked., add-labels: [locked]"
		closeKeys += ", add-labels: [reaped], remove-labels: [quiet]"
	}
	return fmt.Sprintf("stale: {after: %s, label: %s%s}, rotten: %s, close: {after: %s%s}, lock: {after: %s%s}",
		r.stale, r.staleLabel, stale, r.rotten, r.close, closeKeys, r.lock, lock)
}

// yaml returns the central policy, and the own file of acme/app.
func (c terms) yaml() (central, own string) {
	last, deletes := len(c.rules)-1, fmt.Sprint("delete-branch: ", c.deletes)
	match := func(s selector) string { return s.yaml }
	layer := strings.Join([]string{
		c.ruleKeys(c.rules[last], either(c.layer == "top", ", "+deletes, "")),
		fmt.Sprintf("revive: {by: %s%s}", c.reviveBy,
			either(c.extras, ", message: Thanks., add-labels: [bug], remove-labels: [quiet]", "")),
		fmt.Sprintf("freeze: %v, activity: [%s], activity-by: [%s]",
			c.freeze, strings.Join(c.activity, ", "), c.activityBy),
		"messages: " + either(c.extras, `{lock-warning: "Zu am {{.LockDate}}.", taken-back: Nein.}`, "{}"),
		"needs-info: " + either(c.needsInfo == "", "off", "{label: needs-info, close: "+string(c.needsInfo)+"}"),
		"exempt: " + list(c.exempt, match), "ignore: " + list(c.ignore, match),
		"rules: " + list(c.rules[:last], func(r rule) string {
			const narrow = ", activity: [edit], activity-by: [assignees], revive: {by: command}, freeze: false"
			return fmt.Sprintf("{match: %s, %s%s}", r.match.yaml, c.ruleKeys(r, ""), either(r.narrow, narrow, ""))
		}),
		"reminders: " + list(c.reminders, func(r reminder) string {
			keys := either(c.has("nag"), r.changes, strings.Replace(r.changes, ", follows: nag", "", 1))
			return fmt.Sprintf("{name: %s, match: %s, after: %s, message: Hi.%s}", r.name, r.match.yaml, r.after, keys)
		}),
	}, ", ")
	top := fmt.Sprintf("mode: %s, limit: %s, hide-old-notices: %v, reopen-on-comment: [%s], commands: {save: [%s]}",
		either(c.prow, "prow", "direct"), c.limit, c.hides, c.reopen, c.save)
	// Should a layer be lost, these waits break the promises at once.
	hasty := fmt.Sprintf("repo-file: reaper.yaml, stale: 1h, rotten: 1h, close: {after: 1h, %s}", deletes)
	switch c.layer {
	case "per-repo":
		return fmt.Sprintf("{%s, %s, per-repo: {acme/app: {%s}}}", top, hasty, layer), ""
	case "repo-file":
		return fmt.Sprintf("{%s, %s}", top, hasty), "{" + layer + "}"
	}
	return fmt.Sprintf("{%s, %s}", top, layer), ""
}

func (c terms) has(name string) bool {
	return slices.ContainsFunc(c.reminders, func(r reminder) bool { return r.name == name })
}

// counts reports whether the deed is certainly activity.
func (c terms) counts(s *subject, d deed) bool {
	kinds, by := c.activity, c.activityBy
	if s.HasLabel(needsInfoLabel) {
		kinds, by = everyKind, "author, maintainers"
	}
	onOwnItem := d.who == s.Author && d.text != forgedMarker
	return slices.Contains(kinds, d.kind) && (d.byPerson() || onOwnItem) &&
		(by == "anyone" || d.kind == "push" || d.who == s.Author ||
			maintains(d.who) && strings.Contains(by, "maintainers") ||
			slices.Contains(s.Assignees, d.who.Login) && strings.Contains(by, "assignees"))
}

// A selection is what the selectors make of an item.
type selection struct {
	rule            int
	exempt, ignored bool
}

// selections returns the selection as if it were not closed, and as it is. A close is
// finished and taken back under the rule that began it, so a write may go by either.
func (c terms) selections(s *subject) (both [2]selection) {
	bare := s.copy()
	bare.Closed = false
	bare.Labels = slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool { return label == closeLabel })
	for i, s := range []*subject{bare, s} {
		first := slices.IndexFunc(c.rules, func(r rule) bool { return r.match.fits(s) })
		if c.needsInfo != "" && s.HasLabel(needsInfoLabel) {
			first = needsInfoRule
		}
		both[i] = selection{first, anyFits(c.exempt, s), anyFits(c.ignore, s)}
	}
	return both
}

// needsInfoRule stands for the rule that the key needs-info puts before all others.
const needsInfoRule = -1

func (c terms) ruleOf(s selection) rule {
	if s.rule != needsInfoRule {
		return c.rules[s.rule]
	}
	last := c.rules[len(c.rules)-1]
	return rule{stale: "never", rotten: "skip", close: c.needsInfo, lock: last.lock, staleLabel: needsInfoLabel}
}

// shortest returns a wait of the item's rule.
func (c terms) shortest(s *subject, of func(rule) wait) time.Duration {
	both := c.selections(s)
	return min(of(c.ruleOf(both[0])).length(), of(c.ruleOf(both[1])).length())
}

func (c terms) exempts(s *subject) bool { return c.selections(s)[0].exempt }

func (c terms) ignores(s *subject) bool {
	return c.selections(s)[0].ignored && c.selections(s)[1].ignored
}

// restarts reports whether a change moved the item to another rule, or ended an exemption or an ignore.
func (c terms) restarts(before, after *subject) bool {
	from, to := c.selections(before), c.selections(after)
	moved := func(a, b selection) bool { return a.rule != b.rule || a.exempt && !b.exempt || a.ignored && !b.ignored }
	return moved(from[0], to[0]) && moved(from[1], to[1])
}

func isMark(label string) bool {
	return label == "lifecycle/stale" || label == "lifecycle/rotten" || label == "dormant" || label == needsInfoLabel
}
