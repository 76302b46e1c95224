package cli

import (
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestExplainSaysWhoseMoveItIsUnderAnyPolicy(t *testing.T) {
	inScene(t, "live", func(s *scene) {
		explain := func(format string) { must(s.T, s.run("explain", "acme/app#3", "--format", format)) }
		explain("text")
		s.wantCount("stdout", "waits on the maintainers: its author has no open question from them", 1)

		s.item(3).Comment(gh.Member("maya"), gh.DaysAgo(5), "Which version do you run?")
		explain("text")
		s.wantCount("stdout", "waits on its author: maya asked on 1999-12-27, and has had no answer", 1)
		explain("json")
		for _, part := range []string{`"waiting_on": "author"`, `"asked_by": "maya"`, `"how": "words"`} {
			s.wantCount("stdout", part, 1)
		}
		s.wantCount("stdout", "/acme/app/issues/3#", 2)

		s.item(3).Comment(gh.User("ana"), gh.DaysAgo(4), "Version 2.")
		explain("text")
		s.wantCount("stdout", "waits on the maintainers: its author answered on 1999-12-28", 1)
	})
	inScene(t, "from a snapshot that holds no asks", func(s *scene) {
		s.write("old.json", `{"format":"reaper-snapshot","version":1,"at":"2000-01-01T00:00:00Z",
"account":"reaper[bot]","targets":["acme/app"],"items":[
{"repo":"acme/app","number":1,"kind":"issue","created_at":"1999-01-01T00:00:00Z","by":"ana"}
],"errors":[]}`)
		must(s.T, s.run("explain", "acme/app#1", "--snapshot", "old.json"))
		s.wantCount("stdout", "not known, since the snapshot does not hold which comments ask", 1)
		s.wantCount("stdout", "waits on", 0)

		s.write("policy.yaml", "exempt: [{waiting-on: maintainers}]")
		s.wantError(s.run("explain", "acme/app#1", "--snapshot", "old.json"), "take it again")
	})
}
