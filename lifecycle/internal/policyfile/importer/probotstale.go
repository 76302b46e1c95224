package importer

import (
	"errors"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

var (
	// probotKindKeys may also stand under `issues` and `pulls`.
	probotKindKeys = []string{
		"daysUntilStale", "daysUntilClose", "days", "onlyLabels", "exemptLabels", "exemptProjects", "exemptMilestones",
		"exemptAssignees", "staleLabel", "markComment", "unmarkComment", "closeComment", "limitPerRun",
	}
	probotStaleKeys = slices.Concat(probotKindKeys, []string{"only", "issues", "pulls", "perform", "_extends"})
	probotSections  = map[item.Kind]string{item.Issue: "issues", item.PullRequest: "pulls"}
)

func readProbotStale(from *original, root *yaml.Node) error {
	only := field(root, "only")
	if !isNull(only) && text(only) != "issues" && text(only) != "pulls" {
		return errors.New(`"only" must be issues or pulls; with anything else probot/stale did nothing`)
	}
	top := readProbot(from, root)
	var limits []*yaml.Node
	for _, kind := range kinds {
		if s, section := top, probotSections[kind]; isNull(only) || text(only) == section {
			s.override, s.at.kind = field(root, section), kind
			from.warnOfUnknownKeys(s.override, probotKindKeys)
			from.oldRules[anyRepo] = append(from.oldRules[anyRepo], s.probotStaleRule(kind))
			limits = append(limits, s.get("limitPerRun"))
		}
	}
	from.limit = sharedLimit(limits, from.warnings)
	return nil
}

// sharedLimit turns the limitPerRun of each kind into one limit, which is zero unless every kind has one.
func sharedLimit(limits []*yaml.Node, warnings *warningList) int {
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
		warnings.atLine(line).warn("limitPerRun for one kind is left out, because limit would cap the other too")
		return 0
	case total > 0 && len(limits) > 1:
		warnings.atLine(line).warn("limitPerRun counted each kind apart; here the two share limit: %d", total)
	}
	return total
}

func (s *probotReader) probotStaleRule(kind item.Kind) oldRule {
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
	exempt := withoutName(s.names("exemptLabels", "pinned", "security"), o.label)
	warnOfWildcards(s.locate("exemptLabels", aboutItems), exempt)
	o.scope = policy.Selector{Kind: kind, AllLabels: s.names("onlyLabels"), WithoutLabels: exempt}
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
