package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A reading fills a plan's entries. Where an item's last events show a step that is not urgent, that estimate
// is its entry, and its whole history is read only once the limits let the run get as far as that step.
type reading struct {
	Gathering
	plan *Plan

	mu        sync.Mutex
	estimates map[tracker.Key]*entry
	pending   map[tracker.Key]*pending
	// touched holds the items that changed in the last 7 days and need their whole history.
	// The value is true if someone is seen to wait for an answer.
	touched     map[tracker.Key]bool
	labels      map[string]bool
	found       []*entry // the steps that points are reserved for
	quota       quota    // that those steps come under
	outOfPoints bool     // the points allow no further history
}

func (p *Plan) newReading(source tracker.Source) *reading {
	r := &reading{
		plan: p, quota: p.quota, pending: map[tracker.Key]*pending{},
		estimates: map[tracker.Key]*entry{}, touched: map[tracker.Key]bool{}, labels: map[string]bool{},
	}
	s, t := p.sweep, p.task
	r.Gathering = Gathering{
		Source: source, Progress: s.Progress, Query: t.query,
		Policies: []*Policies{p.policies}, EveryKind: t.everyKind, Take: r.take, Miss: r.miss,
		Begin: func(survey tracker.Survey) {
			p.now, p.Report.Account, p.Warnings = s.Now(), survey.Self, survey.Warnings
			if t.begin != nil {
				t.begin(p.now)
			}
		},
	}
	r.Query.MostLocks = mostLocks(s.Policy)
	r.Query.LockDue = func(it *item.Item) bool {
		d := t.decide(p.policies.For(it.Repo), p.roles.Known(*it), p.now)
		return d.Action == item.Lock || d.Unsettled
	}
	return r
}

// run returns every failure as a problem, and the one that ended the run, if one did.
func (r *reading) run(ctx context.Context) ([]result.Problem, error) {
	r.Query.Reserve = r.reserve()
	fatal := r.list(ctx)
	if fatal == nil {
		fatal = r.settle(ctx, 0, r.plan.quota, func(*entry) bool { return false })
	}
	// From here on, only a step's own turn makes the run ask for a role.
	maps.DeleteFunc(r.pending, func(_ tracker.Key, w *pending) bool {
		w.could = nil
		return w.entry == nil || !w.entry.lacksRoles
	})
	for key, listed := range r.unread {
		switch {
		case fatal != nil:
			r.miss(listed, fatal)
		case r.estimates[key] == nil:
			r.miss(listed, tracker.ErrReserve)
		}
	}
	return r.conclude(fatal), fatal
}

func (r *reading) take(read *item.Item) (enough bool) {
	p, it := r.plan, new(r.plan.roles.Known(*read))
	d := p.task.decide(p.policies.For(it.Repo), *it, p.now)
	var e *entry
	var w *pending
	if d.Unsettled || p.task.reports(it, &d) {
		e = newEntry(it, &d)
		e.points, e.estimated = pointsOf(it, d.Writes), d.Unsettled
	}
	if d.Estimate == step.Doubtful {
		e.Reason = strings.Replace(e.Reason, "idle ", "idle at least ", 1)
	}
	if !d.Unsettled || d.Estimate != step.Unknown {
		r.replace(tracker.KeyOf(it), e)
		w = p.pendingOf(it, &d)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if w != nil {
		w.entry, r.pending[tracker.KeyOf(it)] = e, w
	}
	if e == nil {
		return true
	}
	e.lacksRoles = w != nil && e.hasStep() && !e.estimated
	if e.hasStep() {
		r.found = append(r.found, e)
	}
	if d.Unsettled && d.Estimate == step.Unknown && r.touched != nil && p.now.Sub(it.UpdatedAt) < policy.CommandLife {
		r.touched[e.key] = e.hasStep() && !e.claim().idle
	}
	return !d.Unsettled
}

func (r *reading) miss(it item.Item, err error) {
	shown := step.Decide(r.plan.policies.For(it.Repo), it, r.plan.now)
	r.replace(tracker.KeyOf(&it), &entry{Item: result.Item{
		Ref: result.RefTo(&it), Rule: shown.Rule, Stage: shown.Stage, Action: item.None,
		Status: result.Failed, Cause: result.CauseUnread,
		Reason: "nothing is decided without its whole history", Error: fmt.Sprint(err),
	}})
}

// replace gives an item its entry, or none, in place of any estimate.
func (r *reading) replace(key tracker.Key, e *entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.pending, key)
	if estimate := r.estimates[key]; estimate != nil {
		estimate.replaced = true
		delete(r.estimates, key)
	}
	if e == nil {
		return
	}
	if e.estimated {
		r.estimates[key] = e
	}
	r.plan.entries = append(r.plan.entries, e)
	for _, label := range e.Labels {
		r.labels[label] = true
	}
}

// settle reads histories and asks roles until the steps that the quota allows are sure, and so is the brake's count.
// It leaves the entries in order. It passes over those before the given index, and those to skip.
func (r *reading) settle(ctx context.Context, from int, q quota, skip func(*entry) bool) error {
	const fullRequest = 50
	p, touched := r.plan, r.touched
	r.touched = nil // They are read now, so they need no reserve.
	for atLeast, decided := 0, from == 0; ; atLeast = fullRequest {
		p.sort(from)
		entries := slices.DeleteFunc(slices.Clone(p.entries[from:]), skip)
		forBrake := 0
		if sure, estimated := p.countIdle(); p.brake != nil && from == 0 && sure+estimated > *p.brake {
			q.braked, forBrake = sure > *p.brake, *p.brake-sure+1
		}
		keys := nextEstimates(entries, q.clone(), forBrake, atLeast)
		if decided { // on some items since the last read, which may have left them with no estimate
			keys = r.withUnsettled(keys, touched)
		}
		var err error
		if decided = len(keys) == 0 || r.outOfPoints; !decided {
			r.quota, r.found = q, slices.DeleteFunc(entries, func(e *entry) bool { return e.estimated || !e.hasStep() })
			if err = r.read(ctx, keys, r.reserve()); errors.Is(err, tracker.ErrReserve) {
				err = r.endOutOfPoints(ctx, keys, touched)
			}
		} else if decided, err = r.askForStops(ctx, entries, q.clone(), forBrake); !decided {
			decided, err = r.askForSteps(ctx, entries, q)
			if !decided {
				return nil
			}
		}
		if err != nil {
			p.sort(from)
			return err
		}
	}
}

