package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const (
	mostRoles        = 500 // that one command asks
	mostRoleFailures = 5   // in a row, after which it asks no more
)

var errRolesSpent = fmt.Errorf("at most %d are asked at a time", mostRoles)

// Roles asks a source for real roles, once for each account and repository. It is safe for concurrent use.
type Roles struct {
	source tracker.Source
	known  sync.Map // by account, those that have been looked up
	shown  sync.Map // by account, those that came with an item, such as a reviewer's

	mu              sync.Mutex // held while one is asked
	asked, failures int
	failed          map[account]error
	refused         map[string]bool // by repository
	refusal, lack   error           // the first of each
}

type account struct{ repo, login string }

func accountOf(repo, login string) account { return account{repo, strings.ToLower(login)} }

// NewRoles knows no role yet.
func NewRoles(source tracker.Source) *Roles {
	return &Roles{source: source, failed: map[account]error{}, refused: map[string]bool{}}
}

func roleIn(roles *sync.Map, repo, login string) item.Role {
	found, _ := roles.Load(accountOf(repo, login))
	role, _ := found.(item.Role)
	return role
}

// Known returns the item with the roles that have been looked up, and with those that it shows anywhere itself.
// One that only another item shows must be looked up first, so that no answer depends on the order of reading.
func (r *Roles) Known(it item.Item) item.Item {
	var own map[string]item.Role
	for n := range it.Events {
		if a := &it.Events[n].Actor; a.Role != "" && own[a.Login] == "" {
			if own == nil {
				own = map[string]item.Role{}
			}
			own[a.Login] = a.Role
			r.shown.Store(accountOf(it.Repo, a.Login), a.Role)
		}
	}
	roleOf := func(login string) item.Role { return cmp.Or(roleIn(&r.known, it.Repo, login), own[login]) }
	if own == nil && !r.knowsAny() {
		return it
	}
	return it.WithRoles(roleOf)
}

func (r *Roles) knowsAny() bool {
	for range r.known.Range {
		return true
	}
	return false
}

// lookUp returns no role and no error if the source refuses to tell, so that the account goes by its membership.
func (r *Roles) lookUp(ctx context.Context, repo, login string) (item.Role, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	who := accountOf(repo, login)
	role, err := cmp.Or(roleIn(&r.known, repo, login), roleIn(&r.shown, repo, login)), r.failed[who]
	switch {
	case role != "":
		err = nil
	case r.refused[repo], len(r.refused) == mostRoles:
		return "", nil
	case err != nil:
	case r.failures == mostRoleFailures:
		err = r.lack
	case r.asked == mostRoles:
		err = errRolesSpent
	default:
		r.asked, r.failures = r.asked+1, r.failures+1
		if role, err = r.source.Role(ctx, repo, login); errors.Is(err, tracker.ErrNoRoles) {
			r.refused[repo], r.refusal, r.failures = true, cmp.Or(r.refusal, err), 0
			return "", nil
		}
		if r.failed[who] = err; err == nil {
			r.failures = 0
		}
	}
	if r.lack = cmp.Or(r.lack, err); err == nil {
		r.known.Store(who, role)
	}
	return role, err
}

// lookUpAll stops at the first answer that is not the one assumed. Unless there is one, it returns the first failure.
func (r *Roles) lookUpAll(ctx context.Context, repo string, lacked []step.Candidate) (surprised bool, failed error) {
	for _, c := range lacked {
		role, err := r.lookUp(ctx, repo, c.Login)
		if role == c.Otherwise || tracker.Fatal(err) {
			return err == nil, err
		}
		if err != nil && failed == nil {
			failed = fmt.Errorf("the role of %s is not known (%w)", c.Login, err)
		}
	}
	return false, failed
}

// Learn returns the item with every role that changes an answer about it, as far as those can be asked.
// The candidates are those of [step.Candidates], or fewer. [Roles.Warnings] tells of any that stay unknown.
func Learn[A comparable](
	ctx context.Context, r *Roles, it item.Item, candidates []step.Candidate, answer func(item.Item) A,
) item.Item {
	it, _ = r.learn(ctx, it, candidates, func(it item.Item) func(item.Item) bool {
		assumed := answer(it)
		return func(other item.Item) bool { return answer(other) != assumed }
	})
	return it
}

// learn is given the item with the roles so far, and returns a test of whether further ones change it.
// The error says that such a role stays unknown.
func (r *Roles) learn(
	ctx context.Context, it item.Item, candidates []step.Candidate, changesOf func(item.Item) func(item.Item) bool,
) (item.Item, error) {
	isKnown := func(c step.Candidate) bool { return roleIn(&r.known, it.Repo, c.Login) != "" }
	for {
		candidates = slices.DeleteFunc(slices.Clone(candidates), isKnown)
		if it = r.Known(it); len(candidates) == 0 {
			return it, nil
		}
		if surprised, err := r.lookUpAll(ctx, it.Repo, step.LackedRoles(&it, candidates, changesOf(it))); !surprised {
			return r.Known(it), err
		}
	}
}

// Collect returns the item with the roles of its candidates, whether or not they matter yet.
// Once half of all that may be asked are spent, the rest are kept for those who act like maintainers.
func (r *Roles) Collect(ctx context.Context, it item.Item, candidates []step.Candidate) item.Item {
	for _, c := range candidates {
		if c.Leads || r.count() < mostRoles/2 || roleIn(&r.shown, it.Repo, c.Login) != "" {
			_, _ = r.lookUp(ctx, it.Repo, c.Login) // Warnings tells of a failure
		}
	}
	return r.Known(it)
}

func (r *Roles) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked
}

// Warnings says which roles went by membership, and why.
func (r *Roles) Warnings() []string {
	return r.warnings("so those accounts go by their membership")
}

func (r *Roles) warnings(ifLacking string) (warnings []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refusal != nil {
		warnings = append(warnings, fmt.Sprintf("%v, so accounts go by the membership that GitHub shows; "+
			`list private members under "maintainers" in the policy`, r.refusal))
	}
	if r.lack != nil && !tracker.Fatal(r.lack) {
		warnings = append(warnings, fmt.Sprintf("some roles could not be asked (%v), %s", r.lack, ifLacking))
	}
	return warnings
}

// withRolesToExplain returns the item with the roles that change anything that an explanation shows, and any warnings.
func withRolesToExplain(
	ctx context.Context, source tracker.Source, p *policy.Policy, it item.Item, now time.Time,
) (item.Item, []string) {
	roles := NewRoles(source)
	it = Learn(ctx, roles, it, step.Candidates(p, &it), func(it item.Item) string {
		d, ask := step.Decide(p, it, now), history.Read(p, it, now).Talk().Ask()
		shown := fmt.Append(nil, d.Rule, d.Action, d.Reason, d.Notes, d.Course.Steps(now), ask.How, ask.At)
		for _, m := range replay.Explain(p, it, now) {
			shown = fmt.Append(shown, m.Counted, m.Commands)
		}
		return string(shown)
	})
	return it, roles.Warnings()
}
