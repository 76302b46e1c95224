package sweep

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

var errGuard = errors.New("the guard refuses this close, which is a bug in the reaper; please report it")

var (
	noticeMarker  = regexp.MustCompile(`(?m)^<!-- reaper:v1 step=(?:stale|rotten) .*`)
	noticeCommand = regexp.MustCompile(`(?m)^/lifecycle (?:stale|rotten)$`)
	promisedWait  = regexp.MustCompile(` (?:wait|close)=(\S+)`)
)

// guard is the last check before a close for inactivity. On purpose, it shares
// no logic with the rules: a fault in them must not be able to close an item unwarned.
func guard(policy *lifecycle.Policy, item *lifecycle.Item, now time.Time) error {
	for _, e := range slices.Backward(item.Events) {
		if e.Type == lifecycle.Reopened {
			break
		}
		said, _ := e.Text.MarshalText()
		marker := noticeMarker.Find(said)
		listed := isOneOf(e.Actor, policy.Reapers...)
		ours := marker != nil && (listed || isOneOf(e.Actor, policy.Self))
		robot := e.Actor.App || isOneOf(e.Actor, policy.Bots...)
		if e.Type != lifecycle.Commented || e.Spam || !ours && (!listed || !robot || !noticeCommand.Match(said)) {
			continue
		}
		for _, promised := range promisedWait.FindAllSubmatch(marker, -1) {
			if wait, _ := lifecycle.ParseWait(string(promised[1])); now.Sub(e.At) < time.Duration(wait) {
				return fmt.Errorf("%w: its notice of %s promised %s", errGuard, e.At.UTC().Format(time.DateOnly), wait)
			}
		}
		return nil
	}
	return fmt.Errorf("%w: it has had no notice since it was last opened", errGuard)
}

func isOneOf(actor lifecycle.Actor, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(name, actor.Login) || strings.EqualFold(name, actor.String())
	})
}
