package transport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// deniedAt says what a token lacks if it is refused a field, by the field's key in a reply.
var deniedAt = map[string]sweep.Denied{
	"issues": sweep.DeniedIssues, "latestIssues": sweep.DeniedIssues,
	"pullRequests": sweep.DeniedPulls, "latestPulls": sweep.DeniedPulls, "reviewThreads": sweep.DeniedPulls,
	"commit": sweep.DeniedCommits, "reviewed": sweep.DeniedCommits,
	"headRef": sweep.DeniedCommits, "defaultBranchRef": sweep.DeniedCommits,
	"linkedPRs":     sweep.DeniedLinkedPulls,
	"file":          sweep.DeniedFiles,
	"timelineItems": sweep.DeniedSomething, // which event was refused is unknown
}

// namePermissions adds the remedy to each refusal of a read, since GitHub's words name no permission.
func namePermissions(all Faults, failed *failure) {
	const refusal = "not accessible by"
	for i, f := range all {
		if f.says(refusal) {
			all[i].cause, all[i].Message = f.denied(), fmt.Sprintf("%v (%s)", f.denied(), f.Message)
		}
	}
	if failed != nil && mentions(failed.message, refusal) {
		var first Fault
		if len(all) > 0 {
			first = all[0]
		}
		failed.cause, failed.message = first.denied(), fmt.Sprintf("%v (%s)", first.denied(), failed.message)
	}
}

// denied goes by the innermost field of the fault's path that needs one.
func (f Fault) denied() sweep.Denied {
	for _, step := range slices.Backward(f.Path) {
		if denied := deniedAt[strings.Trim(string(step), `"`)]; denied != "" {
			return denied
		}
	}
	return sweep.DeniedSomething
}
