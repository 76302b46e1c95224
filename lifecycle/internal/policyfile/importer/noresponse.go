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

func readNoResponse(root *yaml.Node, notes *notebook) original {
	from, s := startProbot(root, probotNoResponse, noResponseKeys, notes)
	p := pass{at: s.at, scope: lifecycle.Selector{Kind: lifecycle.Issue}, treatment: treatment{
		stale:        never,
		close:        s.wait("daysUntilClose", aboutClose, noResponseDays),
		label:        s.label("responseRequiredLabel", noResponseLabel),
		closeMessage: s.message("closeComment", aboutClose),
		completed:    true,
		reviveBy:     lifecycle.ByAuthor,
	}}
	if s.unsure {
		p.close = never
	} else if p.closes() {
		notes.warn(s.at.about(aboutClose), "the wait runs from the reaper's notice, "+
			"and anyone's comment restarts it; probot/no-response counted from the label")
	}
	from.passes[anyRepo] = []pass{p}
	return from
}
