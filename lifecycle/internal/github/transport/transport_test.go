package transport_test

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

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// endless is a body that never ends, and counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestAReplyIsReadNoFurtherThanTheCap(t *testing.T) {
	s, body := NewScene(t), &endless{}
	s.Options.Transport = TransportFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
	})
	s.Plan().Fails("over 64 MiB")
	Same(t, "the bytes read", body.read, transport.LargestReply+1)
}

func TestNoCredentialFollowsARedirect(t *testing.T) {
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		for _, at := range []string{"token", "/installation", "/access_tokens", "/graphql"} {
			s, elsewhere := OverHTTP(t), gh.New(t)
			location := elsewhere.Start()
			if at != "token" {
				asApp(s, "acme")
			}
			s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if at == "token" || strings.HasSuffix(r.Path, at) {
					return gh.Raw(status, "").With("Location", location)
				}
				return serve()
			})
			s.Run().Fails("credentials follow no redirect")
			Same(t, fmt.Sprintf("the other host's requests, after %d at %s", status, at), elsewhere.Usage().Requests, 0)
		}
	}
}

func TestACertificateThatIsNotTrustedIsAWrongSetup(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Options.Transport = TransportFunc(func(*http.Request) (*http.Response, error) {
			return nil, &tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}}
		})
		if plan := s.Plan().Fails("SSL_CERT_FILE"); !errors.Is(plan.Stopped, tracker.ErrSetup) {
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
	for _, at := range []string{"repository(", AddLabels, "/installation", "/access_tokens"} {
		t.Run(strings.Trim(at, "/("), func(t *testing.T) {
			EachInFakeTime(t, echoes, func(s *Scene, echo echo) {
				s.IssueIn("acme/app")
				if strings.HasPrefix(at, "/") {
					asApp(s, "acme")
				}
				var secret string
				var broken error
				s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) (reply gh.Reply) {
					if !strings.Contains(r.Path+r.Query, at) {
						return serve()
					}
					secret = r.Token
					reply, broken = echo(r.Token)
					return reply
				})
				s.Options.Transport = TransportFunc(func(req *http.Request) (*http.Response, error) {
					resp, err := s.Hub.RoundTrip(req)
					if err != nil {
						err = broken
					}
					return resp, err
				})
				run := s.Run()
				said, err := json.Marshal(run.Report)
				s.Must(err)
				if all := string(said) + s.Logged.String(); run.Report.Complete || strings.Contains(all, secret[:10]) {
					s.Errorf("the report and the log: %s", all)
				}
			})
		})
	}
}
