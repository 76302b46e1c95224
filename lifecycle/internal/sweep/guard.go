package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

var errGuard = errors.New("the guard refuses this close, which is a bug in the reaper; please report it")

// guard is the last check before a close for inactivity. On purpose, it shares only the parser
// of comments with the rules: a fault in them must not be able to close an item unwarned.
func guard(p *policy.Policy, it *item.Item, now time.Time) error {
	for _, e := range slices.Backward(it.Events) {
		if e.Type == item.Reopened {
			break
		}
		promised, isNotice := noticeIn(p, &e)
		if !isNotice {
			continue
		}
		if now.Sub(e.At) < time.Duration(promised) {
			return fmt.Errorf("%w: its notice of %s promised %s", errGuard, when.Date(e.At), promised)
		}
		return nil
	}
	return fmt.Errorf("%w: it has had no notice since it was last opened", errGuard)
}

// noticeIn reports whether the event is a stale or rotten notice, and the wait that it promised.
func noticeIn(p *policy.Policy, e *item.Event) (promised when.Wait, isNotice bool) {
	said, listed := item.GistOf(e.Text), isOneOf(e.Actor, p.Reapers...)
	switch {
	case e.Type != item.Commented || e.Spam:
		return 0, false
	case said.Marker != nil && item.IsMark(said.Marker.Step):
		return said.Marker.Promise.Longest(), listed || isOneOf(e.Actor, p.Self)
	}
	robot := e.Actor.App || isOneOf(e.Actor, p.Bots...)
	return 0, listed && robot && slices.ContainsFunc(said.Commands, item.Command.Marks)
}

func isOneOf(actor item.Actor, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(name, actor.Login) || strings.EqualFold(name, actor.String())
	})
}
