package sweep

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A claim is what the limits need to know of a step.
type claim struct {
	action  item.Action
	idle    bool      // nobody caused it, so the brake counts it
	askedAt time.Time // when a person asked for it, if one did
}

func (e *entry) claim() claim { return claim{e.Action, isForIdleness(e.Action, e.Cause), e.askedAt} }

func isForIdleness(action item.Action, cause step.Cause) bool {
	return action != item.None && !action.IsRescue() && cause != step.CauseCommand && cause != step.CauseLabel
}

// A quota is what one run may still do. Plans, runs and the forecast all take their steps from one.
type quota struct {
	all     int
	bySteps map[item.Action]int
	braked  bool
}

func quotaOf(p *policy.Policy) quota { return quota{all: p.Limit, bySteps: p.StepLimits}.clone() }

func (q quota) clone() quota {
	q.bySteps = maps.Clone(q.bySteps)
	return q
}

func (q *quota) allows(c claim) bool {
	left, limited := q.bySteps[c.action]
	held := q.braked && c.idle
	return c.action != item.None && q.all > 0 && !held && (!limited || left > 0 || !c.askedAt.IsZero())
}

// take counts a step if it is allowed, and reports whether it is.
func (q *quota) take(c claim) bool {
	if !q.allows(c) {
		return false
	}
	q.all--
	if _, limited := q.bySteps[c.action]; limited && c.askedAt.IsZero() {
		q.bySteps[c.action]--
	}
	return true
}

// mostLocks returns how many items that are due a lock are worth finding: those to lock, or enough to trip the brake.
func mostLocks(p *policy.Policy) int {
	most := p.Limit
	if limit, has := p.StepLimits[item.Lock]; has {
		most = min(most, limit)
	}
	if p.Brake != nil && *p.Brake != policy.Unlimited {
		most = max(most, *p.Brake+1)
	}
	return most
}

// ErrBrake is the class of the error of a run that the brake holds back.
var ErrBrake = errors.New("the brake is on")

// countIdle counts the items that are due a step for idleness, by their whole histories or by their last events.
func (p *Plan) countIdle() (sure, estimated int) {
	for _, e := range p.entries {
		switch {
		case !e.claim().idle:
		case e.estimated:
			estimated++
		default:
			sure++
		}
	}
	return sure, estimated
}

// applyBrake returns an error if it holds the run back.
func (p *Plan) applyBrake() error {
	sure, estimated := p.countIdle()
	if p.brake == nil || sure+estimated <= *p.brake {
		return nil
	}
	p.quota.braked, p.Report.Braked = true, true
	return tracker.Classed(ErrBrake, fmt.Errorf("the brake holds back every step for idleness: %d due, and it allows %d; "+
		"check the policy, and if that many are meant, pass --brake off", sure+estimated, *p.brake))
}
