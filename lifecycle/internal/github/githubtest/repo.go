package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Repo is a repository. Its default branch is "main".
type Repo struct {
	server                     *Server
	id, name                   string
	owner                      *owner
	archived, noIssues, tooBig bool
	outsideInstallation        bool
	role                       string
	denied, unreadable         []string
	items                      []*Item // by number, from 1
	labels                     []*label
	branches                   map[string]*branch
	files                      map[string]string // by path
	refusing                   refusing
}

// Repo returns the repository "owner/name", which it adds if need be.
func (s *Server) Repo(fullName string) *Repo {
	defer s.lock()()
	key := strings.ToLower(fullName)
	if s.repos[key] == nil {
		login, name, _ := strings.Cut(fullName, "/")
		r := &Repo{server: s, name: name, owner: s.owner(login), branches: map[string]*branch{}}
		r.files = map[string]string{}
		r.id, r.owner.repos, s.repos[key] = s.register("R", r), append(r.owner.repos, r), r
		r.branch(defaultBranch)
	}
	return s.repos[key]
}

// Age moves every history that many days into the past, as if they had gone by.
func (s *Server) Age(days float64) {
	defer s.lock()()
	for _, o := range s.owners {
		for _, repo := range o.repos {
			for _, item := range repo.items {
				item.shift(-time.Duration(days * float64(day)).Round(time.Second))
			}
		}
	}
}

func (r *Repo) change(do func()) *Repo {
	defer r.server.lock()()
	do()
	return r
}

// Archive makes the repository read-only.
func (r *Repo) Archive() *Repo { return r.change(func() { r.archived = true }) }

// DisableIssues hides the repository's issues, and not its pull requests.
func (r *Repo) DisableIssues() *Repo { return r.change(func() { r.noIssues = true }) }

// Deny refuses these mutations for lack of permission, and from now on no others.
func (r *Repo) Deny(mutations ...string) *Repo { return r.change(func() { r.denied = mutations }) }

// TooBigToSort fails every request that sorts the repository's items by their last update.
func (r *Repo) TooBigToSort() *Repo { return r.change(func() { r.tooBig = true }) }

// Withhold takes these permissions to read from the token: "issues", "pull-requests" or "contents".
func (r *Repo) Withhold(permissions ...string) *Repo {
	return r.change(func() { r.unreadable = permissions })
}

func (r *Repo) ifReadable(permission string, value any) any {
	if slices.Contains(r.unreadable, permission) {
		return Forbidden
	}
	return value
}

// Rename gives the repository a new name under the same owner. The old one still finds it.
func (r *Repo) Rename(name string) *Repo {
	return r.change(func() {
		r.name = name
		r.server.repos[strings.ToLower(r.fullName())] = r
	})
}

// Item returns the issue or pull request of that number, or nil.
func (r *Repo) Item(number int) *Item {
	defer r.server.lock()()
	return r.item(number)
}

// Items returns all issues and pull requests, by number.
func (r *Repo) Items() []*Item {
	defer r.server.lock()()
	return slices.Clone(r.items)
}

func (r *Repo) item(number int) *Item {
	if number < 1 || number > len(r.items) {
		return nil
	}
	return r.items[number-1]
}

func (r *Repo) fullName() string { return r.owner.login + "/" + r.name }

func (r *Repo) home() *Repo { return r }

func (*Repo) typename() string { return "Repository" }

func (r *Repo) resolve(e *execution, name string, args arguments) any {
	if r.tooBig && args.object("orderBy").text("field") == "UPDATED_AT" {
		e.timedOut = true
	}
	switch name {
	case "id":
		return r.id
	case "nameWithOwner":
		return r.fullName()
	case "isArchived":
		return r.archived
	case "hasIssuesEnabled":
		return !r.noIssues
	case "viewerPermission":
		return r.viewerPermission()
	case "object":
		return r.ifReadable("contents", r.object(args.text("expression")))
	case "rulesets":
		return r.rulesets()
	case "defaultBranchRef":
		return r.ifReadable("contents", r.branches[defaultBranch])
	case "isEmpty":
		return false
	case "labels":
		return pageOf(r.labels, args)
	case "issues":
		return r.ifReadable("issues", r.list(args, func(i *Item) bool { return i.pull == nil }))
	case "pullRequests":
		pulls := r.list(args, func(i *Item) bool { return i.pull != nil && args.admits("baseRefName", i.pull.base) })
		return r.ifReadable("pull-requests", pulls)
	case "issueOrPullRequest":
		if item := r.item(args.number("number")); item != nil && item.visible() {
			return item
		}
		const message = "Could not resolve to an issue or pull request with the number of %d."
		return Error{Type: "NOT_FOUND", Message: fmt.Sprintf(message, args.number("number"))}
	}
	return unmodelled{}
}

func (r *Repo) list(args arguments, wanted func(*Item) bool) *page {
	var items []*Item
	for _, item := range r.items {
		if item.visible() && wanted(item) && args.admits("states", string(item.state)) {
			items = append(items, item)
		}
	}
	order := args.object("orderBy")
	byUpdate, descending := order.text("field") == "UPDATED_AT", order.text("direction") == "DESC"
	position := func(item *Item) int64 {
		const numberBits = 24
		at := item.created
		if byUpdate {
			at = item.updated
		}
		rising := at.Unix()<<numberBits | int64(item.number)
		if descending {
			return -rising
		}
		return rising
	}
	slices.SortFunc(items, func(a, b *Item) int { return cmp.Compare(position(a), position(b)) })
	return sortedPageOf(items, args, func(i int) int64 { return position(items[i]) })
}
