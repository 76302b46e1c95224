// Package importer turns the configuration of other bots into one policy.
//
// Each tool's reader reduces a step to old rules: what it does to one kind of
// item. Those are then put in order, laid out as the policy's rules, and printed.
// Wherever a policy cannot say what the original did, it closes and locks later or
// not at all, and a warning says so.
package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

const longestPolicy = 256 << 10

// An original is what the other tools' files say, in the reaper's terms.
type original struct {
	sources  []*source
	warnings *warningList
	live     []*oldStep // the steps that are imported
	repos    []string   // the patterns for which the files were read, anyRepo first

	dryRun, reopens bool
	limit           int // zero leaves the built-in one
}

// everyImport stands for the differences that no file can avoid.
const everyImport = `robots are not activity here, and marking and closing always post a notice; ` +
	`see "What an import promises" in docs/migrating.md`

// Convert returns a policy that does what the files' tools did together. Each warning is one line
// about a kind of difference, the worst first, and each case of it is a comment in the policy.
func Convert(files ...File) ([]byte, []string, error) {
	warnings := &warningList{seen: map[string]bool{}}
	sources, err := choose(files, warnings)
	if err != nil {
		return nil, nil, err
	}
	from := &original{sources: sources, warnings: warnings}
	steps, err := from.findSteps()
	if err != nil {
		return nil, nil, err
	}
	from.read(steps)
	from.warnOfAllSteps()
	parts := from.layOut()
	lines := append(warnings.lines(), everyImport)
	policy := from.render(parts)
	if len(policy) > longestPolicy {
		return nil, nil, fmt.Errorf("%s: the policy would be over %d KiB; import fewer steps or shorter messages",
			from.whole().file, longestPolicy>>10)
	}
	return policy, lines, nil
}

// findSteps returns every step of every file, once for each pattern of repositories that a workflow tests for.
func (from *original) findSteps() (all []*oldStep, _ error) {
	run := &scheduledRun{tested: []string{anyRepo}}
	for i := 0; i < len(run.tested); i++ { // reading adds to the list
		run.repo, run.steps, run.jobs = run.tested[i], nil, 0
		for _, file := range from.sources {
			if !file.isWorkflow() {
				run.steps = append(run.steps, appStep(file, run.repo, len(run.steps)+1))
			} else if err := run.addWorkflow(file); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
		}
		all = append(all, run.steps...)
	}
	from.repos = run.tested
	return all, nil
}

// read takes in the steps that acted. Where none did, it takes the dry runs.
func (from *original) read(steps []*oldStep) {
	from.live = filter(steps, func(s *oldStep) bool { return s.obstacle == obstacle{} })
	if from.live == nil {
		from.live = filter(steps, func(s *oldStep) bool { return s.obstacle.passed == passedAll })
		from.dryRun = from.live != nil
	}
	done := map[int]bool{}
	for _, s := range from.live {
		s.tool.read(s, from)
		s.warnOfUnused()
		done[s.at.step] = true
	}
	// A step that runs in no repository is explained by the one in which it got furthest.
	slices.SortStableFunc(steps, func(a, b *oldStep) int { return cmp.Compare(b.obstacle.passed, a.obstacle.passed) })
	for _, s := range steps {
		if why := s.obstacle; !done[s.at.step] {
			why.at.warn("this step is left out: "+why.format, s.at.excerpt(why.detail))
			done[s.at.step] = true
		}
	}
}

// warnOfAllSteps warns of the differences that belong to no one step.
func (from *original) warnOfAllSteps() {
	if from.reopens {
		from.whole(asking).note("an author's comment reopens only what the reaper has closed; " +
			"the old bot also reopened what anyone else had")
	}
	if from.reopens && from.has(marking) {
		from.whole(asking).note("reopen-on-comment holds for the whole policy, " +
			"so an author's comment also reopens what was closed as stale")
	}
	if from.limit > 0 && slices.ContainsFunc(from.live, func(s *oldStep) bool { return s.at != from.live[0].at }) {
		from.whole(marking).note("limitPerRun is left out, because limit would cap the other tools too")
		from.limit = 0
	}
}

// whole is the location of a warning on the files that have a tool with one of the duties, or on all.
func (from *original) whole(duties ...duty) location {
	hasDuty := func(t *tool) bool { return duties == nil || slices.Contains(duties, t.duty) }
	sources := filter(from.sources, func(s *source) bool { return slices.ContainsFunc(s.tools, hasDuty) })
	files := mapped(sources, func(s *source) string { return s.at.file })
	return location{warningList: from.warnings, file: strings.Join(files, ", ")}
}

func (from *original) has(duties ...duty) bool { return from.whole(duties...).file != "" }

func field(node *yaml.Node, name string) *yaml.Node {
	for key, value := range policyfile.Fields(node) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

func isScalar(node *yaml.Node) bool { return node != nil && node.Kind == yaml.ScalarNode }

// text returns a scalar as a workflow hands it to an action, and "" for any other node.
func text(node *yaml.Node) string {
	switch {
	case !isScalar(node) || isNull(node):
		return ""
	case node.ShortTag() == "!!bool":
		return strings.ToLower(node.Value)
	}
	return node.Value
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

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

// A weight orders the warnings, the worst first.
type weight int

const (
	doesMore weight = iota // the policy may mark, close or lock what the original did not
	doesLess               // something that the original did is lost
	detail
)

type warning struct {
	location
	weight  weight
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

func (at location) alert(format string, args ...any) { at.record(doesMore, format, args...) }
func (at location) warn(format string, args ...any)  { at.record(doesLess, format, args...) }
func (at location) note(format string, args ...any)  { at.record(detail, format, args...) }

// record takes a difference once, however many kinds, repositories or runs of a matrix share it.
func (at location) record(w weight, format string, args ...any) {
	text := oneLine(at.where() + ": " + fmt.Sprintf(format, args...))
	if !at.seen[text] {
		at.seen[text] = true
		at.all = append(at.all, &warning{location: at, weight: w, format: format, args: args, text: text})
	}
}

// unknownKey quotes a key that the old tool lacked, and suggests the known one that it may stand for.
func (n *warningList) unknownKey(key string, known []string) string {
	return strconv.Quote(n.excerpt(key)) + spelling.Hint(n.excerpt(key), known)
}

// comments returns as YAML the warnings that fit and have not been printed yet.
func (n *warningList) comments(margin string, fits func(location) bool) (comments string) {
	for _, w := range filter(n.all, func(w *warning) bool { return !w.printed && fits(w.location) }) {
		comments, w.printed = comments+margin+"# "+w.text+"\n", true
	}
	return comments
}

// lines sorts the warnings, and returns a line for each kind: its first in full, then the place and names of the rest.
func (n *warningList) lines() []string {
	slices.SortStableFunc(n.all, func(a, b *warning) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.file, b.file), a.line-b.line)
	})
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
