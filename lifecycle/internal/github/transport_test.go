package github

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// endless is a body that never ends, and counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestAReplyIsReadNoFurtherThanTheCap(t *testing.T) {
	s, body := newScene(t), &endless{}
	s.options.Transport = transportFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	})
	s.plan().fails("over 64 MiB")
	same(t, "the bytes read", body.read, largestReply+1)
}

func TestNoCredentialFollowsARedirect(t *testing.T) {
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		for _, at := range []string{"token", "/installation", "/access_tokens", "/graphql"} {
			s, elsewhere := overHTTP(t), gh.New(t)
			location := elsewhere.Start()
			if at != "token" {
				s.asApp("acme")
			}
			s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if at == "token" || strings.HasSuffix(r.Path, at) {
					return gh.Raw(status, "").With("Location", location)
				}
				return serve()
			})
			s.run().fails("credentials follow no redirect")
			same(t, fmt.Sprintf("the other host's requests, after %d at %s", status, at), elsewhere.Usage().Requests, 0)
		}
	}
}

func TestTheTransportSendsOnlyToTheConfiguredHost(t *testing.T) {
	s := newScene(t)
	for _, url := range []string{
		"https://other.example/graphql", "http://api.github.example/graphql",
		"https://api.github.example:8443/graphql",
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, nil)
		s.must(err)
		_, err = s.client().transport.RoundTrip(req) //nolint:bodyclose // there is no reply
		if !errors.Is(err, errOtherHost) {
			t.Errorf("%s: got %v", url, err)
		}
	}
	same(t, "the requests", s.hub.Usage().Requests, 0)
}

func TestACertificateThatIsNotTrustedIsAWrongSetup(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.options.Transport = transportFunc(func(*http.Request) (*http.Response, error) {
			return nil, &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}
		})
		if plan := s.plan().fails("SSL_CERT_FILE"); !errors.Is(plan.Stopped, sweep.ErrSetup) {
			s.Errorf("stopped by %v", plan.Stopped)
		}
	})
}

func TestACredentialThatTheServerEchoesIsInNoMessage(t *testing.T) {
	type echo = func(token string) (gh.Reply, error)
	echoes := map[string]echo{
		"401": func(token string) (gh.Reply, error) { return gh.Status(http.StatusUnauthorized, "Bad: "+token), nil },
		"500": func(token string) (gh.Reply, error) {
			return gh.Status(http.StatusInternalServerError, "Bad: "+token), nil
		},
		"limit": func(token string) (gh.Reply, error) {
			return gh.Status(http.StatusTooManyRequests, "Bad: "+token), nil
		},
		"an error": func(token string) (gh.Reply, error) {
			return gh.Errors(gh.Error{Type: "FORBIDDEN", Message: "Bad: " + token}), nil
		},
		"where the message is cut": func(token string) (gh.Reply, error) {
			return gh.Status(http.StatusBadRequest, "Bad: "+strings.Repeat(".", 280)+token), nil
		},
		"a reply that is not HTTP": func(token string) (gh.Reply, error) {
			return gh.Reply{}, fmt.Errorf("malformed HTTP response %q", "Bad: "+token)
		},
	}
	for _, at := range []string{"repository(", addLabels, "/installation", "/access_tokens"} {
		t.Run(strings.Trim(at, "/("), func(t *testing.T) {
			eachInFakeTime(t, echoes, func(s *scene, echo echo) {
				s.issueIn("acme/app")
				if strings.HasPrefix(at, "/") {
					s.asApp("acme")
				}
				var secret string
				var broken error
				s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) (reply gh.Reply) {
					if !strings.Contains(r.Path+r.Query, at) {
						return serve()
					}
					secret = r.Token
					reply, broken = echo(r.Token)
					return reply
				})
				s.options.Transport = transportFunc(func(req *http.Request) (*http.Response, error) {
					resp, err := s.hub.RoundTrip(req)
					if err != nil {
						err = broken
					}
					return resp, err
				})
				run := s.run()
				said, err := json.Marshal(run.Report)
				s.must(err)
				if all := string(said) + s.log.String(); run.Report.Complete || strings.Contains(all, secret[:10]) {
					s.Errorf("the report and the log: %s", all)
				}
			})
		})
	}
}
