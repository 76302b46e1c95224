package sweep

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// urgency puts rescues first, since their wait costs a person; then what someone has just asked for;
// then what was promised soonest.
func (c claim) urgency(now time.Time) int {
	place := slices.Index(result.Actions, c.action)
	switch {
	case c.action.IsRescue():
		return 0
	case place < 0:
		return math.MaxInt
	case !c.askedAt.IsZero() && now.Sub(c.askedAt) < policy.CommandLife:
		return 1 + place
	}
	return 1 + len(result.Actions) + place
}

// A turn is a step's place in the queue for the limit.
type turn struct {
	urgency int
	idle    time.Time
	ref     *result.Ref
}

func (a turn) compare(b turn) int {
	return cmp.Or(cmp.Compare(a.urgency, b.urgency), a.idle.Compare(b.idle),
		cmp.Compare(a.ref.Repo, b.ref.Repo), a.ref.Number-b.ref.Number)
}

func (e *entry) turn(now time.Time) turn {
	if !e.hasStep() {
		return turn{urgency: math.MaxInt, ref: &e.Ref}
	}
	return turn{e.claim().urgency(now), e.course.IdleSince(), &e.Ref}
}

func (p *Plan) inTurn(a, b *entry) int { return a.turn(p.now).compare(b.turn(p.now)) }

// sort drops the estimates that have been replaced, and orders the entries from that index on.
func (p *Plan) sort(from int) {
	p.entries = slices.DeleteFunc(p.entries, func(e *entry) bool { return e.replaced })
	slices.SortFunc(p.entries[from:], p.inTurn)
}

// order sorts the entries and applies the limits.
func (p *Plan) order() {
	p.sort(0)
	if err := p.applyBrake(); err != nil {
		p.Report.Errors = append(p.Report.Errors, result.ProblemOf("", err))
	}
	if p.quota.all != policy.Unlimited {
		p.Report.Limit = new(p.quota.all)
	}
	p.Report.StepLimits, p.Report.Brake = p.quota.bySteps, p.brake
	q := p.quota.clone()
	for _, e := range p.entries {
		if !e.estimated && q.take(e.claim()) {
			e.Status = result.Planned
		} else if e.hasStep() {
			e.Status = result.Deferred
		}
	}
}
