package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The action dessant/lock-threads, and the app that it was before.

const (
	daysToLock, mostDaysToLock = 365, 3650
	// The versions from which the action has today's names for its inputs, and locks discussions.
	renamedIn, discussionsIn = 3, 5
)

// lockInputNames maps each input for one kind of thread to its name before the renaming, if it had one.
var lockInputNames = map[string]string{
	"%-inactive-days": "%-lock-inactive-days", "%-comment": "%-lock-comment", "%-lock-reason": "%-lock-reason",
	"exclude-any-%-labels": "%-exclude-labels", "include-any-%-labels": "", "include-all-%-labels": "",
	"add-%-labels": "%-lock-labels", "remove-%-labels": "",
	"exclude-%-created-before": "%-exclude-created-before", "exclude-%-created-after": "",
	"exclude-%-created-between": "", "exclude-%-closed-before": "", "exclude-%-closed-after": "",
	"exclude-%-closed-between": "",
}

func lockThreads(version int) []string {
	if version < discussionsIn {
		return []string{"issue", "pr"}
	}
	return []string{"issue", "pr", "discussion"}
}

func lockInputs(version int) []string {
	patterns := maps.Keys(lockInputNames)
	if version < renamedIn {
		patterns = maps.Values(lockInputNames)
	}
	names := []string{"process-only", "log-output"}
	for _, pattern := range nonBlank(slices.Sorted(patterns)) {
		for _, thread := range lockThreads(version) {
			names = append(names, strings.Replace(pattern, "%", thread, 1))
		}
	}
	return names
}

func entriesOf(list string) []string { return nonBlank(strings.Split(list, ",")) }

// processed returns the kinds of thread that a step works on, in the singular.
func processed(s *oldStep) []string {
	if only := entriesOf(s.inputs["process-only"].text); only != nil {
		return mapped(only, func(name string) string { return strings.TrimSuffix(name, "s") })
	}
	return lockThreads(s.version)
}

func isLockWait(text string, least float64) bool {
	days, err := strconv.ParseFloat(text, 64)
	return err == nil && days >= least && days <= mostDaysToLock
}

// interval reads two dates with a slash between them. The second is zero unless they are that, and in order.
func interval(text string) (start, end time.Time) {
	first, second, _ := strings.Cut(text, "/")
	if start, end = isoDate(first), isoDate(second); start.IsZero() || !start.Before(end) {
		return start, time.Time{}
	}
	return start, end
}

func lockActionRefuses(s *oldStep, in input) bool {
	const mostLabels, longestComment = 30, 10000
	names, threads := entriesOf(in.text), processed(s)
	switch in.name[strings.LastIndex(in.name, "-")+1:] {
	case "days":
		return !isLockWait(in.text, 0)
	case "reason":
		return !slices.Contains([]string{"", "resolved", "off-topic", "too heated", "spam"}, in.text)
	case "before", "after":
		return in.text != "" && isoDate(in.text).IsZero()
	case "between":
		_, end := interval(in.text)
		return in.text != "" && end.IsZero()
	case "labels":
		tooLong := func(name string) bool { return len([]rune(name)) > policyfile.LongestLabel }
		return len(names) > mostLabels || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) ||
			slices.ContainsFunc(names, tooLong)
	case "comment":
		return len([]rune(in.text)) > longestComment
	case "only":
		return len(names) > 1 && s.version < discussionsIn || len(union(threads)) < len(threads) ||
			slices.ContainsFunc(threads, func(t string) bool { return !slices.Contains(lockThreads(s.version), t) })
	case "output":
		return !strings.EqualFold(in.text, "true") && !strings.EqualFold(in.text, "false")
	}
	return false
}

func readLockAction(s *oldStep, _ *original) {
	if s.warnIfUnresolved(s.inputs["process-only"], leftOut) || s.mayNotRun(aboutLock, "locks") {
		return
	}
	for _, thread := range processed(s) {
		if thread == "discussion" {
			s.at.warn("the reaper locks no discussions; for those, keep this step with process-only: discussions")
			continue
		}
		if !s.mayWrite(item.Kind(thread)) {
			return // the action failed at its first such thread, and never came to the next kind
		}
		r := lockReader{inputReader{oldStep: s, kind: item.Kind(thread)}}
		if terms, scopes := r.terms(), r.scopes(); !r.unsure {
			s.addLock(terms, scopes...)
		}
	}
}

// A lockReader reads the action's inputs for one kind of item, by today's names.
type lockReader struct{ inputReader }

func (r *lockReader) get(pattern string) input {
	if r.version < renamedIn {
		pattern = lockInputNames[pattern]
	}
	return r.input(pattern, aboutLock)
}

func (r *lockReader) needs(pattern string) input { return r.require(r.get(pattern)) }

func (r *lockReader) terms() lockTerms {
	terms := lockTerms{after: waitOf(daysToLock), reason: "resolved", message: messageIn(r.get("%-comment").text)}
	if days, given := number(r.needs("%-inactive-days").text); given {
		terms.after = waitOf(days)
	}
	terms.adds = r.labels(r.get("add-%-labels"))
	if in := r.get("%-lock-reason"); in.given() {
		terms.reason = strings.ReplaceAll(in.text, " ", "-")
	}
	if in := r.get("remove-%-labels"); in.text != "" {
		in.at.warn("a lock removes no labels here, so %s is left out", in.name)
	}
	return terms
}

