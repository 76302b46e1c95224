package githubtest

import "slices"

// resolveAccess answers the fields that show what a token may do. An account
// that is denied labels has the role READ, and an App has no role.
func (r *Repo) resolveAccess(name string) any {
	switch {
	case name == "object":
		return r.ifReadable("contents", record{"id": "C_sample"})
	case r.server.viewer.Bot:
		return nil
	case slices.Contains(r.denied, "addLabelsToLabelable"):
		return "READ"
	}
	return "WRITE"
}
