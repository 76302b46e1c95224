package githubtest

import (
	"slices"
	"time"
)

// AddPart makes another issue a sub-issue of this one. That updates neither.
func (i *Item) AddPart(by Actor, at time.Time, part *Item) *Item {
	part.logQuietly(event{kind: parentAdded, by: by}, at)
	return i.logQuietly(event{kind: partAdded, by: by}, at).change(func() { i.parts = append(i.parts, part) })
}

// BlockOn makes another issue a blocker of this one. That updates neither.
func (i *Item) BlockOn(by Actor, at time.Time, other *Item) *Item {
	other.logQuietly(event{kind: blockingAdded, by: by}, at)
	return i.logQuietly(event{kind: blockerAdded, by: by}, at).change(func() { i.blockers = append(i.blockers, other) })
}

// Retype changes an issue's type.
func (i *Item) Retype(by Actor, at time.Time, name string) *Item {
	return i.SetType(name).logQuietly(event{kind: retyped, by: by}, at)
}

// MarkDuplicate records that this item or another was marked as a duplicate.
func (i *Item) MarkDuplicate(by Actor, at time.Time) *Item {
	return i.logQuietly(event{kind: markedDuplicate, by: by}, at)
}

// lastAt returns the time of the latest event of that kind if it still holds, and else nil.
func (i *Item) lastAt(kind *eventKind, holds bool) any {
	for _, e := range slices.Backward(i.timeline) {
		if holds && e.kind == kind {
			return e.at
		}
	}
	return nil
}

func countOpen(items []*Item) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(i *Item) bool { return i.state != Open }))
}

func (i *Item) resolveRelated(name string, args arguments) any {
	switch name {
	case "subIssues":
		return pageOf(i.parts, args)
	case "blockedBy":
		return pageOf(i.blockers, args)
	case "subIssuesSummary":
		return record{"total": len(i.parts), "completed": len(i.parts) - countOpen(i.parts)}
	case "issueDependenciesSummary":
		return record{"totalBlockedBy": len(i.blockers), "blockedBy": countOpen(i.blockers)}
	}
	return unmodelled{}
}
