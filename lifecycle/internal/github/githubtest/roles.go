package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// Grant gives a login a role in every repository: read, triage, write, maintain or admin.
// Without one, a [Member] may write and anyone else may read.
func (s *Server) Grant(login, role string) {
	defer s.lock()()
	s.roles[strings.ToLower(login)] = role
}

// RefuseRoles answers each question about a role as GitHub does for a person's token without push access.
func (s *Server) RefuseRoles() {
	defer s.lock()()
	s.refusesRoles = true
}

// AsksRole reports whether the request is for an account's role.
func (r *Request) AsksRole() bool {
	return r.Method == http.MethodGet && strings.Contains(r.Path, "/collaborators/") &&
		strings.HasSuffix(r.Path, "/permission")
}

// serveRole answers repos/OWNER/NAME/collaborators/LOGIN/permission.
func (s *Server) serveRole(r *Request, path []string) Reply {
	login := strings.ToLower(path[4])
	_, known := s.bearerOf(r.Token)
	role, granted := s.roles[login]
	switch {
	case !known:
		return Status(http.StatusUnauthorized, "Bad credentials")
	case s.repos[strings.ToLower(path[1]+"/"+path[2])] == nil:
		return Status(http.StatusNotFound, "Not Found")
	case s.refusesRoles:
		return Status(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case granted:
	case s.showsMember(login):
		role = "write"
	default:
		role = "read"
	}
	permission := strings.NewReplacer("triage", "read", "maintain", "write").Replace(role)
	return Reply{Status: http.StatusOK, Body: mustJSON(record{
		"permission": permission, "role_name": role,
		"user": record{"login": login, "permissions": record{"pull": true, "triage": role != "read"}},
	})}
}

func (s *Server) showsMember(login string) bool {
	is := func(a Actor) bool { return a.Association != "" && strings.EqualFold(a.Login, login) }
	for _, node := range s.nodes {
		it, ok := node.(*Item)
		if ok && (is(it.author) || slices.ContainsFunc(it.timeline, func(e *event) bool { return is(e.by) })) {
			return true
		}
	}
	return false
}
