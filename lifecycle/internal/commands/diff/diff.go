// Package diff decides each item under two policies, from one reading, and lists those whose fate differs.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/preview"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Comparison is two sweeps. If both policies name a repo-file, it must be the same.
// The clock, the progress and the shard are those of the new one.
type Comparison struct {
	Old, New sweep.Sweep
	Comments bool // compare what the policies say, too
}

// A side is one of the sweeps, with the policy of each repository.
type side struct {
	sweep.Sweep
	policies *sweep.Policies
}

func (s side) sweeps(it *item.Item) bool {
	return !s.Scope.Excludes(it.Repo) && target.Cover(s.Scope.Targets, it.Repo, it.Number)
}

func (s side) decide(it *item.Item, now time.Time) step.Decision {
	if !s.sweeps(it) {
		return step.NoStep(step.CauseIgnored, "")
	}
	return step.Decide(s.policies.For(it.Repo), *it, now)
}

// A reading is a comparison under way.
type reading struct {
	old, new side
	now      time.Time
	roles    *sweep.Roles

	mu     sync.Mutex
	diff   *result.Diff
	labels map[string]bool
	repo   string // of the latest item, as GitHub spells it
}

// Run also returns the error that cut the reading short, if one did.
func (c Comparison) Run(ctx context.Context, source tracker.Source) (*result.Diff, error) {
	d := &result.Diff{Version: result.Version, Items: []result.ChangedItem{}, Changes: map[result.Change]int{}}
	for _, change := range result.Changes {
		d.Changes[change] = 0
	}
	r := &reading{
		old: side{c.Old, sweep.NewPolicies(c.Old.Policy)}, new: side{c.New, sweep.NewPolicies(c.New.Policy)},
		now: c.New.Now(), roles: sweep.NewRoles(source), diff: d, labels: map[string]bool{},
	}
	q := tracker.Query{Scope: either(c.Old.Scope, c.New.Scope), MostLocks: policy.Unlimited, LockDue: r.mayLock}
	sweep.AskForClosed(&q, c.Old.Policy)
	sweep.AskForClosed(&q, c.New.Policy)
	gathering := sweep.Gathering{
		Source: source, Progress: cmp.Or[sweep.Progress](c.New.Progress, sweep.Silent{}), Query: q,
		Policies: []*sweep.Policies{r.old.policies, r.new.policies},
		Take:     func(it *item.Item) bool { return r.take(r.withRoles(ctx, it)) },
		Begin:    func(s tracker.Survey) { r.now, d.Warnings = c.New.Now(), result.Texts(s.Warnings) },
	}
	problems, err := gathering.Run(ctx)
	d.At, d.Targets, d.API = r.at(), q.Scope.Names(), source.Usage()
	d.Errors, d.Complete = append([]result.Problem{}, problems...), len(problems) == 0
	d.Warnings = slices.Concat(d.Warnings, gathering.Warnings, r.roles.Warnings(), policyfile.AllWarnings(c.New.Policy),
		spelling.LabelWarnings(c.New.Policy, slices.Collect(maps.Keys(r.labels))))
	old := c.Old.Policy
	if c.New.Policy.Layers != nil { // It is the policy of the one target, so the old one must be too.
		old = r.old.policies.For(cmp.Or(r.repo, c.New.Scope.Targets[0].Repo()))
	}
	if c.Comments {
		d.Comments = preview.Changes(old, c.New.Policy, d.At)
	}
	slices.SortFunc(d.Items, inOrder)
	return d, err
}

// either returns a scope that holds all that one of the two does.
func either(was, is target.Scope) target.Scope {
	both := target.Scope{Shard: is.Shard}
	if len(was.Targets) > 0 && len(is.Targets) > 0 { // no target stands for all of a snapshot
		both.Targets = slices.Clone(is.Targets)
		for _, t := range was.Targets {
			if !slices.Contains(both.Targets, t) {
				both.Targets = append(both.Targets, t)
			}
		}
	}
	for _, pattern := range slices.Concat(was.Exclude, is.Exclude) {
		if was.Excludes(pattern) && is.Excludes(pattern) && !slices.Contains(both.Exclude, pattern) {
			both.Exclude = append(both.Exclude, pattern)
		}
	}
	return both
}

// at is the time as a plan reports it.
func (r *reading) at() time.Time { return r.now.UTC().Truncate(time.Second) }

func (r *reading) mayLock(it *item.Item) bool {
	return slices.ContainsFunc([]side{r.old, r.new}, func(s side) bool {
		d := s.decide(it, r.now)
		return d.Action == item.Lock || d.Unsettled
	})
}

