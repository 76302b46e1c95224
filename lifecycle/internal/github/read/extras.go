package read

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

// An extra is a part of a query that a read does without, where the server lacks it or the token is refused it.
// Only a request that fails shows that, so a server that has them all is asked nothing more.
type extra struct {
	name          string // of the field or the type of event
	asks, instead string // in GraphQL
}

const (
	partsSummary    = `subIssuesSummary{total completed} `
	blockersSummary = `issueDependenciesSummary{blockedBy totalBlockedBy} `
	partsClosed     = `subIssues(first:100){nodes{closedAt}} `
	blockersClosed  = `blockedBy(first:100){nodes{closedAt}} `
	fixesMerged     = `fixes:` + closers + `(first:100,includeClosedPrs:true){nodes{mergedAt}} `
	anyAssignees    = `assignees:assignedActors(first:100)`
)

var extras = func() []extra {
	all := []extra{
		{"subIssuesSummary", partsSummary, ""},
		{"issueDependenciesSummary", blockersSummary, ""},
		{"subIssues", partsClosed, ""},
		{"blockedBy", blockersClosed, ""},
		{closers, fixesMerged, ""},
		{"assignedActors", anyAssignees, `assignees(first:100)`}, // those are only people
	}
	for _, name := range newerEvents {
		all = append(all, extra{name, eventFragment(name, 0), ""})
	}
	return all
}()

// A gap is an extra that cannot be had in a repository, or in any if that is empty.
type gap struct{ name, repo string }

func (r *Reader) lacks(name, repo string) bool {
	_, onServer := r.gaps.Load(gap{name, ""})
	_, inRepo := r.gaps.Load(gap{name, repo})
	return onServer || inRepo
}

// ShowsAssignedApps reports whether the reads so far have found no reason to ask only for assignees who are people.
func (r *Reader) ShowsAssignedApps(repo string) bool { return !r.lacks("assignedActors", repo) }

// withoutGaps returns the query without the extras that cannot be had.
func (r *Reader) withoutGaps(q query) query {
	for _, e := range extras {
		if r.lacks(e.name, q.Repo) {
			q.Fields, q.Variables = strings.ReplaceAll(q.Fields, e.asks, e.instead), maps.Clone(q.Variables)
			dropEvent[githubv4.IssueTimelineItemsItemType](q.Variables, "issueEvents", e.name)
			dropEvent[githubv4.PullRequestTimelineItemsItemType](q.Variables, "pullEvents", e.name)
		}
	}
	return q
}

func dropEvent[T ~string](vars variables, filter, name string) {
	if types, isSet := vars[filter].([]T); isSet {
		dropped := T(itemType(name))
		vars[filter] = slices.DeleteFunc(slices.Clone(types), func(t T) bool { return t == dropped })
	}
}

// askAroundGaps asks again while an extra is what spoils the reply.
func askAroundGaps[D transport.Data](ctx context.Context, r *Reader, q query) (answer[D], error) {
	for {
		sent := r.withoutGaps(q)
		reply, err := transport.Ask[D](ctx, r.conn, sent)
		lacking := err != nil && r.noteLacking(sent, err)
		if !lacking && !r.noteRefused(sent, reply.Faults) {
			reply.Faults = slices.DeleteFunc(reply.Faults, hidesOnlyALink)
			return reply, err
		}
	}
}

var word = regexp.MustCompile(`\w+`)

// noteLacking reports whether a query failed for an extra of its own.
// Only the first that the error names counts, since it may go on to list what the server does have.
func (r *Reader) noteLacking(sent query, err error) bool {
	for _, named := range word.FindAllString(err.Error(), -1) {
		for _, e := range extras {
			if named != e.name && named != itemType(e.name) {
				continue
			}
			asked := strings.Contains(sent.Fields, e.asks)
			if asked {
				r.gaps.Store(gap{e.name, ""}, true)
			}
			return asked
		}
	}
	return false
}

// noteRefused reports whether the token was refused an extra of the query.
func (r *Reader) noteRefused(sent query, all faults) (found bool) {
	for _, e := range extras {
		refuses := func(f transport.Fault) bool { return f.Forbids() && f.IsAt(word.FindString(e.asks)) }
		if slices.ContainsFunc(all, refuses) && strings.Contains(sent.Fields, e.asks) {
			r.gaps.Store(gap{e.name, sent.Repo}, true)
			found = true
		}
	}
	return found
}

// hidesOnlyALink reports whether the fault is about another item or a former commit that the token cannot see.
// Whatever reads these knows what to make of their null.
func hidesOnlyALink(f transport.Fault) bool {
	lists := []string{`"linkedPRs"`, `"fixes"`, `"subIssues"`, `"blockedBy"`}
	inList := false
	for _, step := range f.Path[:max(len(f.Path)-1, 0)] {
		inList = inList || slices.Contains(lists, string(step))
	}
	return (f.Forbids() || f.NotFound()) && (inList || f.IsAt("beforeCommit") || f.IsAt("afterCommit"))
}
