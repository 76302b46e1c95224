package write

import (
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

// A proof is what to select in a mutation's payload, and the test that the payload must pass.
type proof struct {
	shape reflect.Type
	holds func(reply transport.Aliased, name string) bool
}

// proofBy uses P both as the shape and as the reply. A null reads as a zero value, so shows must refuse those.
func proofBy[P any](shows func(P) bool) proof {
	return proof{reflect.TypeFor[P](), func(reply transport.Aliased, name string) bool {
		payload := transport.Decoded[P](reply, name)
		return payload != nil && shows(*payload)
	}}
}

type nodeID struct{ ID string }

type itemState struct{ State string }

func issueIs(state string) proof {
	return proofBy(func(p struct{ Issue itemState }) bool { return p.Issue.State == state })
}

func pullIs(state string) proof {
	return proofBy(func(p struct{ PullRequest itemState }) bool { return p.PullRequest.State == state })
}

type lockState struct{ Locked *bool }

func (s lockState) is(locked bool) bool { return s.Locked != nil && *s.Locked == locked }

func labelsAre(names []string, on bool) proof {
	type item struct {
		Labels struct{ Nodes []struct{ ID, Name string } } `graphql:"labels(first:100)"`
	}
	return proofBy(func(p struct{ Labelable item }) bool {
		found := map[string]bool{}
		for _, label := range p.Labelable.Labels.Nodes {
			found[strings.ToLower(label.Name)] = true
		}
		wrong := func(name string) bool { return found[strings.ToLower(name)] != on }
		return p.Labelable.Labels.Nodes != nil && !found[""] && !slices.ContainsFunc(names, wrong)
	})
}

func assigneesAre(ids []githubv4.ID, on bool) proof {
	type item struct {
		Assignees struct{ Nodes []nodeID } `graphql:"assignees(first:100)"`
	}
	return proofBy(func(p struct{ Assignable item }) bool {
		found := p.Assignable.Assignees.Nodes
		wrong := func(id githubv4.ID) bool { return slices.Contains(found, nodeID{id.(string)}) != on }
		return found != nil && !slices.Contains(found, nodeID{}) && !slices.ContainsFunc(ids, wrong)
	})
}
