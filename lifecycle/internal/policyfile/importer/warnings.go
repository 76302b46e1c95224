package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A topic is the key of a rule above which a warning stands.
type topic string

const (
	aboutItems  topic = "match"
	aboutStale  topic = "stale"
	aboutClose  topic = "close"
	aboutRevive topic = "revive"
	aboutLock   topic = "lock"
)

// A location is where a warning belongs, in the original and in the policy.
type location struct {
	*warningList
	file  string
	line  int       // of the original; zero for the whole file
	step  int       // counted from one; zero for the whole policy
	kind  item.Kind // empty for both
	topic topic
}

// onLine keeps the step and the topic. Line zero keeps the line too.
func (at location) onLine(line int) location {
	at.line = cmp.Or(line, at.line)
	return at
}

func (at location) about(t topic) location {
	at.topic = t
	return at
}

type warning struct {
	location
	format  string // the same for every warning of its kind
	args    []any
	text    string
	printed bool
}

// A warningList collects the differences between the original and the policy.
type warningList struct {
	all     []*warning
	seen    map[string]bool
	secrets []string
}

// inFile returns a location in the same file that belongs to no step. Line zero is the whole file.
func (at location) inFile(line int) location {
	return location{warningList: at.warningList, file: at.file, line: line}
}

func (at location) where() string {
	if at.line == 0 {
		return at.file
	}
	return fmt.Sprintf("%s:%d", at.file, at.line)
}

// A place names a location within a warning.
type place string

// seenFrom names the location by as little as tells it from another.
func (at location) seenFrom(other location) place {
	if at.file == other.file {
		return place(fmt.Sprintf("line %d", at.line))
	}
	return place(oneLine(at.where()))
}

// warn records a difference once, however many kinds, repositories or runs of a matrix share it.
func (at location) warn(format string, args ...any) {
	text := oneLine(at.where() + ": " + fmt.Sprintf(format, args...))
	if !at.seen[text] {
		at.seen[text] = true
		at.all = append(at.all, &warning{location: at, format: format, args: args, text: text})
	}
}

// warnOfUnknown is for a key that the old tool passed over. The lead says who lacks it: "the action has no input".
func (at location) warnOfUnknown(lead, key string, known []string) {
	at.warn("%s %s, so it is ignored here too", lead, at.withNearest(key, known))
}

// withNearest quotes a key, and suggests the known one that it may stand for.
func (n *warningList) withNearest(key string, known []string) string {
	key = n.excerpt(key)
	shown := strconv.Quote(key)
	if nearest := spelling.Nearest(key, known); nearest != "" {
		shown += fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return shown
}

// comments returns as YAML the warnings that fit and have not been printed yet.
func (n *warningList) comments(margin string, fits func(location) bool) (comments string) {
	for _, w := range filter(n.all, func(w *warning) bool { return !w.printed && fits(w.location) }) {
		comments, w.printed = comments+margin+"# "+w.text+"\n", true
	}
	return comments
}

// lines returns one for each kind of warning: the first in full, then the line and the names of each other one.
func (n *warningList) lines() []string {
	var firsts []warning
	for _, w := range n.all {
		i := slices.IndexFunc(firsts, func(first warning) bool { return first.format == w.format })
		if i < 0 {
			firsts = append(firsts, *w)
			continue
		}
		first, separator := &firsts[i], ": "
		first.text += "; likewise"
		if w.where() != first.where() {
			first.text += " " + string(w.seenFrom(first.location))
		}
		for j, arg := range w.args {
			if name, ok := arg.(string); ok && arg != first.args[j] {
				first.text, separator = first.text+separator+oneLine(name), ", "
			}
		}
	}
	return mapped(firsts, func(w warning) string { return w.text })
}

var githubToken = regexp.MustCompile(`(?:gh[pousr]|github_pat)_\w{16,}`)

// revealsSecret reports whether text holds a token that was written out in the workflow.
func (n *warningList) revealsSecret(text string) bool {
	const shortest = 8 // anything shorter would also turn up in ordinary words
	return githubToken.MatchString(text) || slices.ContainsFunc(n.secrets, func(secret string) bool {
		return len(secret) >= shortest && strings.Contains(text, secret)
	})
}

// excerpt returns a piece of the original that is short and safe enough for a warning.
func (n *warningList) excerpt(text string) string {
	const longest = 100
	if n.revealsSecret(text) {
		return "***"
	}
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// oneLine keeps text from ending the comment in which it stands.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
