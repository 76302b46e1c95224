package report

import (
	"cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// actionWords says how each action is shown.
var actionWords = map[lifecycle.Action]struct {
	done    string // as a participle
	meaning string // for a newcomer
	tone    tone
}{
	lifecycle.MarkStale:  {"marked stale", "a label and a first notice", caution},
	lifecycle.MarkRotten: {"marked rotten", "a label and a last notice", caution},
	lifecycle.Close:      {"closed", "", grave},
	lifecycle.Revive:     {"revived", "back to fresh", good},
	lifecycle.Freeze:     {"frozen", "never to age", good},
	lifecycle.Reopen:     {"reopened", "", good},
	lifecycle.Remind:     {"reminded", "a comment, outside the closing cycle", caution},
	lifecycle.Lock:       {"locked", "closed and quiet for long", grave},
	lifecycle.Restore:    {"restored", "a reminder, a lock or a thaw is taken back", good},
}

func participle(a lifecycle.Action) string { return cmp.Or(actionWords[a].done, string(a)) }
