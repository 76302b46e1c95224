package importer

import (
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var noResponseKeys = []string{"daysUntilClose", "responseRequiredLabel", "responseRequiredColor", "closeComment", "perform", "_extends"}

// The defaults of probot/no-response.
const (
	noResponseDays  = 14
	noResponseLabel = "more-information-needed"
)

func readNoResponse(root *yaml.Node, notes *notebook) (original, error) {
	from := original{tool: probotNoResponse, dryRun: isDryRun(root), authorReopens: true, onlyCommenting: true}
	inherited, err := inherits(root, notes)
	if err != nil {
		return from, err
	}
	warnOfUnknownKeys(root, noResponseKeys, probotNoResponse, notes)
	s := settings{root: root, at: place{step: 1}, notes: notes, unsure: inherited}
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
	}
	if p.closes() {
		notes.warn(s.at.about(aboutClose), "the wait runs from the reaper's notice, and anyone's comment restarts it; probot/no-response counted from the label")
	}
	from.passes = map[string][]pass{anyRepo: {p}}
	return from, nil
}
