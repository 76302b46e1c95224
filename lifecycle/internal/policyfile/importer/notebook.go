package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A topic is the key of a rule above which a note stands.
type topic string

const (
	aboutItems  topic = "match"
	aboutStale  topic = "stale"
	aboutClose  topic = "close"
	aboutRevive topic = "revive"
)

// A place is where a note belongs, in the original and in the policy.
type place struct {
	line  int            // of the original; zero for the whole file
	step  int            // counted from one; zero for the whole policy
	kind  lifecycle.Kind // empty for both
	topic topic
}

func (p place) on(line int) place { p.line = cmp.Or(line, p.line); return p }

func (p place) about(t topic) place { p.topic = t; return p }

type note struct {
	place
	format  string // the same for every note of its kind
	args    []any
	text    string
	printed bool
}

// A notebook collects the differences between the original and the policy.
type notebook struct {
	file    string
	notes   []note
	said    map[string]bool
	secrets []string
}

// warn records a difference once, however many kinds or runs of a matrix share it.
func (n *notebook) warn(at place, format string, args ...any) {
	where := n.file
	if at.line > 0 {
		where = fmt.Sprintf("%s:%d", n.file, at.line)
	}
	text := oneLine(where + ": " + fmt.Sprintf(format, args...))
	if n.said == nil {
		n.said = map[string]bool{}
	}
	if !n.said[text] {
		n.said[text] = true
		n.notes = append(n.notes, note{place: at, format: format, args: args, text: text})
	}
}

// sort puts the notes in the order of the original's lines.
func (n *notebook) sort() {
	slices.SortStableFunc(n.notes, func(a, b note) int { return a.line - b.line })
}

// take returns the notes that fit and have not been printed yet.
func (n *notebook) take(fits func(place) bool) []string {
	var texts []string
	for i := range n.notes {
		if note := &n.notes[i]; !note.printed && fits(note.place) {
			note.printed = true
			texts = append(texts, note.text)
		}
	}
	return texts
}

// warnings returns a line for each kind of note: the first in full, then the line and the names of each other one.
func (n *notebook) warnings() []string {
	var firsts []note
	for _, note := range n.notes {
		i := slices.IndexFunc(firsts, note.sameKind)
		if i < 0 {
			firsts = append(firsts, note)
			continue
		}
		var names []string
		for j, arg := range note.args {
			if name, ok := arg.(string); ok && arg != firsts[i].args[j] {
				names = append(names, oneLine(name))
			}
		}
		firsts[i].text += "; likewise"
		if note.line != firsts[i].line {
			firsts[i].text += fmt.Sprintf(" line %d", note.line)
		}
		if names != nil {
			firsts[i].text += ": " + strings.Join(names, ", ")
		}
	}
	var texts []string
	for _, note := range firsts {
		texts = append(texts, note.text)
	}
	return texts
}

func (a note) sameKind(b note) bool { return a.format == b.format }

var githubToken = regexp.MustCompile(`(?:gh[pousr]|github_pat)_\w{16,}`)

// keepSecret keeps a token that was written out in the workflow from being printed.
func (n *notebook) keepSecret(token string) {
	const shortest = 8 // anything shorter would also turn up in ordinary words
	if len(token) >= shortest {
		n.secrets = append(n.secrets, token)
	}
}

func (n *notebook) revealsSecret(text string) bool {
	return githubToken.MatchString(text) ||
		slices.ContainsFunc(n.secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

// excerpt returns a piece of the original that is short and safe enough for a warning.
func (n *notebook) excerpt(text string) string {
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
