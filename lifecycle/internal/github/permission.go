package github

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	readIssues = sweep.MayNotRead + `issues; give it "issues: read", or have the policy ignore every issue`
	readPulls  = sweep.MayNotRead + `pull requests; give it "pull-requests: read", ` +
		`or have the policy ignore every pull request`
	readContents = sweep.MayNotRead + `commits and branches; give it "contents: read"`
	readAnything = sweep.MayNotRead + `this; it needs "issues: read", "pull-requests: read" and "contents: read"`
)

// permissionAt says what a token lacks if it is refused a field, by the field's key in a reply.
var permissionAt = map[string]string{
	"issues": readIssues, "latestIssues": readIssues,
	"pullRequests": readPulls, "latestPulls": readPulls, "reviewThreads": readPulls,
	"linkedPRs": sweep.MayNotRead + `linked pull requests; give it "pull-requests: read"`,
	"commit":    readContents, "headRef": readContents, "defaultBranchRef": readContents,
	"reviewed":      readContents,
	"file":          sweep.MayNotRead + `the repository's files; give it "contents: read"`,
	"timelineItems": readAnything, // which event was refused is unknown
}

// namePermissions adds the remedy to each refusal of a read, since GitHub's words name no permission.
func namePermissions(all faults, failed *failure) {
	const refusal = "not accessible by"
	for i, f := range all {
		if f.says(refusal) {
			all[i].Message = f.missingPermission() + " (" + f.Message + ")"
		}
	}
	if failed != nil && mentions(failed.message, refusal) {
		var first fault
		if len(all) > 0 {
			first = all[0]
		}
		failed.message = first.missingPermission() + " (" + failed.message + ")"
	}
}

// missingPermission goes by the innermost field of the fault's path that needs one.
func (f fault) missingPermission() string {
	for _, step := range slices.Backward(f.Path) {
		if remedy := permissionAt[strings.Trim(string(step), `"`)]; remedy != "" {
			return remedy
		}
	}
	return readAnything
}
