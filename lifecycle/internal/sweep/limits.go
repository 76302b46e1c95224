package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
	held    bool      // for want of a role
}

func (e *entry) claim() claim {
	return claim{e.Action, isForIdleness(e.Action, e.Cause), e.askedAt, e.held}
}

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
	held := c.held || q.braked && c.idle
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

// countIdle counts the items that are due a step for idleness: for sure, or as far as is known yet.
func (p *Plan) countIdle() (sure, estimated int) {
	for _, e := range p.entries {
		switch {
		case !e.claim().idle:
		case e.isUnsure():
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
	return tracker.Classed(ErrBrake, fmt.Errorf("the brake holds back every step for idleness: "+
		"%d due, and it allows %d; check the policy, and if that many are meant, pass --brake off",
		sure+estimated, *p.brake))
}

// urgency orders steps, lowest first. Rescues lead, since a person is waiting for them.
// Then come the steps that someone has just asked for, and then the rest, each in the order of [result.Actions].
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
	given   time.Time // when a reminder that repeats was last given; zero for any other step
	idle    time.Time
	ref     *result.Ref
}

func (c claim) turn(course step.Course, ref *result.Ref, now time.Time) turn {
	t := turn{urgency: c.urgency(now), idle: course.IdleSince(), ref: ref}
	if c.action == item.Remind {
		t.given = course.LastGiven(now)
	}
	return t
}

func (a turn) compare(b turn) int {
	return cmp.Or(cmp.Compare(a.urgency, b.urgency), a.given.Compare(b.given), a.idle.Compare(b.idle),
		cmp.Compare(a.ref.Repo, b.ref.Repo), a.ref.Number-b.ref.Number)
}

func (e *entry) turn(now time.Time) turn {
	if !e.hasStep() {
		return turn{urgency: math.MaxInt, ref: &e.Ref}
	}
	return e.claim().turn(e.course, &e.Ref, now)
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
		if !e.isUnsure() && q.take(e.claim()) {
			e.Status = result.Planned
		} else if e.hasStep() {
			e.Status = result.Deferred
		}
	}
}
