package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A probotReader reads the file of a Probot app, for one kind of item.
type probotReader struct {
	oldStep
	override *yaml.Node // the section for the kind, if there is one
	// unsure is set once a value that may spare items cannot be read.
	unsure bool
}

func (s *probotReader) get(key string) *yaml.Node {
	return cmp.Or(field(s.override, key), field(s.node, key))
}

// locate returns where a warning on a key belongs: with the rules for its kind, if it has one.
func (s *probotReader) locate(key string, t topic) location {
	at := s.at.about(t)
	if node := s.get(key); node != nil {
		at.line = node.Line
	}
	if field(s.override, key) == nil {
		at.kind = ""
	}
	return at
}

func (s *probotReader) unreadable(key, want string) {
	s.locate(key, aboutClose).warn("%s is not %s, so nothing is %s where it applies", key, want, s.tool.end)
	s.unsure = true
}

func (s *probotReader) wait(key string, t topic, builtin float64) when.Wait {
	node := s.get(key)
	switch days, err := strconv.ParseFloat(strings.TrimSpace(text(node)), 64); {
	case node == nil:
		return waitOf(builtin)
	case err == nil && days >= 0:
		return waitOf(days)
	case text(node) != "false":
		s.locate(key, t).warn("%s is not a number of days, so the wait is never", key)
	}
	return never
}

func (s *probotReader) flag(key string) bool {
	word := value{text: strings.ToLower(text(s.get(key)))}
	return s.oldStep.flag(input{key, s.locate(key, aboutItems), word}, false, true)
}

// names reads a list, or one name by itself.
func (s *probotReader) names(key string, builtin ...string) []string {
	node := s.get(key)
	if node == nil {
		return builtin
	}
	entries := elements(node)
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		entries = []*yaml.Node{node}
	}
	names := nonBlank(mapped(entries[:min(len(entries), longestList)], text))
	if len(names) < len(entries) {
		s.unreadable(key, "a list of up to "+strconv.Itoa(longestList)+" labels (one with a colon needs quotes)")
	}
	return union(names)
}

func (s *probotReader) label(key, builtin string) string {
	node := s.get(key)
	if label := strings.TrimSpace(text(node)); label != "" {
		return label
	}
	if node != nil {
		s.unreadable(key, "a label")
	}
	return builtin
}

// message returns "" for false, and for the app's own default.
func (s *probotReader) message(key string, t topic) string {
	if message := strings.TrimSpace(text(s.get(key))); len(message) <= longestValue {
		return messageIn(message)
	}
	s.locate(key, t).warn("%s is too long for a comment, so it is left out", key)
	return ""
}

func (s *probotReader) warnOfUnknownKeys(section *yaml.Node, known []string) {
	for key := range policyfile.Fields(section) {
		if !slices.Contains(known, key.Value) {
			s.at.inFile(key.Line).warn("this is ignored here too: %s has no key %s",
				s.tool.name, s.at.unknownKey(key.Value, known))
		}
	}
}

// checkProbot refuses an app's file from which nothing can be learnt.
func checkProbot(root *yaml.Node, app *tool) error {
	switch only := field(root, "only"); {
	case field(root, "_extends") != nil && len(root.Content) == 2:
		return errors.New("it only extends the file of another repository; import that one")
	case slices.Contains(app.keys, "only") && !isNull(only) && text(only) != "issues" && text(only) != "pulls":
		return fmt.Errorf(`"only" must be issues or pulls; with anything else %s did nothing`, app.name)
	}
	return nil
}

func appStep(file *source, repo string, number int) *oldStep {
	s := &oldStep{tool: file.tools[0], node: file.root, repo: repo, at: file.at}
	s.at.step = number
	if bad := badLockKey(s.node, lockKeys); s.tool.duty == locking && bad != nil {
		s.obstacle = s.refusal(0, bad.Line, bad.Value)
	} else if text(field(s.node, "perform")) == "false" {
		s.obstacle = s.dryRun("a dry run")
	}
	return s
}

// readProbot reads the keys that every app has. What a file inherits through _extends may spare anything.
func readProbot(step *oldStep) probotReader {
	s := probotReader{oldStep: *step}
	if s.unsure = field(s.node, "_extends") != nil; s.unsure {
		s.locate("_extends", aboutClose).warn("_extends takes settings from another repository, "+
			"so nothing is %s; copy them into the file and import again", s.tool.end)
	}
	s.warnOfUnknownKeys(s.node, s.tool.keys)
	return s
}

