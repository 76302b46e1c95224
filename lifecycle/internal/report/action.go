package report

import (
	"cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// actionWords says how each action is shown.
var actionWords = map[item.Action]struct {
	done    string // as a participle
	meaning string // for a newcomer
	tone    tone
}{
	item.MarkStale:  {"marked stale", "a label and a first notice", caution},
	item.MarkRotten: {"marked rotten", "a label and a last notice", caution},
	item.Close:      {"closed", "", grave},
	item.Revive:     {"revived", "back to fresh", good},
	item.Freeze:     {"frozen", "never to age", good},
	item.Reopen:     {"reopened", "", good},
	item.Remind:     {"reminded", "a comment, outside the closing cycle", caution},
	item.Lock:       {"locked", "closed and quiet for long", grave},
	item.Restore:    {"restored", "a reminder, a lock or a thaw is taken back", good},
}

func participle(a item.Action) string { return cmp.Or(actionWords[a].done, string(a)) }
