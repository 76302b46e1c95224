//go:build e2e && linux

// Package e2e follows the installation pages of docs/ word for word with the
// real tools, on loopback. It tests what is committed, not the work tree, and
// needs root and the tools that .ci/tools.sh installs.
package e2e

import (
	"strings"
	"testing"
)

// A page is the fenced blocks of one file under docs/.
type page struct {
	t      *testing.T
	name   string
	blocks []block
}

type block struct{ heading, language, text string }

// page reads docs/name from the clone that the shell is in.
func (sh *shell) page(name string) page {
	p := page{t: sh.t, name: name}
	var heading string
	var open *block
	for line := range strings.Lines(sh.read("docs/" + name)) {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{heading: heading, language: language}
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line
		case strings.HasPrefix(line, "#"):
			heading = strings.Trim(line, "# \n")
		}
	}
	return p
}

// block returns the nth block in that language under the heading, counting from 0.
func (p page) block(heading, language string, n int) string {
	p.t.Helper()
	var found []string
	for _, b := range p.blocks {
		if b.heading == heading && b.language == language {
			found = append(found, b.text)
		}
	}
	if n >= len(found) {
		p.t.Fatalf("docs/%s has %d %s blocks under %q, want at least %d", p.name, len(found), language, heading, n+1)
	}
	return found[n]
}

// commands returns the first shell block under the heading.
func (p page) commands(heading string) string {
	p.t.Helper()
	return p.block(heading, "sh", 0)
}

// applyDiff makes the change that a diff block shows. Its first line names the file.
func (sh *shell) applyDiff(diff string) {
	sh.t.Helper()
	header, body, _ := strings.Cut(diff, "\n")
	var before, after []string
	for line := range strings.SplitSeq(strings.TrimSuffix(body, "\n"), "\n") {
		if line[0] != '+' {
			before = append(before, line[1:])
		}
		if line[0] != '-' {
			after = append(after, line[1:])
		}
	}
	sh.edit(strings.TrimPrefix(header, "--- "), strings.Join(before, "\n"), strings.Join(after, "\n"))
}
