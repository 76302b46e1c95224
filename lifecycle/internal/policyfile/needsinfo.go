package policyfile

import (
	"fmt"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const needsInfoKey = "needs-info"

// readNeedsInfo replaces all that an earlier layer said under the key.
func (f *file) readNeedsInfo(v value) error {
	n := &f.policy.NeedsInfo
	*n = policy.NeedsInfo{Close: when.Wait(14 * when.Day)}
	if on, err := boolean(v.Value); err == nil && !on {
		return nil
	}
	err := shortFor("label", keys{
		"label": func(v value) error {
			return f.rememberLines(list(&n.Labels, f.needsInfoLabel))(v.child(v.Node, needsInfoKey))
		},
		"close":   scalar(&n.Close, when.ParseWait),
		"message": messageInto(&n.Message),
	})(v)
	if err == nil && n.Labels == nil {
		return v.errorf("name its label, such as {label: needs-info, close: 30d}")
	}
	return err
}

func (f *file) needsInfoLabel(text string) (string, error) {
	text, err := label(text)
	_, notFlag := boolean(text)
	_, notWait := when.ParseWait(text)
	switch {
	case notFlag == nil, notWait == nil:
		err = fmt.Errorf("%s names no label; write one, or {label: needs-info, close: 30d}, or off", quote(text))
	case glob.IsPattern(text):
		err = fmt.Errorf("%s is a pattern; name each label exactly", quote(text))
	case glob.Listed(f.policy.NeedsInfo.Labels, text):
		err = fmt.Errorf("%s is listed twice; keep one", quote(text))
	}
	return text, err
}

// checkNeedsInfo refuses what shows only once the rules of the file have been read.
func (f *file) checkNeedsInfo() error {
	for _, label := range f.policy.NeedsInfo.Labels {
		isStage := func(r *policy.Rule) bool {
			asksByHand := r.StageOf(label) == item.Stale && r.NeedsOwnLabel() // the key goes first, and does no harm
			return r.StageOf(label) != item.NoStage && !asksByHand
		}
		switch at := f.labels[labelKey(needsInfoKey, label)]; {
		case f.policy.Prow:
			return at.errorf("Prow cannot take this label off, so this does not go with mode: prow")
		case f.policy.AnyRule(isStage):
			return at.errorf("%q is a lifecycle label; give the question a label of its own", label)
		}
	}
	return nil
}

// needsInfo says the key itself, and not the rules that come of it.
func (d *description) needsInfo(n policy.NeedsInfo) {
	if len(n.Labels) == 0 {
		return
	}
	d.heading = "Questions to the author (needs-info), before every rule:"
	d.point("A notice goes to %s%s. The author's answer takes the label off.",
		(&policy.Selector{Labels: n.Labels}).String(), extras(policy.Step{Message: n.Message}))
	if n.Close == when.Never {
		d.point("Nothing is closed for want of an answer.")
		return
	}
	d.point("With no answer, an item closes %s after the notice, unless it is exempt. "+
		"A maintainer's activity restarts that wait.", inWords(n.Close))
}
