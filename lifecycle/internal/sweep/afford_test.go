package sweep

import (
	"context"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Afford lets the guard's stand-in take any step.
func (unwarned) Afford(context.Context, tracker.Key, []step.Write, int) error { return nil }
