package sweep

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A pending is an item whose step depends on roles that are not known. It is kept as
// it was read, since an answer may call for a new decision, and a second read would cost points.
type pending struct {
	item   item.Item
	lacked []step.Candidate
	entry  *entry // nil if the report leaves the item out
	could  *entry // the most urgent other step that those roles could bring about; nil if there is none
}

// candidates returns the accounts whose roles may matter to the plan's task.
func (p *Plan) candidates(it *item.Item) []step.Candidate {
	if p.task.command == result.Undo { // it follows a run that may have had any policy
		return step.Candidates(p.policies.For(it.Repo), it)
	}
	return step.CandidatesFor(p.policies.For(it.Repo), it)
}

// pendingOf returns nil unless a role could change the decision.
func (p *Plan) pendingOf(it *item.Item, d *step.Decision) *pending {
	var could *entry
	lacked := step.LackedRoles(it, p.candidates(it), func(other item.Item) bool {
		then := p.task.decide(p.policies.For(it.Repo), other, p.now)
		if d.SameStep(&then) {
			return false
		}
		switch { // Its earlier events may show a step, and on a marked item any step.
		case !then.Unsettled:
		case d.Action == item.None && then.Stage.IsMark() && then.Estimate == step.Unknown:
			then.Action = item.Revive // the most urgent
		case then.Action == item.None:
			then.Action = item.MarkStale
		}
		e := newEntry(it, &then)
		if e.hasStep() && then.Action != d.Action && (could == nil || p.inTurn(e, could) < 0) {
			could = e
		}
		return true
	})
	// An estimate is read whole before its own step is taken, and its roles are looked at then.
	if lacked == nil || could == nil && (d.Unsettled || d.Action == item.None) {
		return nil
	}
	return &pending{item: *it, lacked: lacked, could: could}
}

// askForStops asks the roles that could stop the steps within the quota, and as many
// for idleness as the brake asks for. It reports whether that may have changed which steps those are.
func (r *reading) askForStops(ctx context.Context, entries []*entry, q quota, forBrake int) (changed bool, err error) {
	for _, e := range entries {
		counted := forBrake > 0 && e.claim().idle && e.isUnsure()
		if counted {
			forBrake--
		}
		if (q.allows(e.claim()) || counted) && e.lacksRoles && !e.estimated {
			surprised, err := r.ask(ctx, r.pending[e.key])
			if changed = true; surprised || err != nil {
				return true, err
			}
		}
		q.take(e.claim())
	}
	return changed, nil
}

// askForSteps asks the roles that could bring about a step within the quota, until one does or none is left.
func (r *reading) askForSteps(ctx context.Context, entries []*entry, q quota) (changed bool, err error) {
	left, last := q.clone(), map[item.Action]*entry{} // the last step that is taken, of each action and of all
	for _, e := range entries {
		if left.take(e.claim()) {
			last[e.Action], last[item.None] = e, e
		}
	}
	wanted := slices.DeleteFunc(slices.Collect(maps.Values(r.pending)), func(w *pending) bool {
		if w.could == nil || !q.allows(w.could.claim()) {
			return true
		}
		rival := last[w.could.Action]
		if (&quota{all: 1, bySteps: left.bySteps}).allows(w.could.claim()) { // only the limit of all can be in its way
			rival = last[item.None]
		}
		return !left.allows(w.could.claim()) && (rival == nil || r.plan.inTurn(rival, w.could) < 0)
	})
	now := r.plan.now
	slices.SortFunc(wanted, func(a, b *pending) int {
		return cmp.Or(cmp.Compare(placeOn(now, a.could), placeOn(now, b.could)), r.plan.inTurn(a.could, b.could))
	})
	for _, w := range wanted {
		if surprised, err := r.ask(ctx, w); surprised || err != nil {
			return true, err
		}
	}
	return false, nil
}

// placeOn puts the steps that people have caused first. The items stand in a ring, which begins at another
// place on each day, so that each gets its turn although nothing is stored.
func placeOn(day time.Time, e *entry) (place int64) {
	const goldenTurn = 0x9E3779B9 // of the ring's 2³², which spreads the beginnings evenly over any run of days
	if e.claim().idle {
		place = 1 << 32
	}
	days := uint32(day.Unix() / int64(when.Day/time.Second))
	return place + int64(crc32.ChecksumIEEE([]byte(e.Name()))+days*goldenTurn)
}

// ask looks up an item's roles. If one is not as assumed, it decides anew on every item that lacked it.
// If one stays unknown, the step that it could stop is held. Only an error that ends the run is returned.
func (r *reading) ask(ctx context.Context, w *pending) (surprised bool, err error) {
	surprised, err = r.plan.roles.lookUpAll(ctx, w.item.Repo, w.lacked)
	switch e := w.entry; {
	case tracker.Fatal(err):
		return false, err
	case surprised:
		r.decideAnew(w.item.Repo)
		return true, nil
	case e != nil && e.lacksRoles:
		e.lacksRoles, e.held = false, err != nil && !r.plan.goesAhead(e)
		if e.held {
			e.Notes = append(e.Notes, heldFor(err).Error())
		}
	}
	delete(r.pending, tracker.KeyOf(&w.item))
	return false, nil
}

func (r *reading) decideAnew(repo string) {
	misled := func(c step.Candidate) bool { return roleIn(&r.plan.roles.known, repo, c.Login) == c.Otherwise }
	for key, w := range maps.Clone(r.pending) {
		if key.Repo != repo || !slices.ContainsFunc(w.lacked, misled) {
			continue
		}
		if w.entry != nil {
			w.entry.replaced = true
		}
		r.replace(key, nil)
		delete(r.unread, key)
		r.offer(w.item)
	}
}

// goesAhead reports whether a step is taken although a role is unknown. A revival for an exemption is not, since
// the item may only look exempt, and would lose its place in the cycle. An item that may be ignored is only reopened.
func (p *Plan) goesAhead(e *entry) bool {
	return e.Action == item.Reopen ||
		e.Action.IsRescue() && e.Cause != step.CauseExempt && !step.IgnoresByRole(p.policies.For(e.Repo))
}
