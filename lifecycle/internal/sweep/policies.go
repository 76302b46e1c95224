package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Policies gives each repository its policy. Every command gets an item's policy from here.
// It is safe for concurrent use.
type Policies struct {
	top policy.Policy

	mu       sync.Mutex
	byRepo   map[string]*policy.Policy
	problems []result.Problem
	doubts   []string // those in which a repository's own file has a part
}

// NewPolicies returns the policies that come of one and its layers. A [Gathering] completes them.
func NewPolicies(top *policy.Policy) *Policies {
	return &Policies{top: *top, byRepo: map[string]*policy.Policy{}}
}

// For returns a repository's policy. If that is wrong or cannot be read, it returns one that ignores every item.
func (p *Policies) For(repo string) *policy.Policy {
	if p.top.ForRepo == nil {
		return &p.top
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byRepo[repo] == nil {
		p.resolve(repo, tracker.RepoFile{Err: errors.New("it was not read")})
	}
	return p.byRepo[repo]
}

// add takes in a repository's own file, and returns what its policy asks of the source.
func (p *Policies) add(repo string, file tracker.RepoFile) tracker.RepoNeeds {
	p.mu.Lock()
	defer p.mu.Unlock()
	policy, valid := &p.top, true
	if p.top.ForRepo != nil {
		policy, valid = p.resolve(repo, file)
	}
	return tracker.RepoNeeds{
		Skip: !valid, Facts: policy.Needs(), Locks: policyfile.LockSearches(policy),
		Ignored: policyfile.IgnoredKinds(policy),
	}
}

func (p *Policies) resolve(repo string, file tracker.RepoFile) (pol *policy.Policy, valid bool) {
	var err error
	switch name := p.top.RepoFile; {
	case name != "" && file.Err != nil:
		err = fmt.Errorf("%s cannot be read: %w", name, file.Err)
	case name != "" && file.Exists:
		pol, err = p.top.ForRepo(repo, name, file.Text)
	case slices.ContainsFunc(p.top.PerRepo, func(pattern string) bool { return glob.Repo(pattern, repo) }):
		pol, err = p.top.ForRepo(repo, "", "")
	default:
		pol = &p.top
	}
	if err != nil {
		pol = &policy.Policy{Default: p.top.Default, Ignore: []policy.Selector{{}}}
		p.problems = append(p.problems, result.ProblemOf(repo, LeftAlone{err}))
	}
	for _, doubt := range pol.Doubts {
		if doubt.InOwnFile {
			p.doubts = append(p.doubts, repo+": "+doubt.Error())
		}
	}
	if pol != &p.top {
		pol.Self, pol.Prow, pol.Reapers = p.top.Self, p.top.Prow, p.top.Reapers // an undo changes these
		pol.StepLimits = p.top.StepLimits
	}
	p.byRepo[repo] = pol
	return pol, err == nil
}

// actAs names the account that the source acts as.
func (p *Policies) actAs(self string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.top.Self = self
	for _, policy := range p.byRepo {
		policy.Self = self
	}
}

// ignoreAKind reports whether any repository's policy ignores all issues, or all pull requests.
func (p *Policies) ignoreAKind() bool {
	return slices.ContainsFunc(append(slices.Collect(maps.Values(p.byRepo)), &p.top), func(p *policy.Policy) bool {
		return len(policyfile.IgnoredKinds(p)) > 0
	})
}

// unmatchedEntries warns of each entry of per-repo that matches no repository, but should have or nearly does.
func (p *Policies) unmatchedEntries(scope target.Scope) (warnings []error) {
	repos := slices.Sorted(maps.Keys(p.byRepo))
	for _, pattern := range p.top.PerRepo {
		// The repository may be in another shard.
		if scope.Shard.Count > 1 || scope.Excludes(pattern) ||
			slices.ContainsFunc(repos, func(repo string) bool { return glob.Repo(pattern, repo) }) {
			continue
		}
		covers := func(t target.Target) bool { return glob.Match(t.Repo(), pattern) }
		if hint := spelling.RepoHint(pattern, repos); hint != "" || slices.ContainsFunc(scope.Targets, covers) {
			warnings = append(warnings, fmt.Errorf("per-repo: %s matches no repository that is swept%s", pattern, hint))
		}
	}
	return warnings
}

// AskForClosed adds to a query the closed items that the policy, or any of its layers, may still have a step for.
// Even where no comment can reopen, the late close of an overlapping run has to be reversed.
func AskForClosed(q *tracker.Query, top *policy.Policy) {
	q.ClosedWithin = policy.CommandLife
	q.Branches = q.Branches || slices.ContainsFunc(policyfile.Variants(top), policyfile.DeletesBranches)
}

// askFor adds to a query what the policies need of every repository, and of each by itself.
// Unless everyKind is set, it leaves out a kind of item that all of them ignore.
func askFor(q tracker.Query, all []*Policies, everyKind bool) tracker.Query {
	kinds := []item.Kind{item.Issue, item.PullRequest}
	if everyKind || all == nil {
		kinds = nil
	}
	perRepo, ignored := false, kinds
	for _, p := range all {
		q.Facts, q.RepoFile = q.Facts|p.top.Needs(), cmp.Or(q.RepoFile, p.top.RepoFile)
		perRepo = perRepo || p.top.ForRepo != nil || policyfile.LockSearches(&p.top) != nil
		ignored = inBoth(ignored, policyfile.IgnoredKinds(&p.top)) // a layer can only ignore more
	}
	if len(ignored) == 1 {
		q.Kind = kinds[1-slices.Index(kinds, ignored[0])]
	}
	if perRepo {
		q.ForRepo = func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
			needs := tracker.RepoNeeds{Ignored: kinds}
			for _, p := range all {
				n := p.add(repo, file)
				needs.Skip, needs.Ignored = needs.Skip || n.Skip, inBoth(needs.Ignored, n.Ignored)
				needs.Facts, needs.Locks = needs.Facts|n.Facts, append(needs.Locks, n.Locks...)
			}
			return needs
		}
	}
	return q
}

func inBoth(a, b []item.Kind) []item.Kind {
	return slices.DeleteFunc(slices.Clone(a), func(kind item.Kind) bool { return !slices.Contains(b, kind) })
}

// A LeftAlone is the problem of a repository whose own policy is wrong or cannot be read.
// It hides its cause from errors.As, since that concerns only the policy's file.
type LeftAlone struct{ cause error }

func (l LeftAlone) Error() string { return l.cause.Error() + "; it is left alone" }
