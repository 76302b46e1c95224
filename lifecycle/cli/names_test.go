package cli

import (
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestANameIsTheSameHoweverItsAccentsAreTyped(t *testing.T) {
	spellings := map[string]string{"composed": "\u00e9t\u00e9", "decomposed": "e\u0301te\u0301"}
	for ours, inPolicy := range spellings {
		for theirs, onGitHub := range spellings {
			inScene(t, ours+" and "+theirs, func(s *scene) {
				s.write("policy.yaml", "exempt: [{labels: ["+inPolicy+"]}, {milestones: ['"+inPolicy+" *']}]")
				s.item(1).Label(githubtest.User("bo"), githubtest.DaysAgo(99), onGitHub)
				s.item(2).Milestone(githubtest.User("bo"), githubtest.DaysAgo(99), onGitHub+" 2")
				must(s.T, s.run("run", "acme/app#1", "acme/app#2"))
				s.wantWrites(0)
			})
		}
	}
}

func TestAnUnknownRuleStopsAnUndoWhereRepositoriesHaveFilesOfTheirOwn(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.write("policy.yaml", "repo-file: own.yaml")
		must(s.T, s.run("run", "acme/app#1"))
		s.hub.ResetUsage()
		s.wantError(s.run("undo", "acme/app", "--since", "1h", "--rule", "default", "--rule", "nonesuch"), "nonesuch")
		s.wantWrites(0)
	})
}
