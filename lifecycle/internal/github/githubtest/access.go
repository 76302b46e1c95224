package githubtest

import (
	"cmp"
	"slices"
	"strings"
)

// viewerPermission is READ for an account that is denied labels. An App has no role.
func (r *Repo) viewerPermission() any {
	switch {
	case r.server.viewer.Bot:
		return nil
	case slices.Contains(r.denied, "addLabelsToLabelable"):
		return "READ"
	}
	return cmp.Or(r.role, "WRITE")
}

// Triage gives the account the role Triage, which may not create labels or lock.
func (r *Repo) Triage() *Repo {
	return r.Deny("createLabel", "lockLockable", "unlockLockable").change(func() { r.role = "TRIAGE" })
}

// LeaveOutOfInstallation makes the repository a public one that the App is not installed on.
func (r *Repo) LeaveOutOfInstallation() *Repo {
	return r.change(func() { r.outsideInstallation = true })
}

// File puts a file on the default branch. One that holds a zero byte is binary.
func (r *Repo) File(path, text string) *Repo { return r.change(func() { r.files[path] = text }) }

// object finds the head commit, a file or a directory.
func (r *Repo) object(expression string) any {
	path, inHead := strings.CutPrefix(expression, "HEAD:")
	if !inHead {
		return record{"id": "C_sample"}
	}
	for name, text := range r.files {
		switch {
		case name == path:
			return blob(text)
		case strings.HasPrefix(name, path+"/"):
			return named{"Tree", nil}
		}
	}
	return nil
}

// A named is a record of a type that fragments can name.
type named struct {
	name string
	record
}

func (n named) typename() string { return n.name }

func blob(text string) named {
	const longest = 512 << 10
	fields := record{
		"byteSize": len(text), "isBinary": false,
		"isTruncated": len(text) > longest, "text": text[:min(len(text), longest)],
	}
	if strings.Contains(text, "\x00") {
		fields["isBinary"], fields["text"] = true, nil
	}
	return named{"Blob", fields}
}
