package importer

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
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
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func quoteSelector(s lifecycle.Selector) string {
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
	var pairs []string
	for _, e := range entries {
		if e.value != "" {
			pairs = append(pairs, e.key+": "+e.value)
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// quoteMessage returns a template that prints the text as it is, and "" for no
// text. Any lines after the first are indented by two spaces.
func quoteMessage(text string) string {
	if text == "" {
		return ""
	}
	text = strings.ReplaceAll(text, "{{", `{{"{{"}}`)
	block := "|-\n" + text
	if !strings.Contains(text, "\n") {
		block = ">-\n" + wrap(text)
	}
	block = indent(block, "  ")
	var readBack string
	if err := yaml.Unmarshal([]byte(block), &readBack); err != nil || readBack != text {
		return strconv.Quote(text)
	}
	return block
}

// wrap breaks a line at spaces, for a folded block to join again.
func wrap(line string) string {
	const width = 88
	var wrapped strings.Builder
	column := 0
	for i, word := range strings.Split(line, " ") {
		switch {
		case i == 0:
		case column+len(word) >= width && word != "":
			wrapped.WriteByte('\n')
			column = 0
		default:
			wrapped.WriteByte(' ')
		}
		wrapped.WriteString(word)
		column += len(word) + 1
	}
	return wrapped.String()
}

// indent moves every line but the first, and leaves empty ones empty.
func indent(text, by string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = by + line
		}
	}
	return strings.Join(lines, "\n")
}
