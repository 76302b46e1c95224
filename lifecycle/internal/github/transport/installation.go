package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// A grant is what GitHub says of an installation's token when it makes one.
type grant struct {
	Permissions map[string]string
	Selection   string `json:"repository_selection"`
}

// granted returns the App's installation for the owner of a repository, or nil with a token.
func (c *Conn) granted(repo string) (*installation, grant) {
	i, isApp := c.signer(repo).(*installation)
	if !isApp {
		return nil, grant{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	return i, i.grant
}

// MayNotWrite reports whether an App's token is known to lack that permission to write, such as "pull-requests".
func (c *Conn) MayNotWrite(repo, permission string) bool {
	_, g := c.granted(repo)
	return g.Permissions != nil && g.Permissions[strings.ReplaceAll(permission, "-", "_")] != "write"
}

// Installed returns a test of whether the App is installed on a repository of an owner that has been asked about.
// An App can read the owner's other public repositories too. With a token, every repository passes.
func (c *Conn) Installed(ctx context.Context, owner string) (func(repo string) bool, error) {
	i, g := c.granted(owner)
	if i == nil || g.Selection == "all" {
		return func(string) bool { return true }, nil
	}
	i.listing.Lock()
	defer i.listing.Unlock()
	if i.repos == nil {
		repos, err := c.listInstalled(ctx, i)
		if err != nil {
			return nil, fmt.Errorf("the repositories that the App is installed on cannot be listed: %w", err)
		}
		i.repos = repos
	}
	return func(repo string) bool { return i.repos[strings.ToLower(repo)] }, nil
}

type installedPage struct {
	Total        int `json:"total_count"`
	Repositories []struct {
		Name string `json:"full_name"`
	}
}

func (c *Conn) listInstalled(ctx context.Context, i *installation) (map[string]bool, error) {
	repos := map[string]bool{}
	for number := 1; ; number++ {
		var page installedPage
		err := c.persist(ctx, Query{Repo: i.owner}, func() (*failure, error) {
			if err := c.pace.resume(ctx); err != nil {
				return nil, err
			}
			return i.readPage(ctx, number, &page), nil
		})
		if err != nil {
			return nil, err
		}
		before := len(repos)
		for _, repo := range page.Repositories {
			repos[strings.ToLower(repo.Name)] = true
		}
		if len(repos) == before || len(repos) >= page.Total {
			return repos, nil
		}
	}
}

func (i *installation) readPage(ctx context.Context, number int, page *installedPage) *failure {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	address := fmt.Sprintf("%s/installation/repositories?per_page=100&page=%d", i.app.url, number)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return sendFailure(err)
	}
	req.Header.Set("Accept", "application/vnd.github+json")
	var x exchange
	resp, err := i.RoundTrip(req)
	if err == nil {
		err = x.fill(resp)
	}
	switch {
	case err != nil:
		return sendFailure(err)
	case x.status != http.StatusOK:
		return x.statusFailure()
	case json.Unmarshal(x.body, page) != nil, page.Repositories == nil:
		return &failure{remedy: retry, message: "GitHub's reply names no repositories"}
	}
	return nil
}