// forKinds returns a reader for each kind of item that the app worked on. The keys are those of a kind's section.
func (s probotReader) forKinds(keys []string) (readers []*probotReader) {
	for _, kind := range kinds {
		if r, section := s, probotSections[kind]; cmp.Or(text(field(s.node, "only")), section) == section {
			r.override, r.at.kind = field(s.node, section), kind
			r.warnOfUnknownKeys(r.override, keys)
			readers = append(readers, &r)
		}
	}
	return readers
}

var (
	// probotKindKeys may also stand under `issues` and `pulls`.
	probotKindKeys = []string{
		"daysUntilStale", "daysUntilClose", "days", "onlyLabels", "exemptLabels", "exemptProjects", "exemptMilestones",
		"exemptAssignees", "staleLabel", "markComment", "unmarkComment", "closeComment", "limitPerRun",
	}
	probotTopKeys   = []string{"only", "issues", "pulls", "perform", "_extends"}
	probotStaleKeys = slices.Concat(probotKindKeys, probotTopKeys)
	probotSections  = map[item.Kind]string{item.Issue: "issues", item.PullRequest: "pulls"}
)

func readProbotStale(step *oldStep, from *original) {
	var limits []*yaml.Node
	for _, s := range readProbot(step).forKinds(probotKindKeys) {
		step.rules = append(step.rules, s.probotStaleRule())
		limits = append(limits, s.get("limitPerRun"))
	}
	from.limit = 0
	// The limitPerRun of each kind makes one limit, which is zero unless every kind has one.
	line, everyKind := 0, true
	for _, node := range slices.Compact(slices.Clone(limits)) { // a key at the top counts once
		if limit, err := strconv.ParseInt(text(node), 10, 32); err == nil && limit > 0 {
			from.limit, line = from.limit+int(limit), node.Line
		} else {
			everyKind = false
		}
	}
	switch at := step.at.inFile(line); {
	case from.limit > 0 && !everyKind:
		at.note("limitPerRun for one kind is left out, because limit would cap the other too")
		from.limit = 0
	case from.limit > 0 && len(limits) > 1:
		at.note("limitPerRun counted each kind apart; here the two share limit: %d", from.limit)
	}
}

func (s *probotReader) probotStaleRule() oldRule {
	o := oldRule{rule: rule{at: s.at, settings: settings{completed: true}}}
	o.stale = s.wait("daysUntilStale", aboutStale, daysToStale)
	o.close = s.wait("daysUntilClose", aboutClose, daysToClose)
	if o.close == 0 {
		s.locate("daysUntilClose", aboutClose).warn(
			"daysUntilClose: 0 turned closing off in probot/stale, as it does here")
		o.close = never
	}
	if days := s.wait("days", aboutStale, 0); days > 0 { // an early key, which overrides both waits
		o.stale = days
		if o.closes() {
			o.close = days
		}
	}
	o.label = s.label("staleLabel", "wontfix")
	o.staleMessage, o.closeMessage = s.message("markComment", aboutStale), s.message("closeComment", aboutClose)
	o.reviveMessage = s.message("unmarkComment", aboutRevive)

	// The app closed an item with the stale label even if that was listed as exempt.
	exempt := withoutExact(s.names("exemptLabels", "pinned", "security"), o.label)
	warnOfWildcards(s.locate("exemptLabels", aboutItems), exempt)
	o.scope = policy.Selector{Kind: s.at.kind, AllLabels: s.names("onlyLabels"), WithoutLabels: exempt}
	if s.flag("exemptMilestones") {
		o.spares[milestones] = []string{anyName}
	}
	if s.flag("exemptAssignees") {
		o.spares[assignees] = []string{anyName}
	}
	if s.flag("exemptProjects") {
		s.locate("exemptProjects", aboutClose).warn("exemptProjects has no equivalent: items in a project "+
			"are marked too, so nothing is closed; exempt them by a label, then set close to %s", o.close)
		s.unsure = true
	}
	if s.unsure {
		o.close = never
	}
	return o
}
