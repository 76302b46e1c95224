package read

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// lookUp finds named repositories and items of one account, many to a request.
func (s *survey) lookUp(ctx context.Context, targets []target.Target) error {
	for len(targets) > 0 {
		var batch []target.Target
		found, err := askSized[transport.Aliased](ctx, s.Reader, s.repoSize, func(size int) (query, int) {
			batch = targets[:min(size, len(targets))]
			return s.lookUpQuery(batch, reflect.TypeFor[repoShape]()), len(batch)
		})
		counted := !s.countsFailed(found.Faults, err)
		if !counted {
			found, err = ask[transport.Aliased](ctx, s.Reader, s.lookUpQuery(batch, reflect.TypeFor[repoName]()))
		}
		reply, partial := found.Data, found.Faults
		targets = targets[len(batch):]
		if self := transport.Decoded[loginNode](reply, "viewer"); err == nil && self != nil && self.Login != "" {
			s.found.Self = self.Login
		} else if err == nil {
			err = partial.Under("viewer").Explain()
		}
		nodes := make([]*namedNode, len(batch))
		for i := range batch {
			nodes[i] = transport.Decoded[namedNode](reply, transport.Alias(i))
		}
		blamed := partial.UnlessExplained(slices.Contains(nodes, nil))
		for i, t := range batch {
			switch {
			case sweep.Fatal(err):
				return err
			case err != nil:
				s.problem(t.String(), err)
			case nodes[i] == nil:
				s.problem(t.String(), partial.Under(transport.Alias(i)).Explain())
			default:
				s.addNamed(t, nodes[i], partial.Under(transport.Alias(i)), blamed.Under(transport.Alias(i)), counted)
			}
		}
	}
	return nil
}

type namedNode struct {
	repoNode
	IssueOrPullRequest *struct{ ID string }
}

func (s *survey) lookUpQuery(targets []target.Target, ofRepo reflect.Type) query {
	idShape := reflect.TypeFor[struct {
		Node nodeID `graphql:"... on Node"`
	}]()
	fields := reflect.VisibleFields(reflect.TypeFor[struct{ Viewer loginNode }]())
	fields = append(fields, reflect.VisibleFields(reflect.TypeFor[transport.Metered]())...)
	vars := s.countingVariables()
	for i, t := range targets {
		shape := ofRepo
		if t.Number != 0 {
			text := fmt.Sprintf("issueOrPullRequest(number:%d)", t.Number)
			shape = reflect.StructOf(append(uncounted(ofRepo), transport.Field("Item", text, idShape)))
		}
		name := transport.Alias(i)
		vars[name+"owner"], vars[name+"name"] = githubv4.String(t.Owner), githubv4.String(t.Name)
		text := fmt.Sprintf("%s:repository(owner:$%[1]sowner,name:$%[1]sname)", name)
		fields = append(fields, transport.Field("R"+name, text, shape))
	}
	return query{repo: targets[0].Repo(), shape: reflect.StructOf(fields), variables: vars}
}

// uncounted returns the fields of a repository's shape, less the counts, which a single item does not need.
func uncounted(shape reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(shape), func(f reflect.StructField) bool {
		_, isCount := reflect.TypeFor[repoCounts]().FieldByName(f.Name)
		return f.Anonymous || isCount
	})
}

func (s *survey) addNamed(t target.Target, node *namedNode, about, blamed faults, counted bool) {
	if !strings.EqualFold(node.NameWithOwner, t.Repo()) {
		s.warn("%s has been renamed to %s", t.Repo(), node.NameWithOwner)
	}
	switch {
	case t.Number == 0:
		s.admit(&node.repoNode, about, blamed, counted)
	case node.IssueOrPullRequest == nil:
		s.problem(t.String(), blamed.Outside("file").Explain())
	case s.query.Scope.Admits(node.NameWithOwner, node.ID):
		s.addToScope(node.repoName, node.fileReply, about)
		s.pick(node.NameWithOwner, node.IssueOrPullRequest.ID, t.Number)
	}
}
