package write

import "github.com/lifecycle-reaper/reaper/lifecycle"

const (
	WriteLag = writeLag
)

// MutationNames returns the write that each mutation is for.
func MutationNames() map[string]lifecycle.Op {
	names := map[string]lifecycle.Op{}
	for op, build := range mutations {
		for _, kind := range []lifecycle.Kind{lifecycle.Issue, lifecycle.PullRequest} {
			names[build(itemWrite{item: &lifecycle.Item{Kind: kind}}).name] = op
		}
	}
	return names
}
