package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Gathering reads items at two depths: all of them as listed, and whole
// histories only where the listing is not enough. No history is kept.
type Gathering struct {
	Source   Source
	Progress Progress
	Query    Query
	// Policies add their needs to the query, and are ready for use from Begin on.
	Policies  []*Policies
	EveryKind bool // read even a kind of item that the policies ignore

	// Begin is called before any item.
	Begin func(Survey)
	// Take is offered each item once, and again with its whole history if it
	// returns false for a partial one. Calls may overlap.
	Take func(*item.Item) (enough bool)
	// Miss, if set, gets each item that was listed but could not be read whole, without its history.
	Miss func(item.Item, error)

	Warnings []string // those that came after Begin

	lock     sync.Mutex
	problems []result.Problem
	wanting  map[Key]item.Item // without their histories
}

// Run returns every failure as a problem. If one ended the reading, it is the last of them, and the error too.
func (g *Gathering) Run(ctx context.Context) ([]result.Problem, error) {
	if g.Miss == nil {
		g.Miss = func(item.Item, error) {}
	}
	fatal := g.list(ctx)
	if fatal == nil {
		fatal = g.read(ctx, g.wanted())
	}
	for _, listed := range g.wanting {
		g.Miss(listed, fatal)
	}
	return g.conclude(fatal), fatal
}

func (g *Gathering) locked(do func()) {
	g.lock.Lock()
	defer g.lock.Unlock()
	do()
}

func (g *Gathering) problem(target string, err error) {
	g.locked(func() { g.problems = append(g.problems, result.ProblemOf(target, err)) })
}

func (g *Gathering) list(ctx context.Context) error {
	seen := map[string]bool{}
	g.wanting = map[Key]item.Item{}
	return g.Source.List(ctx, askFor(g.Query, g.Policies, g.EveryKind), Sink{
		Begin: func(s Survey) {
			for _, p := range g.Policies {
				p.actAs(s.Self)
			}
			g.Begin(s)
			g.Progress.Start("listing", s.Items)
		},
		Item: func(it item.Item) {
			var again bool
			g.locked(func() { again, seen[it.ID] = seen[it.ID], true })
			if again {
				return
			}
			// A partial item with no dates is an outline: the listing brought only its name.
			if it.Partial && it.CreatedAt.IsZero() || !g.Take(&it) {
				it.Events = nil
				g.locked(func() { g.wanting[KeyOf(&it)] = it })
			}
			g.Progress.Advance()
		},
		Problem: g.problem,
		Warn:    func(warning string) { g.locked(func() { g.Warnings = append(g.Warnings, warning) }) },
	})
}

// wanted returns the items that the listing was not enough for, and that have not been read since.
func (g *Gathering) wanted() []Key {
	return slices.SortedFunc(maps.Keys(g.wanting), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), g.wanting[a].Number-g.wanting[b].Number)
	})
}

func (g *Gathering) read(ctx context.Context, keys []Key) error {
	if len(keys) == 0 {
		return nil
	}
	g.Progress.Start("reading histories", len(keys))
	return g.Source.Read(ctx, keys, func(key Key, it item.Item, err error) {
		if errors.Is(err, ErrReserve) {
			return
		}
		var listed item.Item
		g.locked(func() {
			listed = g.wanting[key]
			delete(g.wanting, key)
		})
		if err == nil {
			g.Take(&it)
		} else {
			g.problem(result.RefTo(&listed).Name(), fmt.Errorf("its history cannot be read: %w", err))
			g.Miss(listed, err)
		}
		g.Progress.Advance()
	})
}

// conclude hands over the problems so far, in order.
func (g *Gathering) conclude(fatal error) []result.Problem {
	problems := g.problems
	g.problems = nil
	for _, p := range g.Policies {
		problems = append(problems, p.problems...)
	}
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return cmp.Compare(a.Target, b.Target) })
	if fatal != nil {
		problems = append(problems, result.ProblemOf("", fatal))
	}
	return slices.CompactFunc(problems, result.Problem.Equal)
}

// Policies gives each repository its policy. Every command gets an item's policy from here.
// It is safe for concurrent use.
type Policies struct {
	top policy.Policy

	mu       sync.Mutex
	byRepo   map[string]*policy.Policy
	problems []result.Problem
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
		p.resolve(repo, RepoFile{Err: errors.New("it was not read")})
	}
	return p.byRepo[repo]
}

// add takes in a repository's own file, and returns what its policy asks of the source.
func (p *Policies) add(repo string, file RepoFile) RepoNeeds {
	p.mu.Lock()
	defer p.mu.Unlock()
	policy, valid := &p.top, true
	if p.top.ForRepo != nil {
		policy, valid = p.resolve(repo, file)
	}
	return RepoNeeds{
		Skip: !valid, Facts: policy.Needs(), Locks: policyfile.LockTerms(policy),
		Ignored: policyfile.IgnoredKinds(policy),
	}
}

func (p *Policies) resolve(repo string, file RepoFile) (pol *policy.Policy, valid bool) {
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
	if pol != &p.top {
		pol.Self, pol.Prow, pol.Reapers = p.top.Self, p.top.Prow, p.top.Reapers // an undo changes these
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

// askFor adds to a query what the policies need of every repository, and of each by itself.
// Unless everyKind is set, it leaves out a kind of item that all of them ignore.
func askFor(q Query, all []*Policies, everyKind bool) Query {
	kinds := []item.Kind{item.Issue, item.PullRequest}
	if everyKind || all == nil {
		kinds = nil
	}
	perRepo, ignored := false, kinds
	for _, p := range all {
		q.Facts, q.RepoFile = q.Facts|p.top.Needs(), cmp.Or(q.RepoFile, p.top.RepoFile)
		perRepo = perRepo || p.top.ForRepo != nil || policyfile.LockTerms(&p.top) != nil
		ignored = inBoth(ignored, policyfile.IgnoredKinds(&p.top)) // a layer can only ignore more
	}
	if len(ignored) == 1 {
		q.Kind = kinds[1-slices.Index(kinds, ignored[0])]
	}
	if perRepo {
		q.ForRepo = func(repo string, file RepoFile) RepoNeeds {
			needs := RepoNeeds{Ignored: kinds}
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
