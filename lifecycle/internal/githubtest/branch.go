package githubtest

type branch struct {
	repo               *Repo
	id, name           string
	protected, deleted bool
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
		return b.repo.list(args, func(i *Item) bool { return i.pull != nil && i.pull.head == b })
	}
	return unmodelled{}
}
