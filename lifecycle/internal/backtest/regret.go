package backtest

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const (
	year = 365 * day
	// closingVisit is how long before a close the work of those who came to close it is no return.
	closingVisit = day
)

// A realPast is what really happened to one item, by which a policy's close of it is judged.
type realPast struct {
	item     *item.Item
	history  []replay.Moment
	mergedAt time.Time
	closes   []replay.Moment // those that are not the merge
	returns  []time.Time     // when a person came back while it was open, or reopened it
}

func newRealPast(it *item.Item, history []replay.Moment, maintainers []string) *realPast {
	p := &realPast{item: it, history: history}
	reopened := false
	for _, m := range history {
		if m.Event.Type == item.Merged {
			p.mergedAt = m.Event.At
		}
	}
	// A merge is final, so its close is one that no reopening follows.
	for _, m := range slices.Backward(history) {
		reopened = reopened || m.Event.Type == item.Reopened
		if m.Event.Type == item.WasClosed && (reopened || p.mergedAt.IsZero()) {
			p.closes = append(p.closes, m)
		}
	}
	for _, m := range history {
		acts := m.Role == replay.RoleActivity && m.Stage != item.Closed
		reopens := m.Event.Type == item.Reopened && !m.Robot
		if (acts || reopens) && !p.cameToClose(m.Event, maintainers) {
			p.returns = append(p.returns, m.Event.At)
		}
	}
	return p
}

// cameToClose reports whether an event is part of a closing visit.
func (p *realPast) cameToClose(e item.Event, maintainers []string) bool {
	return slices.ContainsFunc(p.closes, func(closing replay.Moment) bool {
		if !shortlyBefore(e, closing.Event) {
			return false
		}
		return item.SameAccount(e.Actor, closing.Event.Actor) || glob.Listed(maintainers, e.Actor.Login) ||
			slices.ContainsFunc(p.history, func(m replay.Moment) bool {
				asked := closing.Robot && shortlyBefore(m.Event, closing.Event) && asksToClose(m)
				return item.SameAccount(e.Actor, m.Event.Actor) && (asked || showsMaintainer(m.Event, p.item))
			})
	})
}

func shortlyBefore(e, closing item.Event) bool {
	return !e.At.After(closing.At) && closing.At.Sub(e.At) <= closingVisit
}

// asksToClose finds the closer where a robot carries out /close.
func asksToClose(m replay.Moment) bool {
	return m.Commands != nil && slices.ContainsFunc(item.GistOf(m.Event.Text).Commands, item.Command.Closes)
}

// showsMaintainer also goes by what only a maintainer can do, since GitHub
// tells membership only with a comment or a review. An author's labels may come from a template.
func showsMaintainer(e item.Event, it *item.Item) bool {
	switch e.Type {
	case item.Labeled, item.Unlabeled, item.Milestoned, item.Demilestoned:
		return e.Actor.Member || !item.SameAccount(e.Actor, it.Author)
	default:
		return e.Actor.Member
	}
}

// judge says what followed the time at which a policy would have closed the item.
func (p *realPast) judge(closedAt, now time.Time) result.Closing {
	c := result.Closing{Ref: result.RefTo(p.item), ClosedAt: closedAt, Judged: now.Sub(closedAt) >= year}
	if i := slices.IndexFunc(p.returns, closedAt.Before); i >= 0 {
		c.BackAt = p.returns[i]
	}
	if p.mergedAt.After(closedAt) {
		c.MergedAt = p.mergedAt
	}
	for _, at := range []time.Time{c.BackAt, c.MergedAt} {
		if !at.IsZero() {
			c.Regretted = true
			c.RegrettedInYear = c.RegrettedInYear || c.Judged && at.Sub(closedAt) <= year
		}
	}
	return c
}

// labelsAtBotCloses returns the labels that the item had whenever a bot closed it.
func (p *realPast) labelsAtBotCloses() (labels []string) {
	for _, closing := range p.closes {
		if !closing.Robot {
			continue
		}
		it := asOpened(*p.item)
		for _, e := range p.item.Events {
			if e.Type == item.WasClosed && e.At.Equal(closing.Event.At) {
				break
			}
			it.Apply(e)
		}
		labels = append(labels, it.Labels...)
	}
	return labels
}

// namedStale fits "Stale" and "status: rotten", but not a label such as "no-stale" that keeps a stale bot away.
func namedStale(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("stale", "rotten") && !has("no", "not", "non", "never", "exempt", "ignore", "skip")
}
