package githubtest

import (
	"slices"
	"strings"
)

type queryRoot struct{}

func (queryRoot) typename() string { return "Query" }

func (queryRoot) resolve(e *execution, name string, args arguments) any {
	switch s := e.server; name {
	case "viewer":
		return s.viewer.asViewer()
	case "rateLimit":
		if e.budget == nil {
			return nil
		}
		return record{"cost": e.request.Points, "remaining": e.budget.left()}
	case "repositoryOwner":
		return orNull(s.owners[strings.ToLower(args.text("login"))])
	case "repository":
		full := args.text("owner") + "/" + args.text("name")
		if repo := s.repos[strings.ToLower(full)]; repo != nil && e.reaches(repo) {
			return repo
		}
		return Error{Type: "NOT_FOUND", Message: "Could not resolve to a Repository with the name '" + full + "'."}
	case "search":
		return e.search(args)
	case "node":
		return e.node(args.text("id"))
	case "nodes":
		nodes := []any{}
		for _, id := range args.list("ids") {
			nodes = append(nodes, e.node(id))
		}
		return nodes
	}
	return unmodelled{}
}

// A resident is a node that belongs to a repository. All nodes are.
type resident interface{ home() *Repo }

// reaches treats every repository as private, so an installation sees only its owner's.
func (e *execution) reaches(repo *Repo) bool {
	return e.installation == nil || e.installation == repo.owner
}

func (e *execution) node(id string) any {
	if node, exists := e.server.nodes[id].(resident); exists && e.reaches(node.home()) {
		return node
	}
	return notFound(id)
}

func notFound(id string) Error {
	return Error{Type: "NOT_FOUND", Message: "Could not resolve to a node with the global id of '" + id + "'."}
}

type owner struct {
	login        string
	person       bool
	repos        []*Repo // in order of creation
	collaborates []*Repo
}

func (s *Server) owner(login string) *owner {
	key := strings.ToLower(login)
	if s.owners[key] == nil {
		s.owners[key] = &owner{login: login}
	}
	return s.owners[key]
}

// Person makes an owner a user rather than an organisation, who collaborates on those repositories of others.
func (s *Server) Person(login string, collaborates ...*Repo) {
	defer s.lock()()
	o := s.owner(login)
	o.person, o.collaborates = true, collaborates
}

func (o *owner) typename() string {
	if o.person {
		return "User"
	}
	return "Organization"
}

func (o *owner) resolve(e *execution, name string, args arguments) any {
	if name == "login" {
		return o.login
	}
	if name != "repositories" {
		return unmodelled{}
	}
	repos := slices.Clone(o.repos)
	if args.admits("ownerAffiliations", "COLLABORATOR") {
		repos = append(repos, o.collaborates...)
	}
	return pageOf(slices.DeleteFunc(repos, func(r *Repo) bool { return !e.reaches(r) }), args)
}
