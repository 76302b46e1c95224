package importer

import (
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var noResponseKeys = []string{
	"daysUntilClose", "responseRequiredLabel", "responseRequiredColor", "closeComment", "perform", "_extends",
}

// The defaults of probot/no-response.
const (
	noResponseDays  = 14
	noResponseLabel = "more-information-needed"
)

func readNoResponse(root *yaml.Node, warnings *warningList) original {
	from, s := readProbot(root, probotNoResponse, noResponseKeys, warnings)
	o := oldRule{at: s.at, scope: lifecycle.Selector{Kind: lifecycle.Issue}, settings: settings{
		stale:        never,
		close:        s.wait("daysUntilClose", aboutClose, noResponseDays),
		label:        s.label("responseRequiredLabel", noResponseLabel),
		closeMessage: s.message("closeComment", aboutClose),
		completed:    true,
		reviveBy:     lifecycle.ByAuthor,
	}}
	if s.unsure {
		o.close = never
	} else if o.closes() {
		warnings.add(s.at.about(aboutClose), "the wait runs from the reaper's notice, "+
			"and anyone's comment restarts it; probot/no-response counted from the label")
	}
	from.oldRules[anyRepo] = []oldRule{o}
	return from
}
