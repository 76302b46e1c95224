package policy

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/item"

// LimitedSteps are the steps that can have a limit of their own.
var LimitedSteps = []item.Action{item.MarkStale, item.MarkRotten, item.Close, item.Remind, item.Lock}
