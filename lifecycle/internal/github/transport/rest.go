package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

// restURL returns the root of the REST API that goes with the GraphQL address.
func (c *Conn) restURL() string {
	root := strings.TrimSuffix(strings.TrimSuffix(c.url, "/"), "/graphql")
	if strings.HasSuffix(root, "/api") { // Enterprise Server; github.com and ghe.com serve REST from the root
		root += "/v3"
	}
	return root
}

// Get reads a path of the REST API into reply, with the sign-in, pacing and retries of [Ask].
// The error may have the cause [NotFound] or [Refused].
//
// REST has a budget of its own. Its headers say nothing of the points, and a limit that outlasts
// the run ends only the reads of REST, since GraphQL may still work.
func (c *Conn) Get(ctx context.Context, repo, path string, reply interface{ Arrived() bool }) error {
	if spent := c.restSpent.Load(); spent != nil {
		return spent
	}
	waits := 0
	return c.persist(ctx, Query{Repo: repo}, func() (*failure, error) {
		finish, err := c.pace.startRead(ctx)
		if err != nil {
			return nil, err
		}
		defer finish()
		f := c.getOnce(ctx, repo, path, reply)
		switch {
		case f == nil:
		case f.forbidden:
			f.cause = cmp.Or[error](f.cause, Refused)
		case f.remedy == stop: // such as the redirect of a repository that has just been renamed
			f.remedy = giveUp
		case f.remedy == wait && (waits == MostWaits || f.waitAfter(waits) > c.pace.maxWait):
			f.remedy, f.cause = giveUp, RateLimited
			c.restSpent.Store(f)
		case f.remedy == wait:
			waits++
		}
		return f, nil
	})
}

func (c *Conn) getOnce(ctx context.Context, repo, path string, reply interface{ Arrived() bool }) *failure {
	x, err := roundTrip(ctx, c.signer(repo), http.MethodGet, c.restURL()+path, nil)
	switch {
	case err != nil:
		return sendFailure(err)
	case x.status == http.StatusNotFound:
		return &failure{cause: NotFound, message: "HTTP 404: " + string(NotFound)}
	case x.status != http.StatusOK:
		return x.statusFailure()
	case json.Unmarshal(x.body, reply) != nil, !reply.Arrived():
		return &failure{remedy: retry, message: "GitHub's reply lacks what was asked for"}
	}
	return nil
}
