package importer

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var (
	// probotKindKeys may also stand under `issues` and `pulls`.
	probotKindKeys = []string{
		"daysUntilStale", "daysUntilClose", "days", "onlyLabels", "exemptLabels", "exemptProjects", "exemptMilestones", "exemptAssignees",
		"staleLabel", "markComment", "unmarkComment", "closeComment", "limitPerRun",
	}
	probotStaleKeys = slices.Concat(probotKindKeys, []string{"only", "issues", "pulls", "perform", "_extends"})
	probotSections  = map[lifecycle.Kind]string{lifecycle.Issue: "issues", lifecycle.PullRequest: "pulls"}
)

// The defaults of probot/stale.
const (
	probotDaysToStale = 60
	probotDaysToClose = 7
	probotLabel       = "wontfix"
)

func readProbotStale(root *yaml.Node, notes *notebook) (original, error) {
	from := original{tool: probotStale, dryRun: isDryRun(root), unmarksExempt: true}
	inherited, err := inherits(root, notes)
	if err != nil {
		return from, err
	}
	only := field(root, "only")
	if !isNull(only) && text(only) != "issues" && text(only) != "pulls" {
		return from, errors.New(`"only" must be issues or pulls; with anything else probot/stale did nothing`)
	}
	warnOfUnknownKeys(root, probotStaleKeys, probotStale, notes)
	var passes []pass
	var limits []*yaml.Node
	for _, kind := range kinds {
		section := probotSections[kind]
		if cmp.Or(text(only), section) != section {
			continue
		}
		s := settings{root: root, override: field(root, section), at: place{step: 1, kind: kind}, notes: notes, unsure: inherited}
		warnOfUnknownKeys(s.override, probotKindKeys, probotStale, notes)
		passes, limits = append(passes, s.probotStalePass(kind)), append(limits, s.get("limitPerRun"))
	}
	from.passes, from.limit = map[string][]pass{anyRepo: passes}, sharedLimit(limits, notes)
	return from, nil
}

// sharedLimit turns the limitPerRun of each kind into one limit, which is zero unless every kind has one.
func sharedLimit(limits []*yaml.Node, notes *notebook) int {
	total, line, everyKind := 0, 0, true
	for _, node := range slices.Compact(slices.Clone(limits)) { // a key at the top counts once
		if limit, err := strconv.ParseInt(text(node), 10, 32); err == nil && limit > 0 {
			total, line = total+int(limit), node.Line
		} else {
			everyKind = false
		}
	}
	switch {
	case total > 0 && !everyKind:
		notes.warn(place{line: line}, "limitPerRun for one kind is left out, because limit would cap the other too")
		return 0
	case total > 0 && len(limits) > 1:
		notes.warn(place{line: line}, "limitPerRun counted each kind apart; here the two share limit: %d", total)
	}
	return total
}

func (s *settings) probotStalePass(kind lifecycle.Kind) pass {
	p := pass{at: s.at, treatment: treatment{completed: true}}
	p.stale, p.close = s.wait("daysUntilStale", aboutStale, probotDaysToStale), s.wait("daysUntilClose", aboutClose, probotDaysToClose)
	if p.close == 0 {
		s.notes.warn(s.placeOf("daysUntilClose", aboutClose), "daysUntilClose: 0 turned closing off in probot/stale, as it does here")
		p.close = never
	}
	if days := s.wait("days", aboutStale, 0); days > 0 { // an early key, which overrides both waits
		p.stale = days
		if p.closes() {
			p.close = days
		}
	}
	p.label = s.label("staleLabel", probotLabel)
	p.staleMessage, p.closeMessage = s.message("markComment", aboutStale), s.message("closeComment", aboutClose)
	p.reviveMessage = s.message("unmarkComment", aboutRevive)

	// The app closed an item with the stale label even if that was listed as exempt.
	exempt := filter(s.names("exemptLabels", "pinned", "security"), func(label string) bool { return !strings.EqualFold(label, p.label) })
	warnOfWildcards(s.notes, s.placeOf("exemptLabels", aboutItems), exempt)
	p.scope = lifecycle.Selector{Kind: kind, AllLabels: s.names("onlyLabels"), WithoutLabels: exempt}
	if s.flag("exemptMilestones") {
		p.spares[milestones] = []string{anyName}
	}
	if s.flag("exemptAssignees") {
		p.spares[assignees] = []string{anyName}
	}
	if s.flag("exemptProjects") {
		s.notes.warn(s.placeOf("exemptProjects", aboutClose),
			"exemptProjects has no equivalent: items in a project are marked too, so nothing is closed; exempt them by a label, then set close to %s", p.close)
		s.unsure = true
	}
	if s.unsure {
		p.close = never
	}
	return p
}
