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
// REST has a budget of its own, so its headers say nothing of the points.
// The error may have the cause [NotFound] or [Refused].
func (c *Conn) Get(ctx context.Context, repo, path string, reply interface{ Arrived() bool }) error {
	return c.persist(ctx, Query{Repo: repo}, func() (*failure, error) {
		finish, err := c.pace.startRead(ctx)
		if err != nil {
			return nil, err
		}
		defer finish()
		x, err := roundTrip(ctx, c.signer(repo), http.MethodGet, c.restURL()+path, nil)
		switch {
		case err != nil:
			return c.apartFromGraphQL(sendFailure(err)), nil
		case x.status == http.StatusNotFound:
			return &failure{cause: NotFound, message: "HTTP 404: " + string(NotFound)}, nil
		case x.status != http.StatusOK:
			return c.apartFromGraphQL(x.statusFailure()), nil
		case json.Unmarshal(x.body, reply) != nil, !reply.Arrived():
			return &failure{remedy: retry, message: "GitHub's reply lacks what was asked for"}, nil
		}
		return nil, nil
	})
}

// apartFromGraphQL keeps a failure of REST from ending a run whose other requests may still work.
func (c *Conn) apartFromGraphQL(f *failure) *failure {
	switch {
	case f.forbidden:
		f.cause = cmp.Or[error](f.cause, Refused)
	case f.remedy == stop, f.remedy == wait && cmp.Or(f.after, firstGuess) > c.pace.maxWait:
		f.remedy = giveUp
	}
	return f
}
