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
			names[transport.NameOf(build(itemWrite{item: &item.Item{Kind: kind}}).input)] = op
		}
	}
	return names
}
