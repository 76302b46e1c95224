package doctor

import (
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestTheRoleTriageFailsOnlyWhereThePolicyNeedsWrite(t *testing.T) {
	const fails = "FAILED writing: acme/app: maya may not "
	for policy, lines := range map[string][]string{
		"rotten: skip\nfreeze: false":            nil,
		"mode: prow":                             nil,
		"rotten: skip":                           {`warning writing: …create the label "lifecycle/frozen"…`},
		"":                                       {fails + `create the labels ["lifecycle/rotten"]…role Write`},
		"rotten: skip\nlock: 30d":                {fails + "lock there; give it the role Write"},
		"rotten: skip\nclose: {add-labels: [a]}": {fails + `create the labels ["a"]…`},
		"rotten: skip\nclose: {delete-branch: on}":   {fails + "delete branches…"},
		"rotten: skip\nper-repo: {acme: {lock: 9d}}": {fails + "lock…"},
	} {
		inFakeTime(t, policy, func(s *scene) {
			s.policy = policy
			s.hub.ActAs(gh.Member("maya"))
			s.app.Triage().AddLabels("Lifecycle/Stale")
			s.want(s.examine(s.Context()).Results(), lines...)
		})
	}
}

func TestTheRoleReadNeedsOnlyTriageWhereTheLabelsExist(t *testing.T) {
	inFakeTime(t, "Read", func(s *scene) {
		s.hub.ActAs(gh.User("bo"))
		s.app.Deny("addLabelsToLabelable").AddLabels("lifecycle/stale", "lifecycle/rotten")
		s.want(s.examine(s.Context()).Results(), "FAILED writing: …give it the role Triage or higher")
	})
}

func TestAnAppIsJudgedByItsTokensPermissions(t *testing.T) {
	const fails = "FAILED writing: acme/app: the App may not make every write; give it "
	for _, c := range []struct {
		readOnly, policy string
		lines            []string
	}{
		{"issues", "", []string{fails + `"issues: write", …`}},
		{"issues", "ignore: [{kind: issue}]", nil},
		{"pull_requests", "mode: prow", []string{fails + `"pull-requests: write", …`}},
		{"contents", "", nil},
		{"contents", "close: {delete-branch: true}", []string{fails + `"contents: write", …`}},
	} {
		inFakeTime(t, c.readOnly+" "+c.policy, func(s *scene) {
			s.policy, s.options.AppID, s.options.AppKey = c.policy, gh.AppID, s.hub.InstallApp("acme")
			s.hub.LetAppOnlyRead(c.readOnly)
			s.want(s.examine(s.Context()).Results(), c.lines...)
		})
	}
}
