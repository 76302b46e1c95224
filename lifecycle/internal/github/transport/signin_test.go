package transport_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

func asApp(s *Scene, installedFor ...string) {
	s.Options.Token, s.Options.AppID, s.Options.AppKey = "", gh.AppID, s.Hub.InstallApp(installedFor...)
}

// signIns returns the addresses of the REST calls so far.
func signIns(s *Scene) (addresses []string) {
	for _, r := range s.Hub.Requests() {
		if r.Query == "" {
			addresses = append(addresses, r.Host+r.Path)
		}
	}
	return addresses
}

func tokensMade(s *Scene) int {
	return strings.Count(strings.Join(signIns(s), " "), "/access_tokens")
}

func TestAnAppUsesTheInstallationOfEachOwner(t *testing.T) {
	s := OverHTTP(t)
	all := []*gh.Item{s.IssueIn("acme/app"), s.IssueIn("acme/web"),
		s.Hub.Repo("ana/tool").Pull(Ana, Ago(100)), s.IssueIn("other/tool")}
	s.Hub.Person("ana")
	asApp(s, "acme", "ana", "other")
	s.Target("ACME", "acme/web", "ana/tool", "other/tool#1")
	run := s.Run().Complete()
	for _, item := range all {
		s.Is(item, gh.Open, 1, Stale)
	}
	Same(t, "the tokens", tokensMade(s), 3)
	Same(t, "the requests, sign-in included", run.Report.API.Requests, s.Hub.Usage().Requests)
}

func TestAnOwnerWithoutTheAppFailsAlone(t *testing.T) {
	for name, lose := range map[string]func(*Scene){
		"never installed": func(s *Scene) { asApp(s, "other") },
		"removed just now": func(s *Scene) {
			asApp(s, "acme", "other")
			s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if r.Path == "/app/installations/1/access_tokens" {
					return gh.Status(http.StatusNotFound, "Not Found")
				}
				return serve()
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := OverHTTP(t)
			fine := s.IssueIn("other/tool")
			s.Target("acme", "other")
			lose(s)
			s.Run().Fails("acme: the App is not installed")
			s.Is(fine, gh.Open, 1, Stale)
		})
	}
}

func TestAnAppsTokensAreRenewedThroughALongWait(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		owners := []string{"acme", "other", "third", "fourth"}
		var all []*gh.Item
		for _, owner := range owners {
			all = append(all, append(Active(s.Hub.Repo(owner+"/app"), 100), s.IssueIn(owner+"/app"))...)
		}
		asApp(s, owners...)
		s.Target(owners...)
		s.Options.MaxWait = 2 * time.Hour
		limited := gh.Once(InListing, gh.SecondaryLimit(90*time.Minute))
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			reply := limited(r, func() gh.Reply {
				r.Delay(time.Second)
				return serve()
			})
			if reply.Status == http.StatusUnauthorized {
				s.Error("a token was used after it had expired")
			}
			return reply
		})
		s.Run().Complete().Lists(all...)
		Same(s, "the tokens", tokensMade(s), 2*len(owners))
	})
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	EachInFakeTime(t, map[string]string{"a read": InListing, "a write": AddComment}, func(s *Scene, field string) {
		issue := s.IssueIn("acme/app")
		asApp(s, "acme")
		s.AtFirst(field, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			s.Hub.RevokeAppTokens()
			return serve()
		})
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
		Same(s, "the tokens", tokensMade(s), 2)
	})
}

func TestSignInGetsOverAGlitchOrALimit(t *testing.T) {
	for _, call := range []string{"/installation", "/access_tokens"} {
		t.Run(call[1:], func(t *testing.T) {
			EachInFakeTime(t, map[string]gh.Reply{
				"dropped": {}, "502": gh.BadGateway(), "empty": Glitches["empty object"],
				"limit": gh.SecondaryLimit(time.Minute),
			}, func(s *Scene, reply gh.Reply) {
				issue, done := s.IssueIn("acme/app"), false
				asApp(s, "acme")
				s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
					if done || !strings.HasSuffix(r.Path, call) {
						return serve()
					}
					done = true
					return reply
				})
				s.Run().Complete()
				s.Is(issue, gh.Open, 1, Stale)
			})
		})
	}
}

func TestEachInstallationHasItsOwnBudget(t *testing.T) {
	s := OverHTTP(t)
	owners := []string{"acme", "other", "third"}
	for _, owner := range owners {
		Active(s.Hub.Repo(owner+"/app"), 200)
	}
	asApp(s, owners...)
	s.Target(owners...)
	s.Hub.SetBudget(10)
	s.Plan().Complete().Warns()
}

func TestTheRESTAddressFollowsFromTheGraphQLOne(t *testing.T) {
	type host struct {
		graphQL, rest string
		enterprise    bool
	}
	EachInFakeTime(t, map[string]host{
		"github.com":        {transport.DefaultURL, "api.github.com", false},
		"data residency":    {"https://api.sample.ghe.com/graphql", "api.sample.ghe.com", false},
		"Enterprise Server": {"https://git.example:8443/api/graphql", "git.example:8443/api/v3", true},
	}, func(s *Scene, c host) {
		s.Options.URL = c.graphQL // the transport is in process
		if c.enterprise {
			s.Hub.Enterprise()
		}
		asApp(s, "acme")
		s.Plan().Complete()
		Same(s, "the calls", signIns(s),
			[]string{c.rest + "/orgs/acme/installation", c.rest + "/app/installations/1/access_tokens"})
	})
}

func TestWrongOptionsAreRefusedWithoutRepeatingThem(t *testing.T) {
	const secret, url = "sample-secret", "https://git.example/api/graphql"
	for name, c := range map[string]struct {
		options transport.Options
		says    string
	}{
		"no address":       {transport.Options{Token: secret}, "must be a URL"},
		"no scheme":        {transport.Options{URL: "git.example/" + secret, Token: secret}, "must be a URL"},
		"another scheme":   {transport.Options{URL: "ftp://git.example", Token: secret}, "must be a URL"},
		"a password in it": {transport.Options{URL: "https://ana:" + secret + "@git.example"}, "no credentials"},
		"a query in it":    {transport.Options{URL: url + "?token=" + secret, Token: secret}, "no credentials"},
		"no token":         {transport.Options{URL: url}, "the token is empty"},
		"a token of two lines": {
			transport.Options{URL: url, Token: secret + "\nX-Other: 1"}, "characters that no token has",
		},
		"a key that is none": {transport.Options{URL: url, AppID: "1", AppKey: []byte(secret)}, "RSA private key"},
	} {
		_, err := transport.New(c.options)
		if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v, want %q", name, err, c.says)
		}
	}
}
