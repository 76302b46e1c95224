package doctor

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func (s *scene) writeTest(ctx context.Context) (results []Result) {
	s.examine(ctx).WriteTest(ctx, "ACME/app", func(r Result) { results = append(results, r) })
	if len(s.issue.Labels())+len(s.issue.Comments()) > 0 || s.issue.State() != gh.Open || len(s.app.Items()) > 3 {
		s.Error("it touched another item, or opened more than one")
	}
	return results
}

func (s *scene) mutations() (names []string) {
	for _, r := range s.hub.Requests() {
		names = append(names, r.Mutations...)
	}
	return names
}

// rewrite changes what whole reads say.
func (s *scene) rewrite(from, to string) {
	s.intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		reply := serve()
		if r.Asks("userContentEdits") {
			reply.Body = bytes.ReplaceAll(reply.Body, []byte(from), []byte(to))
		}
		return reply
	})
}

func TestTheWriteTestMakesEachKindOfWriteThatARunCan(t *testing.T) {
	for policy, want := range map[string][]string{
		"mode: prow": {"createIssue", "addComment", "closeIssue"},
		"": {
			"createIssue", "createLabel", "addLabelsToLabelable", "addComment", "minimizeComment",
			"removeLabelsFromLabelable", "addComment", "addAssigneesToAssignable", "removeAssigneesFromAssignable",
			"closeIssue", "lockLockable", "unlockLockable", "reopenIssue", "closeIssue",
		},
	} {
		inFakeTime(t, policy, func(s *scene) {
			s.policy, s.options.WriteInterval = policy, time.Second
			s.hub.ActAs(gh.Member("maya"))
			results := s.writeTest(s.Context())
			own := s.app.Item(3)
			if !slices.Equal(s.mutations(), want) || own.CloseReason() != "NOT_PLANNED" || own.Labels() != nil {
				s.Errorf("wrote %q, and left %q and %q", s.mutations(), own.CloseReason(), own.Labels())
			}
			if slices.ContainsFunc(results[1:], func(r Result) bool { return r.Status != Held }) {
				s.Errorf("not all held: %v", results)
			}
		})
	}
}

func TestTheWriteTestDoesNotAssignAnApp(t *testing.T) {
	inFakeTime(t, "an App", func(s *scene) {
		results := slices.DeleteFunc(s.writeTest(s.Context()), func(r Result) bool { return r.Status != Skipped })
		if len(results) != 2 || slices.Contains(s.mutations(), "addAssigneesToAssignable") {
			s.Errorf("skipped %v, and wrote %q", results, s.mutations())
		}
	})
}

func TestTheWriteTestReportsWhatBreaksAndStillCloses(t *testing.T) {
	const broken = "BROKEN write test: "
	for name, c := range map[string]struct {
		arrange func(*scene)
		state   gh.State
		lines   []string
	}{
		"a refused comment": {
			func(s *scene) { s.app.Refuse("addComment", "Not today.", 9) }, gh.Closed,
			[]string{
				broken + "a comment can be posted…: Not today.", broken + "a label can be removed…: Not today.",
			},
		},
		"a dropped reopening": {
			func(s *scene) { s.app.Refuse("reopenIssue", "", 9) }, gh.Closed,
			[]string{broken + "an issue can be reopened: …does not show that it was made"},
		},
		"a throttle that passes": {
			func(s *scene) { s.app.Refuse("addComment", "was submitted too quickly", 1) }, gh.Closed, nil,
		},
		"a throttle on the issue itself": {
			func(s *scene) { s.app.Refuse("createIssue", "was submitted too quickly", 1) }, gh.Closed, nil,
		},
		"no permission to label": {
			func(s *scene) { s.app.Deny("addLabelsToLabelable") }, gh.Closed,
			[]string{`FAILED write test: a label can be added: …give it "issues: write"…`},
		},
		"no permission to close": {
			func(s *scene) { s.app.Deny("closeIssue") }, gh.Open,
			[]string{
				"FAILED …completed…", "FAILED …not planned…", "FAILED …#3 may still be open; close it by hand",
			},
		},
		"a read that does not show the write": {
			func(s *scene) { s.rewrite(`"outdated"`, "null") }, gh.Closed,
			[]string{broken + "a comment can be hidden…but a later read does not"},
		},
		"another name in the history": {
			func(s *scene) { s.rewrite(`"login":"reaper"`, `"login":"other"`) }, gh.Closed,
			[]string{broken + "…the token is reaper[bot], and the comment is by other[bot]"},
		},
		"another time in the history": {
			func(s *scene) { s.rewrite(`"createdAt":"2000-`, `"createdAt":"2001-`) }, gh.Closed,
			[]string{broken + "the history's times agree…", broken + "a write moves the issue's time of update…"},
		},
	} {
		inFakeTime(t, name, func(s *scene) {
			c.arrange(s)
			s.want(s.writeTest(s.Context()), c.lines...)
			if got := s.app.Item(3).State(); got != c.state {
				s.Errorf("its issue is %s", got)
			}
		})
	}
}

func TestAnIssueOfUnknownFateIsNotOpenedAgain(t *testing.T) {
	inFakeTime(t, "502", func(s *scene) {
		s.intercept(gh.Once("createIssue", gh.BadGateway()))
		s.want(s.writeTest(s.Context()), "FAILED write test: …no issue could be opened…close it by hand")
		if !slices.Equal(s.mutations(), []string{"createIssue"}) {
			s.Errorf("wrote %q", s.mutations())
		}
	})
}

func TestAWriteTestThatIsStoppedAtAnyPointClosesItsIssue(t *testing.T) {
	const mostRequests = 34
	for at := range mostRequests {
		for name, answerAfter := range map[string]time.Duration{"quick": 0, "slow": 4 * time.Second} {
			inFakeTime(t, fmt.Sprint(name, " request ", at), func(s *scene) {
				s.options.WriteInterval = time.Second
				ctx, stop := context.WithCancel(s.Context())
				defer stop()
				e, seen := s.examine(ctx), 0
				s.intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
					reply := serve()
					if seen++; seen == at+1 {
						stop()
						r.Delay(answerAfter)
					}
					return reply
				})
				e.WriteTest(ctx, "acme/app", func(Result) {})
				if own := s.app.Item(3); own != nil && own.State() != gh.Closed || seen > mostRequests {
					s.Errorf("its issue is %s after %d requests: %q", own.State(), seen, s.mutations())
				}
			})
		}
	}
}

func TestTheWriteTestRepeatsNoCommentAfterAStray401(t *testing.T) {
	inFakeTime(t, "posted all the same", func(s *scene) {
		s.policy = "mode: prow"
		s.intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if reply := serve(); !r.Asks("addComment") {
				return reply
			}
			return gh.Status(http.StatusUnauthorized, "Bad credentials")
		})
		s.want(s.writeTest(s.Context()))
		if comments := s.app.Item(3).Comments(); len(comments) != 1 {
			s.Errorf("it posted %d comments", len(comments))
		}
	})
}
