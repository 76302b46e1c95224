package importer

import (
	"errors"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var (
	// probotKindKeys may also stand under `issues` and `pulls`.
	probotKindKeys = []string{
		"daysUntilStale", "daysUntilClose", "days", "onlyLabels", "exemptLabels", "exemptProjects", "exemptMilestones",
		"exemptAssignees", "staleLabel", "markComment", "unmarkComment", "closeComment", "limitPerRun",
	}
	probotStaleKeys = slices.Concat(probotKindKeys, []string{"only", "issues", "pulls", "perform", "_extends"})
	probotSections  = map[lifecycle.Kind]string{lifecycle.Issue: "issues", lifecycle.PullRequest: "pulls"}
)

func readProbotStale(root *yaml.Node, notes *notebook) (original, error) {
	only := field(root, "only")
	if !isNull(only) && text(only) != "issues" && text(only) != "pulls" {
		return original{}, errors.New(`"only" must be issues or pulls; with anything else probot/stale did nothing`)
	}
	from, top := startProbot(root, probotStale, probotStaleKeys, notes)
	var limits []*yaml.Node
	for _, kind := range kinds {
		if s, section := top, probotSections[kind]; isNull(only) || text(only) == section {
			s.override, s.at.kind = field(root, section), kind
			warnOfUnknownKeys(s.override, probotKindKeys, probotStale, notes)
			from.passes[anyRepo] = append(from.passes[anyRepo], s.probotStalePass(kind))
			limits = append(limits, s.get("limitPerRun"))
		}
	}
	from.limit = sharedLimit(limits, notes)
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
	p.stale = s.wait("daysUntilStale", aboutStale, daysToStale)
	p.close = s.wait("daysUntilClose", aboutClose, daysToClose)
	if p.close == 0 {
		s.notes.warn(s.placeOf("daysUntilClose", aboutClose),
			"daysUntilClose: 0 turned closing off in probot/stale, as it does here")
		p.close = never
	}
	if days := s.wait("days", aboutStale, 0); days > 0 { // an early key, which overrides both waits
		p.stale = days
		if p.closes() {
			p.close = days
		}
	}
	p.label = s.label("staleLabel", "wontfix")
	p.staleMessage, p.closeMessage = s.message("markComment", aboutStale), s.message("closeComment", aboutClose)
	p.reviveMessage = s.message("unmarkComment", aboutRevive)

	// The app closed an item with the stale label even if that was listed as exempt.
	exempt := withoutName(s.names("exemptLabels", "pinned", "security"), p.label)
	warnOfWildcards(s.notes, s.placeOf("exemptLabels", aboutItems), exempt)
	p.scope = lifecycle.Selector{Kind: kind, AllLabels: s.names("onlyLabels"), WithoutLabels: exempt}
	if s.flag("exemptMilestones") {
		p.spares[milestones] = []string{anyName}
	}
	if s.flag("exemptAssignees") {
		p.spares[assignees] = []string{anyName}
	}
	if s.flag("exemptProjects") {
		s.notes.warn(s.placeOf("exemptProjects", aboutClose), "exemptProjects has no equivalent: items in a project "+
			"are marked too, so nothing is closed; exempt them by a label, then set close to %s", p.close)
		s.unsure = true
	}
	if s.unsure {
		p.close = never
	}
	return p
}
