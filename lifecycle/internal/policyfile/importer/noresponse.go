package importer

import (
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

var noResponseKeys = []string{
	"daysUntilClose", "responseRequiredLabel", "responseRequiredColor", "closeComment", "perform", "_extends",
}

func readNoResponse(from *original, root *yaml.Node) error {
	s := readProbot(from, root)
	o := rule{at: s.at, scope: policy.Selector{Kind: item.Issue}, settings: settings{
		stale:        never,
		close:        s.wait("daysUntilClose", aboutClose, 14),
		label:        s.label("responseRequiredLabel", "more-information-needed"),
		closeMessage: s.message("closeComment", aboutClose),
		completed:    true,
		reviveBy:     policy.ByAuthor,
	}}
	if s.unsure {
		o.close = never
	} else if o.closes() {
		s.at.about(aboutClose).warn("the wait runs from the reaper's notice, " +
			"and anyone's comment restarts it; probot/no-response counted from the label")
	}
	from.oldRules[anyRepo] = []oldRule{{rule: o}}
	return nil
}
