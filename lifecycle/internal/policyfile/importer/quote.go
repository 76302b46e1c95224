package importer

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// This file spells values as YAML, in the way that a person would.

var (
	plainWord = regexp.MustCompile(`^\pL[\pL\d_./-]*(?: [\pL\d_./-]+)*$`)
	// keyword finds the words that some reader of YAML takes for other than text.
	keyword = regexp.MustCompile(`(?i)^(?:true|false|null|yes|no|on|off|y|n)$`)
)

func quote(text string) string {
	if plainWord.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text) // Go's escapes are all YAML's too
}

// quoteList returns "" for an empty list.
func quoteList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "[" + strings.Join(mapped(names, quote), ", ") + "]"
}

func quoteSelector(s policy.Selector) string {
	if len(s.AllLabels) == 1 && s.Labels == nil {
		s.Labels, s.AllLabels = s.AllLabels, nil
	}
	date := func(t time.Time) string {
		switch {
		case t.IsZero():
			return ""
		case t.Truncate(time.Duration(oneDay)).Equal(t):
			return t.Format(time.DateOnly)
		}
		return strconv.Quote(t.Format(time.RFC3339Nano))
	}
	draft := ""
	if s.Draft != nil {
		draft = strconv.FormatBool(*s.Draft)
	}
	return flow([]entry{
		{"repos", quoteList(s.Repos)}, {"kind", string(s.Kind)},
		{"labels", quoteList(s.Labels)}, {"all-labels", quoteList(s.AllLabels)},
		{"without-labels", quoteList(s.WithoutLabels)}, {"milestones", quoteList(s.Milestones)},
		{"assignees", quoteList(s.Assignees)}, {"types", quoteList(s.Types)}, {"draft", draft},
		{"created-after", date(s.CreatedAfter)}, {"created-before", date(s.CreatedBefore)},
	})
}

// An entry is a key with its value in YAML. One without a value is not printed.
type entry struct{ key, value string }

func flow(entries []entry) string {
	entries = filter(entries, func(e entry) bool { return e.value != "" })
	pairs := mapped(entries, func(e entry) string { return e.key + ": " + e.value })
	return "{" + strings.Join(pairs, ", ") + "}"
}

var (
	// foldedLine finds the words that fill one line of a folded block, which YAML joins again.
	foldedLine = regexp.MustCompile(`(.{1,87}|[^ ]+)(?: |$)`)
	laterLine  = regexp.MustCompile(`\n(.)`)
)

// quoteMessage returns a template that prints the text as it is. Any lines after the first are indented by two spaces.
func quoteMessage(text string) string {
	text = strings.ReplaceAll(text, "{{", `{{"{{"}}`)
	block := "|-\n" + text
	if !strings.Contains(text, "\n") {
		block = ">-" + foldedLine.ReplaceAllString(text, "\n$1")
	}
	block = indent(block, "  ")
	var readBack string
	if err := yaml.Unmarshal([]byte(block), &readBack); err != nil || readBack != text || text == "" {
		return strconv.Quote(text)
	}
	return block
}

// indent moves every line but the first, and leaves empty ones empty.
func indent(text, by string) string { return laterLine.ReplaceAllString(text, "\n"+by+"$1") }
