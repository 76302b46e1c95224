package github

import (
	"net/http"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
)

func (s *scene) asApp(installedFor ...string) {
	s.options.Token, s.options.AppID, s.options.AppKey = "", gh.AppID, s.hub.InstallApp(installedFor...)
}

// signIns returns the addresses of the REST calls so far.
func (s *scene) signIns() (addresses []string) {
	for _, r := range s.hub.Requests() {
		if r.Query == "" {
			addresses = append(addresses, r.Host+r.Path)
		}
	}
	return addresses
}

func (s *scene) tokensMade() int {
	return strings.Count(strings.Join(s.signIns(), " "), "/access_tokens")
}

func TestAnAppUsesTheInstallationOfEachOwner(t *testing.T) {
	s := overHTTP(t)
	all := []*gh.Item{s.issueIn("acme/app"), s.issueIn("acme/web"),
		s.hub.Repo("ana/tool").Pull(ana, ago(100)), s.issueIn("other/tool")}
	s.hub.Person("ana")
	s.asApp("acme", "ana", "other")
	s.target("ACME", "acme/web", "ana/tool", "other/tool#1")
	run := s.run().complete()
	for _, item := range all {
		s.is(item, gh.Open, 1, stale)
	}
	same(t, "the tokens", s.tokensMade(), 3)
	same(t, "the requests, sign-in included", run.Report.API.Requests, s.hub.Usage().Requests)
}

func TestAnOwnerWithoutTheAppFailsAlone(t *testing.T) {
	for name, lose := range map[string]func(*scene){
		"never installed": func(s *scene) { s.asApp("other") },
		"removed just now": func(s *scene) {
			s.asApp("acme", "other")
			s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if r.Path == "/app/installations/1/access_tokens" {
					return gh.Status(http.StatusNotFound, "Not Found")
				}
				return serve()
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := overHTTP(t)
			fine := s.issueIn("other/tool")
			s.target("acme", "other")
			lose(s)
			s.run().fails("acme: the App is not installed")
			s.is(fine, gh.Open, 1, stale)
		})
	}
}

func TestAnAppsTokensAreRenewedThroughALongWait(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		owners := []string{"acme", "other", "third", "fourth"}
		var all []*gh.Item
		for _, owner := range owners {
			all = append(all, append(active(s.hub.Repo(owner+"/app"), 100), s.issueIn(owner+"/app"))...)
		}
		s.asApp(owners...)
		s.target(owners...)
		s.options.MaxWait = 2 * time.Hour
		limited := gh.Once(inListing, gh.SecondaryLimit(90*time.Minute))
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			reply := limited(r, func() gh.Reply {
				r.Delay(time.Second)
				return serve()
			})
			if reply.Status == http.StatusUnauthorized {
				s.Error("a token was used after it had expired")
			}
			return reply
		})
		s.run().complete().lists(all...)
		same(s, "the tokens", s.tokensMade(), 2*len(owners))
	})
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	eachInFakeTime(t, map[string]string{"a read": inListing, "a write": addComment}, func(s *scene, field string) {
		issue := s.issueIn("acme/app")
		s.asApp("acme")
		s.atFirst(field, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			s.hub.RevokeAppTokens()
			return serve()
		})
		s.run().complete()
		s.is(issue, gh.Open, 1, stale)
		same(s, "the tokens", s.tokensMade(), 2)
	})
}

func TestSignInGetsOverAGlitchOrALimit(t *testing.T) {
	for _, call := range []string{"/installation", "/access_tokens"} {
		t.Run(call[1:], func(t *testing.T) {
			eachInFakeTime(t, map[string]gh.Reply{
				"dropped": {}, "502": gh.BadGateway(), "empty": glitches["empty object"],
				"limit": gh.SecondaryLimit(time.Minute),
			}, func(s *scene, reply gh.Reply) {
				issue, done := s.issueIn("acme/app"), false
				s.asApp("acme")
				s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
					if done || !strings.HasSuffix(r.Path, call) {
						return serve()
					}
					done = true
					return reply
				})
				s.run().complete()
				s.is(issue, gh.Open, 1, stale)
			})
		})
	}
}

func TestEachInstallationHasItsOwnBudget(t *testing.T) {
	s := overHTTP(t)
	owners := []string{"acme", "other", "third"}
	for _, owner := range owners {
		active(s.hub.Repo(owner+"/app"), 200)
	}
	s.asApp(owners...)
	s.target(owners...)
	s.hub.SetBudget(10)
	s.plan().complete().warns()
}

func TestTheRESTAddressFollowsFromTheGraphQLOne(t *testing.T) {
	type host struct {
		graphQL, rest string
		enterprise    bool
	}
	eachInFakeTime(t, map[string]host{
		"github.com":        {DefaultURL, "api.github.com", false},
		"data residency":    {"https://api.sample.ghe.com/graphql", "api.sample.ghe.com", false},
		"Enterprise Server": {"https://git.example:8443/api/graphql", "git.example:8443/api/v3", true},
	}, func(s *scene, c host) {
		s.options.URL = c.graphQL // the transport is in process
		if c.enterprise {
			s.hub.Enterprise()
		}
		s.asApp("acme")
		s.plan().complete()
		same(s, "the calls", s.signIns(),
			[]string{c.rest + "/orgs/acme/installation", c.rest + "/app/installations/1/access_tokens"})
	})
}

func TestWrongOptionsAreRefusedWithoutRepeatingThem(t *testing.T) {
	const secret, url = "sample-secret", "https://git.example/api/graphql"
	for name, c := range map[string]struct {
		options Options
		says    string
	}{
		"no address":           {Options{Token: secret}, "must be a URL"},
		"no scheme":            {Options{URL: "git.example/" + secret, Token: secret}, "must be a URL"},
		"another scheme":       {Options{URL: "ftp://git.example", Token: secret}, "must be a URL"},
		"a password in it":     {Options{URL: "https://ana:" + secret + "@git.example"}, "no credentials"},
		"a query in it":        {Options{URL: url + "?token=" + secret, Token: secret}, "no credentials"},
		"no token":             {Options{URL: url}, "the token is empty"},
		"a token of two lines": {Options{URL: url, Token: secret + "\nX-Other: 1"}, "characters that no token has"},
		"a key that is none":   {Options{URL: url, AppID: 1, AppKey: []byte(secret)}, "RSA private key"},
	} {
		_, err := New(c.options)
		if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v, want %q", name, err, c.says)
		}
	}
}
