//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"
)

// mergeChange leaves what GitHub checks out for a pull request: the change, merged into a base that has moved on.
const mergeChange = `
git switch --quiet -c change
echo "stale: 5d" >>policy.yaml
git commit --quiet -am "Mark sooner"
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
	r := runnerOf(t, action, withID(t, workflow))
	r.run(mergeChange)

	_, summary, _ := strings.Cut(r.pass("pull_request"), "Summary - ")
	summary, _, _ = strings.Cut(summary, "⭐") // act's mark for the next step
	wantIn(t, summary, "sooner", "acme/app/issues/2")
	r.hub.wantOnlyRead(t)
}
