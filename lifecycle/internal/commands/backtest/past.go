package backtest

import (
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

const (
	year = 365 * when.Day
	// closingVisit is how long before a close the work of those who came to close it is no return.
	closingVisit = when.Day
)

// A realPast is what really happened to one item, by which a policy's close of it is judged.
type realPast struct {
	item     *item.Item
	history  []replay.Moment
	mergedAt time.Time
	closes   []replay.Moment // those that are not the merge
	returns  []time.Time     // when a person came back while it was open, or reopened it
}

func newRealPast(it *item.Item, history []replay.Moment, judge *policy.Policy) *realPast {
	p := &realPast{item: it, history: history}
	for _, m := range history {
		if m.Event.Type == item.Merged {
			p.mergedAt = m.Event.At
		}
	}
	// A merge is final, so its close is one that no reopening follows.
	reopened := false
	for _, m := range slices.Backward(history) {
		reopened = reopened || m.Event.Type == item.Reopened
		if m.Event.Type == item.WasClosed && (reopened || p.mergedAt.IsZero()) {
			p.closes = append(p.closes, m)
		}
	}
	slices.Reverse(p.closes)
	cameToClose := p.closingVisits(judge)
	for i, m := range history {
		e := m.Event
		setsStage := (e.Type == item.Labeled || e.Type == item.Unlabeled) && judge.Marks(e.Name)
		acts := m.Role == replay.RoleActivity && m.Stage != item.Closed && !setsStage
		reopens := e.Type == item.Reopened && !m.Robot
		if (acts || reopens) && !cameToClose[i] {
			p.returns = append(p.returns, e.At)
		}
	}
	return p
}

// closingVisits says of each moment whether it is part of a closing visit.
func (p *realPast) closingVisits(judge *policy.Policy) []bool {
	within, maintainers := make([]bool, len(p.history)), map[string]bool{}
	name := func(m *replay.Moment) string { return strings.ToLower(m.Event.Actor.String()) }
	for i := range p.history {
		if m := &p.history[i]; judge.ShowsMaintainer(&m.Event, p.item.Author) {
			maintainers[name(m)] = true
		}
	}
	for _, closing := range p.closes {
		at := closing.Event.At
		from := 1 + sort.Search(len(p.history)-1, func(i int) bool { // a commit may be older than the opening
			return at.Sub(p.history[i+1].Event.At) <= closingVisit
		})
		to, closers := from, map[string]bool{name(&closing): true}
		for ; to < len(p.history) && !p.history[to].Event.At.After(at); to++ {
			m := &p.history[to]
			if closing.Robot && m.Commands != nil && slices.ContainsFunc(m.Event.Text.Commands, item.Command.Closes) {
				closers[name(m)] = true // a robot carries out /close
			}
		}
		for i := from; i < to; i++ {
			m := &p.history[i]
			within[i] = within[i] || m.Event.Actor.Login != "" && (closers[name(m)] || maintainers[name(m)])
		}
	}
	return within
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
	it, events := asOpened(*p.item), p.item.Events
	for _, closing := range p.closes {
		for len(events) > 0 && (events[0].Type != item.WasClosed || events[0].At.Before(closing.Event.At)) {
			it.Change(events[0].Type, events[0].Name)
			events = events[1:]
		}
		if closing.Robot {
			labels = append(labels, it.Labels...)
		}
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
