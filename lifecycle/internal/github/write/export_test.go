package write

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const (
	WriteLag = writeLag
)

// MutationNames returns the write that each mutation is for.
func MutationNames() map[string]step.Op {
	names := map[string]step.Op{}
	for op, build := range mutations {
		for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
			w := itemWrite{Write: step.Write{Op: op}, item: &item.Item{Kind: kind}}
			names[transport.NameOf(build(w).input)] = op
		}
	}
	return names
}
