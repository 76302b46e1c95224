//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"
)

// mergeChange leaves what GitHub checks out for a pull request: the change, merged into a base that has moved on.
// The script $1 makes the base, and $2 the change.
const mergeChange = `
eval "$1"
git commit --quiet --allow-empty -am "Begin"
git switch --quiet -c change
eval "$2"
git add --all
git commit --quiet -m "Change the policy"
git commit --quiet --allow-empty -m "Answer the review"
git switch --quiet main
git commit --quiet --allow-empty -m "Go on"
git merge --quiet --no-ff -m Merge change
`

func TestAChangeOfPolicyIsCompared(t *testing.T) {
	action, _ := newAction(t)
	workflow := action.page("guide.md").block("Try a change first", "yaml", 3)
	if strings.Contains(workflow, "write") || strings.Contains(workflow, "pull_request_target") {
		t.Errorf("a fork's pull request could get a token that writes:\n%s", workflow)
	}
	const none, hasty = "rm policy.yaml", "echo 'stale: 5d' >policy.yaml"
	for name, c := range map[string]struct {
		base, change string
		want         []string
	}{
		"edited":  {"echo 'stale: 50d' >policy.yaml", hasty, []string{"Sooner (1)", "old.yaml to policy.yaml"}},
		"added":   {none, hasty, []string{"Sooner (1)", "From the built-in policy to policy.yaml"}},
		"deleted": {hasty, none, []string{"Later (1)", "old.yaml to the built-in policy"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := runnerOf(t, action, withID(t, workflow))
			r.run(mergeChange, c.base, c.change)
			wantIn(t, summaryIn(r.pass("pull_request")), append(c.want, "acme/app/issues/2")...)
			r.hub.wantOnlyRead(t)
		})
	}
}
