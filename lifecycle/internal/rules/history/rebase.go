package history

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// longestRebase is how long before its force-push a robot may have dated a commit.
const longestRebase = time.Hour

// withTrueDates returns the item's events without the commits that are dated in the future.
// Those that another robot's rebase dated anew go back to when they were written.
func withTrueDates(p *policy.Policy, it *item.Item, now time.Time) []item.Event {
	var rebases []time.Time
	for i := range it.Events {
		if e := &it.Events[i]; e.Type == item.ForcePushed && p.IsBot(e.Actor) && !e.Actor.Is(it.Author) {
			rebases = append(rebases, e.At.Add(item.StampSlack))
		}
	}
	if n := len(it.Events); rebases == nil && (n == 0 || !it.Events[n-1].At.After(now)) {
		return it.Events
	}
	events := slices.DeleteFunc(slices.Clone(it.Events), func(e item.Event) bool { return e.IsFutureCommit(now) })
	for i, e := range events {
		next, _ := slices.BinarySearchFunc(rebases, e.At, time.Time.Compare)
		if !e.Written.IsZero() && next < len(rebases) && rebases[next].Sub(e.At) <= longestRebase {
			events[i].At = e.Written
		}
	}
	slices.SortStableFunc(events, func(a, b item.Event) int { return a.At.Compare(b.At) })
	return events
}

// HeadIsStill reports whether the pull request's head is the given commit, or what robots' rebases have made of it.
func (h *History) HeadIsStill(head string) bool {
	is := func(commit string) bool { return strings.HasPrefix(strings.ToLower(commit), head) }
	for _, a := range h.Acts {
		if a.Type == item.ForcePushed && !a.IsPush() && a.After != "" && is(a.Before) && !is(h.Item.Head) {
			head = strings.ToLower(a.After)
		}
	}
	return is(h.Item.Head)
}
