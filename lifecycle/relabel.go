package lifecycle

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// strayLabels returns the lifecycle labels that the item wears besides that of stage.
func (r *replay) strayLabels(stage Stage) []string {
	var stray []string
	for _, other := range labelledStages {
		if label := r.rule.label(other); other != stage && r.item.HasLabel(label) {
			stray = append(stray, label)
		}
	}
	if r.reopenedByReaper {
		stray = append(stray, r.addedByClose()...)
	}
	return stray
}

// addedByClose returns the labels that the close put on, which come off when the reaper reopens the item.
func (r *replay) addedByClose() (labels []string) {
	for _, e := range r.policy.closeLabels(r.item) {
		if e.Type == Labeled && r.item.HasLabel(e.Name) && !r.policy.Prow {
			labels = append(labels, e.Name)
		}
	}
	return labels
}

// marks returns the stale and rotten labels that the item wears.
func (r *replay) marks() []string { return r.strayLabels(Frozen) }

func (r *replay) prowRemovals() string {
	var lines []string
	for _, label := range r.strayLabels(r.restingStage()) {
		lines = append(lines, string(cmdRemove)+" "+string(r.rule.stageOf(label)))
	}
	return strings.Join(lines, "\n")
}

// relabelling brings the item's labels into line with a stage and a step's own labels.
func (r *replay) relabelling(stage Stage, step *Step) []Write {
	return labelWrites(r.item,
		append([]string{r.rule.label(stage)}, step.AddLabels...),
		append(r.strayLabels(stage), step.RemoveLabels...))
}

// labelWrites adds before it removes, and leaves out what is already so.
func labelWrites(item *Item, add, remove []string) []Write {
	var writes []Write
	for _, w := range []Write{{Op: OpAddLabels, Labels: add}, {Op: OpRemoveLabels, Labels: remove}} {
		var missing []string
		for _, label := range w.Labels {
			if label != "" && item.HasLabel(label) == (w.Op == OpRemoveLabels) && !glob.Listed(missing, label) {
				missing = append(missing, label)
			}
		}
		if missing != nil {
			writes = append(writes, Write{Op: w.Op, Labels: missing})
		}
	}
	return writes
}
