package history

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// CrossingTime is how far apart two events can be and still belong together: the
// writes of one step, or a write and an act that the reaper did not see before it.
const CrossingTime = 5 * time.Minute

// JustBefore reports whether t is less than 5 minutes before the write, or is not before it at all.
func JustBefore(t, write time.Time) bool { return write.Sub(t) < CrossingTime }

// Near reports whether two acts are less than 5 minutes apart.
func (a *Act) Near(b *Act) bool { return a.At.Sub(b.At).Abs() < CrossingTime }

// Around returns the acts that are less than 5 minutes from this one, and the act itself.
func (h *History) Around(a *Act) []*Act {
	from, to := a.Index, a.Index
	for from > 0 && h.Acts[from-1].Near(a) {
		from--
	}
	for to < len(h.Acts) && h.Acts[to].Near(a) {
		to++
	}
	return h.Acts[from:to]
}

// Since returns the acts that follow one of the reaper's writes, and those of the 5 minutes before it.
func (h *History) Since(write *Act) []*Act { return h.Acts[h.Around(write)[0].Index:] }

// Crossed returns the acts that came after the reaper had read the item for this write, or may have.
func (h *History) Crossed(write *Act) []*Act {
	return h.Acts[write.Index-int(write.missed) : write.Index]
}

// countCrossed counts the acts of the 5 minutes before a change of stage,
// back to any earlier step of the reaper's, which saw all that came before it.
func countCrossed(earlier []*Act, write *Act) (n int32) {
	setsLabel := write.Stage != item.NoStage && !write.ByPerson()
	if !setsLabel && write.Type != item.WasClosed && write.Type != item.Reopened {
		return 0
	}
	for _, a := range slices.Backward(earlier) {
		if !JustBefore(a.At, write.At) || isEarlierStep(a, write) {
			break
		}
		n++
	}
	return n
}

// isEarlierStep lets a close and a mark's label reach back past their own notice, which beside Prow is the only write.
func isEarlierStep(a, write *Act) bool {
	switch {
	case a.Type == item.WasClosed, a.Type == item.Reopened:
		return true
	case write.Type == item.WasClosed:
		return false
	case a.Type == item.Labeled:
		return a.Stage.IsMark() && !a.ByPerson() || a.Stage == item.Frozen && a.Own
	}
	return a.Step() == item.Close || a.Step().IsMark() && write.Type != item.Labeled
}