// lastToKeepQuotes finds the one release of version 5 that read lists as version 4 did.
var lastToKeepQuotes = regexp.MustCompile(`\bv?5\.0\.0\b`)

func (r *lockReader) labels(in input) []string {
	uses := field(r.node, "uses")
	old := r.version < discussionsIn || lastToKeepQuotes.MatchString(uses.Value+" "+uses.LineComment)
	return union(nonBlank(mapped(entriesOf(in.text), func(entry string) string {
		name := strings.Trim(entry, `"'`)
		// Such a list went into a search as it stood.
		splits := strings.Contains(in.name, "-any-") && strings.Contains(entry, " ")
		if old && (name != entry || splits) || strings.Contains(entry, "\n") {
			in.at.alert("this version of the action may have misread %q, and locked other items; "+
				"here it is the name of a label", in.at.excerpt(entry))
		}
		return name
	})))
}

// scopes returns the selectors of which an item had to fit one.
func (r *lockReader) scopes() []policy.Selector {
	s := policy.Selector{Kind: r.kind, AllLabels: r.labels(r.needs("include-all-%-labels"))}
	if s.AllLabels == nil {
		s.Labels = r.labels(r.needs("include-any-%-labels"))
	}
	exclude := r.needs("exclude-any-%-labels")
	s.WithoutLabels = nonBlank(strings.Split(strings.Join(r.labels(exclude), "\n"), "\n"))
	warnOfWildcards(exclude.at, s.WithoutLabels)

	// No selector knows the day of a close. But what was opened after a day was also closed after it.
	between, before := r.needs("exclude-%-closed-between"), r.needs("exclude-%-closed-before")
	_, end := interval(between.text)
	switch after := r.needs("exclude-%-closed-after"); {
	case between.blank() && !after.blank():
		after.at.warn("%s has no equivalent, so the step locks no %s", after.name, plural(r.kind))
		return nil
	case !between.blank():
		before = between
		fallthrough
	case !before.blank():
		s.CreatedAfter = cmp.Or(end, isoDate(before.text))
		before.at.warn("%s has no equivalent, so only what was opened from %s on is locked",
			before.name, when.Date(s.CreatedAfter))
	}
	window := func(from, until time.Time) policy.Selector {
		within := s
		within.CreatedAfter, within.CreatedBefore = when.Later(s.CreatedAfter, from), until
		return within
	}
	if start, end := interval(r.needs("exclude-%-created-between").text); !end.IsZero() {
		return []policy.Selector{window(time.Time{}, start), window(end, time.Time{})}
	}
	return []policy.Selector{
		window(isoDate(r.needs("exclude-%-created-before").text), isoDate(r.needs("exclude-%-created-after").text)),
	}
}

var (
	lockKindKeys = []string{
		"daysUntilLock", "skipCreatedBefore", "exemptLabels", "lockLabel", "lockComment", "setLockReason",
	}
	lockKeys = slices.Concat(lockKindKeys, probotTopKeys)
)

// badLockKey returns the first key that the lock app refused, or nil.
func badLockKey(section *yaml.Node, known []string) *yaml.Node {
	for key, node := range policyfile.Fields(section) {
		word := text(node)
		var valid bool
		switch key.Value {
		case "daysUntilLock":
			valid = isLockWait(word, 1)
		case "skipCreatedBefore":
			valid = word == "false" || !isoDate(word).IsZero()
		case "setLockReason", "perform":
			valid = word == "true" || word == "false"
		case "exemptLabels":
			valid = word != "" || node.Kind == yaml.SequenceNode
		case "issues", "pulls":
			if bad := badLockKey(node, lockKindKeys); bad != nil {
				return bad
			}
			valid = node.Kind == yaml.MappingNode
		default:
			valid = word != "" && word != "true"
		}
		if !valid || !slices.Contains(known, key.Value) {
			return key
		}
	}
	return nil
}

func readLockApp(s *oldStep, _ *original) {
	for _, r := range readProbot(s).forKinds(lockKindKeys) {
		terms := lockTerms{
			after: r.wait("daysUntilLock", aboutLock, daysToLock), message: r.message("lockComment", aboutLock),
			adds: nonBlank([]string{r.message("lockLabel", aboutLock)}),
		}
		if r.get("lockComment") == nil {
			terms.message = "This has been quiet since it was closed, so it is now locked. " +
				"For anything related, please open a new issue."
			r.locate("lockComment", aboutLock).note("the app posted a text of its own; this message stands in for it")
		}
		if text(r.get("setLockReason")) != "false" {
			terms.reason = "resolved"
		}
		scope := policy.Selector{
			Kind: r.at.kind, WithoutLabels: r.names("exemptLabels"),
			CreatedAfter: isoDate(text(r.get("skipCreatedBefore"))),
		}
		if warnOfWildcards(r.locate("exemptLabels", aboutLock), scope.WithoutLabels); !r.unsure {
			s.addLock(terms, scope)
		}
	}
}

func (s *oldStep) addLock(terms lockTerms, scopes ...policy.Selector) {
	at := s.at.about(aboutLock)
	if terms.after < oneDay {
		at.note("a lock comes at least 1 day after the close, so a shorter wait becomes 1d")
		terms.after = oneDay
	}
	for _, scope := range scopes {
		o := oldRule{rule: rule{at: at, scope: scope, settings: settings{lock: terms}}}
		if o.cleanSelectors() && policyfile.Possible(o.scope) {
			s.rules = append(s.rules, o)
		}
	}
}
