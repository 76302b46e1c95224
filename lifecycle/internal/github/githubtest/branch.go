package githubtest

import (
	"slices"
	"strings"
	"time"
)

var (
	headDeleted  = &eventKind{"HeadRefDeletedEvent", "HEAD_REF_DELETED_EVENT"}
	headRestored = &eventKind{"HeadRefRestoredEvent", "HEAD_REF_RESTORED_EVENT"}
)

type branch struct {
	repo               *Repo
	id, name           string
	protected, deleted bool
	moved              bool // past the head of its pull request
	rules              []record
}

func (r *Repo) branch(name string) *branch {
	if r.branches[name] == nil {
		b := &branch{repo: r, name: name}
		b.id, r.branches[name] = r.server.register("REF", b), b
	}
	return r.branches[name]
}

// Protect puts a branch under a protection rule.
func (r *Repo) Protect(branch string) *Repo {
	return r.change(func() { r.branch(branch).protected = true })
}

// AddRules puts a branch under a ruleset with rules of these types, such as "DELETION".
func (r *Repo) AddRules(branch string, types ...string) *Repo {
	return r.change(func() {
		for _, name := range types {
			r.branch(branch).rules = append(r.branch(branch).rules, record{"type": name})
		}
	})
}

// PushTo adds a commit to the branch of a closed pull request, which the pull request does not show.
func (r *Repo) PushTo(branch string) *Repo { return r.change(func() { r.branch(branch).moved = true }) }

// RestoreBranch deletes a pull request's branch, if it is there, and brings it back.
func (i *Item) RestoreBranch(by Actor, at time.Time) *Item {
	return i.change(func() {
		i.pull.head.delete()
		i.pull.head = i.repo.branch(i.pull.head.name)
		i.log(headDeleted, by, at)
		i.log(headRestored, by, at)
	})
}

func (r *Repo) rulesets() record {
	count := 0
	for _, b := range r.branches {
		count += min(1, len(b.rules))
	}
	return record{"totalCount": count}
}

// tip is the head of the first pull request from the branch.
func (b *branch) tip() string {
	first := slices.IndexFunc(b.repo.items, b.isHeadOf)
	if first < 0 || b.moved {
		return strings.Repeat("f", 40)
	}
	return b.repo.items[first].head()
}

func (b *branch) isHeadOf(i *Item) bool { return i.pull != nil && i.pull.head == b }

// DeleteBranch deletes a branch, after which its pull requests cannot be reopened.
func (r *Repo) DeleteBranch(name string) *Repo { return r.change(func() { r.branch(name).delete() }) }

// HasBranch reports whether the branch exists.
func (r *Repo) HasBranch(name string) bool {
	defer r.server.lock()()
	return r.branches[name] != nil
}

func (b *branch) delete() {
	b.deleted = true
	delete(b.repo.branches, b.name)
	delete(b.repo.server.nodes, b.id)
}

func (b *branch) home() *Repo { return b.repo }

func (*branch) typename() string { return "Ref" }

func (b *branch) resolve(_ *execution, name string, args arguments) any {
	switch name {
	case "id":
		return b.id
	case "name":
		return b.name
	case "refUpdateRule", "branchProtectionRule":
		if !b.protected {
			return nil
		}
		return record{"allowsDeletions": false}
	case "associatedPullRequests":
		return b.repo.list(args, b.isHeadOf)
	case "rules":
		return pageOf(b.rules, args)
	case "target":
		return record{"oid": b.tip()}
	}
	return unmodelled{}
}