// withRoles adds the roles that change the item's fate under either policy.
func (r *reading) withRoles(ctx context.Context, it *item.Item) *item.Item {
	type fate struct {
		result.Fate
		unsettled bool
	}
	var candidates []step.Candidate
	for _, s := range []side{r.old, r.new} {
		for _, c := range step.CandidatesFor(s.policies.For(it.Repo), it) {
			if !slices.Contains(candidates, c) {
				candidates = append(candidates, c)
			}
		}
	}
	return new(sweep.Learn(ctx, r.roles, *it, candidates, func(it item.Item) (fates [2]fate) {
		for i, s := range []side{r.old, r.new} {
			d := s.decide(&it, r.now)
			if fates[i].unsettled = d.Unsettled; !d.Unsettled {
				fates[i].Fate, _ = s.Foresee(&it, &d, r.at())
			}
		}
		return fates
	}))
}

func (r *reading) take(it *item.Item) (enough bool) {
	was, is := r.old.decide(it, r.now), r.new.decide(it, r.now)
	if was.Unsettled || is.Unsettled {
		return false
	}
	before, wasListed := r.old.Foresee(it, &was, r.at())
	after, isListed := r.new.Foresee(it, &is, r.at())
	if !wasListed && !isListed {
		return true
	}
	changed := result.ChangedItem{Ref: result.RefTo(it), Before: before, After: after}
	if changed.Change = change(it, before, after); changed.Change != "" {
		changed.Why = r.why(it, &changed)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.diff.Compared++
	r.repo = it.Repo
	for _, label := range it.Labels {
		r.labels[label] = true
	}
	if changed.Change != "" {
		r.diff.Changes[changed.Change]++
		r.diff.Items = append(r.diff.Items, changed)
	}
	return true
}

// change returns "" if the fates are the same.
func change(it *item.Item, before, after result.Fate) result.Change {
	was, is := before.ClosesAt.Truncate(when.Day), after.ClosesAt.Truncate(when.Day)
	switch {
	case was.Equal(is) && before.Action == after.Action &&
		before.Next.Action == after.Next.Action && before.Next.At.Equal(after.Next.At):
		return ""
	case was.Equal(is), it.Closed && (was.IsZero() || is.IsZero()):
		return result.Other // An item that stays closed is not spared.
	case was.IsZero():
		return result.WillClose
	case is.IsZero():
		return result.Spared
	case is.Before(was):
		return result.Sooner
	}
	return result.Later
}

func inOrder(a, b result.ChangedItem) int {
	if order := cmp.Or(slices.Index(result.Changes, a.Change)-slices.Index(result.Changes, b.Change),
		a.After.ClosesAt.Compare(b.After.ClosesAt), a.Before.ClosesAt.Compare(b.Before.ClosesAt)); order != 0 {
		return order
	}
	return cmp.Or(result.CompareNames(a.Repo, b.Repo), a.Number-b.Number)
}

// why names the part of the policy that gives an item another fate.
func (r *reading) why(it *item.Item, c *result.ChangedItem) string {
	switch {
	case !r.old.sweeps(it):
		return "its repository is now swept"
	case !r.new.sweeps(it):
		return "its repository is no longer swept"
	}
	was, is := r.old.selection(it, r.now), r.new.selection(it, r.now)
	for _, spared := range []struct {
		as      string
		was, is *policy.Selector
	}{{"ignored", was.Ignored, is.Ignored}, {"exempt", was.Exempt, is.Exempt}} {
		switch {
		case spared.was == nil && spared.is != nil:
			return "now " + spared.as + ": " + spared.is.String()
		case spared.was != nil && spared.is == nil:
			return "no longer " + spared.as + ": " + spared.was.String() + takesOver(is)
		}
	}
	name, differences := is.Rule.Name, policyfile.Differences(*was.Rule, *is.Rule)
	switch {
	case was.Rule.Name != name:
		return fmt.Sprintf("rule %q in place of rule %q", name, was.Rule.Name)
	case differences != nil:
		return fmt.Sprintf("rule %q has changed: %s", name, strings.Join(differences, " "))
	case c.Before.Action == item.Remind, c.Before.Next.Action == item.Remind,
		c.After.Action == item.Remind, c.After.Next.Action == item.Remind:
		return fmt.Sprintf("the reminders have changed, and rule %q has not", name)
	}
	return fmt.Sprintf("rule %q is the same, so it is another key, such as bots, commands or a selector "+
		"that fits the item earlier or later", name)
}

// takesOver names the rule of an item that is no longer spared.
func takesOver(s policy.Selection) string {
	if s.Spared() {
		return ""
	}
	return fmt.Sprintf("; rule %q now applies", s.Rule.Name)
}

func (s side) selection(it *item.Item, now time.Time) policy.Selection {
	h := history.Read(s.policies.For(it.Repo), *it, now)
	defer h.Release()
	return h.Selection
}