// nextEstimates returns the estimates that the quota allows, and as many for idleness as the brake asks for.
// If there are any, those that come next make up the least number, which saves requests when many are not due.
func nextEstimates(entries []*entry, q quota, forBrake, atLeast int) (keys []tracker.Key) {
	var next []tracker.Key
	for _, e := range entries {
		switch allowed := q.take(e.claim()); {
		case !e.isUnsure():
		case allowed, forBrake > 0 && e.claim().idle:
			if e.estimated {
				keys = append(keys, e.key)
			}
			if e.claim().idle {
				forBrake--
			}
		case e.estimated && len(next) < atLeast:
			next = append(next, e.key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return append(keys, next[:min(len(next), max(atLeast-len(keys), 0))]...)
}

// withUnsettled adds the items that have no estimate. Those on which someone is seen to wait go first.
// Those that were merely touched lately go before the rest, since a robot may have touched them all.
func (r *reading) withUnsettled(estimates []tracker.Key, touched map[tracker.Key]bool) []tracker.Key {
	var first, next, last []tracker.Key
	for _, key := range r.wanted() {
		switch waits, lately := touched[key]; {
		case waits:
			first = append(first, key)
		case lately:
			next = append(next, key)
		case r.estimates[key] == nil:
			last = append(last, key)
		}
	}
	return slices.Concat(first, estimates, next, last)
}

// endOutOfPoints ends the reading for want of points.
// People come before idle steps, so their items may have half of them.
func (r *reading) endOutOfPoints(ctx context.Context, keys []tracker.Key, touched map[tracker.Key]bool) error {
	r.outOfPoints = true
	isRead := func(key tracker.Key) bool { _, wanted := r.unread[key]; return !wanted }
	points, _ := r.needs()
	if left := r.Source.Usage().PointsLeft; left != nil {
		points = min(points, *left/2)
	}
	kept := tracker.Reserve{Needed: func() (int, bool) { return points, false }}
	err := r.read(ctx, slices.DeleteFunc(r.wanted(), func(key tracker.Key) bool { return !touched[key] }), kept)
	missed := map[string]int{}
	for _, key := range slices.DeleteFunc(keys, isRead) {
		missed[key.Repo]++
	}
	for _, repo := range slices.Sorted(maps.Keys(missed)) {
		r.problem(repo, fmt.Errorf("%d of its items were not read whole: %w", missed[repo], tracker.ErrReserve))
	}
	if errors.Is(err, tracker.ErrReserve) {
		return nil
	}
	return err
}

// findMoreLocks goes on with the search for locks, once every step that was found has had its turn.
func (r *reading) findMoreLocks(ctx context.Context, q quota, forbidden refusals) error {
	more, skip := r.moreLocks, map[string]bool{}
	for where := range forbidden {
		skip[where.Repo] = true
	}
	r.moreLocks, r.quota, r.found = nil, q, nil
	err := more(ctx, skip)
	if errors.Is(err, tracker.ErrReserve) {
		r.problem("", fmt.Errorf("the search for more items to lock has stopped: %w", tracker.ErrReserve))
		return nil
	}
	return err
}

const (
	pointsOfUsualStep = 4
	pointsToSpare     = 3 // for a further page of labels, or a request that is sent again
	historiesAPoint   = 5
)

// pointsOf returns what a step costs at most, if all goes well: a point for each request.
func pointsOf(it *item.Item, writes []step.Write) (points int) {
	const eventsAPage = 100
	for i, w := range writes {
		points++
		if i == 0 || needsOwnRead(w) {
			points += 1 + len(it.Events)/eventsAPage
		}
		if len(w.Assignees) > 0 || w.Op == step.OpDeleteBranch {
			points++ // a look at the accounts, or at the branch
		}
	}
	return points
}

// needs returns the points that it takes to read and write those of the steps found that the limits allow.
func (r *reading) needs() (points int, full bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	slices.SortFunc(r.found, r.plan.inTurn)
	q := r.quota.clone()
	// A step that is crowded out now stays so, as more are found.
	r.found = slices.DeleteFunc(r.found, func(e *entry) bool { return !q.take(e.claim()) })
	unread, repos := 0, map[string]bool{}
	for _, e := range r.found {
		points, repos[e.Repo] = points+e.points, true
		if e.estimated {
			unread++
		}
	}
	if points += len(repos) + pointsToSpare + unread/2; !r.plan.sweep.Writes || len(r.found) == 0 {
		points = 0 // Otherwise each repository may need a label, and an unread history may be long.
	}
	return points + (unread+len(r.touched)+historiesAPoint-1)/historiesAPoint, q.all == 0
}

func (r *reading) reserve() tracker.Reserve {
	if r.plan.task.command != result.Sweep {
		return tracker.Reserve{}
	}
	reserve := tracker.Reserve{Needed: r.needs}
	if r.plan.sweep.Writes {
		const more = 1 << 20 // than any account has points for
		reserve.Most = pointsOfUsualStep*min(r.quota.all, more) + pointsToSpare
	}
	return reserve
}
