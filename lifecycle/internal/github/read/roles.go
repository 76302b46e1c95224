package read

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A permission is what an account may do in a repository, from every source: its own grant, a team's, or an owner's.
type permission struct {
	Permission string // shows Triage as "read"
	RoleName   string `json:"role_name"` // may be a custom role's
	User       struct{ Permissions struct{ Triage bool } }
}

func (p *permission) Arrived() bool { return p.Permission != "" }

// Role asks REST, since GraphQL's collaborators lack a team's grants under an App's token.
func (r *Reader) Role(ctx context.Context, repo, login string) (item.Role, error) {
	var p permission
	err := r.conn.Get(ctx, repo, "/repos/"+repo+"/collaborators/"+url.PathEscape(login)+"/permission", &p)
	switch {
	case errors.Is(err, transport.NotFound): // It is no user, as Copilot is not.
	case errors.Is(err, transport.Refused), errors.Is(err, transport.NeedsSSO):
		return "", tracker.Classed(tracker.ErrNoRoles, fmt.Errorf("the token may not see roles in %s (%w)", repo, err))
	case err != nil:
		return "", err
	case p.User.Permissions.Triage, p.RoleName == "triage",
		slices.Contains([]string{"triage", "write", "maintain", "admin"}, p.Permission):
		return item.Triager, nil
	}
	return item.Reader, nil
}
