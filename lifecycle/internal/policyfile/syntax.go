package policyfile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// YAML's own errors have their line only in their text, where it is often that of the enclosing block.
// So the line is found by trying how much of the file can be read.

var (
	yamlPrefix   = regexp.MustCompile(`^yaml: (?:line \d+: )?`)
	spacelessKey = regexp.MustCompile(`^[ -]*[\w-]+:[^\s/]`)
	// commonCauses are the usual causes of YAML's own messages, which name none of them.
	commonCauses = []struct {
		pattern *regexp.Regexp
		advice  string
	}{
		{regexp.MustCompile(`^[ -]*\t`), "a tab indents this line; YAML takes only spaces"},
		{regexp.MustCompile(`^[^#"']*\x{a0}`), noBreakSpace},
		{regexp.MustCompile(`^\x60{3}`), "this line is a Markdown code fence; remove it, and the one that closes it"},
		{regexp.MustCompile(`^[^#"']*[\[,] *[\w*-]+\[bot\]`),
			`put a name that ends in [bot] in quotes: "renovate[bot]"`},
		{regexp.MustCompile(`^[^#"']*(?:[\[,] *|[:-] +)[*@\x60]`), "put a value that starts with *, @ or ` in quotes"},
		{regexp.MustCompile(`^[^#"']*: +\{\{`), "put a message that starts with {{ in quotes"},
		{regexp.MustCompile(`^[^#"']*[{\[][^#"']*\?`), "within braces or brackets, put text that holds a ? in quotes"},
		{regexp.MustCompile(`^[^#"']*\w:[^\s/]`), "a colon needs a space after it"},
	}
)

func syntaxError(name, text string, err error) error {
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return &Error{name, i + 1,
				"the file's encoding is not UTF-8, nor UTF-16 with a byte-order mark; save it as UTF-8"}
		}
	}
	problem := "not valid YAML: " + yamlPrefix.ReplaceAllString(err.Error(), "")
	bad := soundLines(lines)
	suspect, earliest := bad, bad
	// A line that lacks its colon or its indent can be read by itself, and shows only in the next.
	before := bad - 1
	for before >= 0 && !hasContent.MatchString(lines[before]) {
		before--
	}
	if before >= 0 {
		if _, sound := readLines(slices.Concat(lines[:before], lines[bad:bad+1])); sound {
			earliest = before
		}
		if spacelessKey.MatchString(lines[before]) {
			suspect, earliest = before, before
		}
	}
	for _, cause := range commonCauses {
		if cause.pattern.MatchString(lines[suspect]) {
			return &Error{name, suspect + 1, cause.advice + " (" + problem + ")"}
		}
	}
	return &Error{name, earliest + 1, problem + "; the mistake is at or after this line"}
}

var hasContent = regexp.MustCompile(`^\s*[^\s#]`)

// soundLines returns how many of a faulty file's first lines are valid YAML. In a large file it may return fewer.
func soundLines(lines []string) int {
	n, _ := readLines(lines)
	// A quote that is never closed has the whole file read, so the way back can be long.
	for budget := 2 * LargestFile; n > 0; {
		if n--; budget < 0 {
			n /= 2
		}
		if _, sound := readLines(lines[:n]); sound {
			break
		}
		for _, line := range lines[:n] {
			budget -= len(line)
		}
	}
	return n
}

// readLines reports whether the lines are valid YAML, and how many of them the parser needed to tell.
func readLines(lines []string) (read int, sound bool) {
	feed := &lineFeed{lines: lines}
	for documents := yaml.NewDecoder(feed); ; {
		if err := documents.Decode(new(yaml.Node)); err != nil {
			return feed.begun, errors.Is(err, io.EOF)
		}
	}
}

// A lineFeed gives its reader at most one line at a time.
type lineFeed struct {
	lines []string
	begun int
	rest  string
}

func (f *lineFeed) Read(buffer []byte) (int, error) {
	for ; f.rest == ""; f.begun++ {
		if f.begun == len(f.lines) {
			return 0, io.EOF
		}
		f.rest = f.lines[f.begun]
	}
	n := copy(buffer, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
