package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

// A connection is the flags that say how to reach GitHub.
type connection struct {
	version                           string
	graphQLURL, tokenFile, appKeyFile string
	appID                             string
	writeInterval, maxWait, timeout   parsed[time.Duration]
	secret                            string // The token or key that was last read from its file.
}

func addConnectionFlags(cmd *cobra.Command, version string) *connection {
	c, set := &connection{version: version}, cmd.Flags()
	set.StringVar(&c.graphQLURL, "graphql-url", "",
		"GitHub's GraphQL `URL` (default $GITHUB_GRAPHQL_URL, else github.com's)")
	set.StringVar(&c.tokenFile, "token-file", "",
		"read the token from this `FILE` (default $GITHUB_TOKEN, else $GH_TOKEN)")
	set.StringVar(&c.appID, "app-id", "", "sign in as the GitHub App with this `ID` or client ID")
	set.StringVar(&c.appKeyFile, "app-key-file", "", "the App's private key `FILE`")
	c.writeInterval.define(cmd, "write-interval", "D", "1s", parseDuration,
		"pause between writes, if any; 0 turns off all pacing, of reads too, for a local server")
	c.maxWait.define(cmd, "max-wait", "D", "10m", parseDuration,
		"the longest wait for a rate limit; past it, stop and report")
	c.timeout.define(cmd, "timeout", "D", "", parseDuration, "stop and report after this long")
	return c
}

func (c *connection) url() string {
	return cmp.Or(c.graphQLURL, os.Getenv("GITHUB_GRAPHQL_URL"), transport.DefaultURL)
}

var appIDForm = regexp.MustCompile(`^(\d*|Iv[\w.]+)$`)

// connect reads the credentials afresh, and sends nothing yet.
func (c *connection) connect(log *slog.Logger) (*github.Client, error) {
	o := github.Options{
		URL:           c.url(),
		WriteInterval: c.writeInterval.value, MaxWait: c.maxWait.value,
		UserAgent: "reaper/" + c.version, Log: log,
		AppID: strings.TrimLeft(strings.TrimSpace(c.appID), "0"), // 0 is no App
	}
	var err error
	switch token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))); {
	case !appIDForm.MatchString(o.AppID): // it may be a secret, so it is not repeated
		err = errors.New("--app-id takes the App's number, or its client ID, which starts with Iv")
	case (o.AppID != "") != (c.appKeyFile != ""):
		err = errors.New("a GitHub App needs both --app-id and --app-key-file")
	case o.AppID != "" && c.tokenFile != "":
		err = errors.New("give either --token-file or a GitHub App, not both")
	case o.AppID != "":
		var key string
		key, err = c.readSecret("--app-key-file", c.appKeyFile)
		o.AppKey = []byte(key)
	case c.tokenFile != "":
		o.Token, err = c.readSecret("--token-file", c.tokenFile)
	case token == "":
		err = errors.New("there is no token; set GITHUB_TOKEN, or give --token-file, or --app-id and --app-key-file")
	default:
		o.Token = token
	}
	if err != nil {
		return nil, err
	}
	return github.New(o)
}

// readSecret never repeats the file's name, since someone may have given the secret itself.
func (c *connection) readSecret(flag, name string) (string, error) {
	const largest = 64 << 10
	if c.secret != "" && isStream(name) {
		return c.secret, nil // A second read would find nothing, or wait for ever.
	}
	secret, err := reading(name, func(r io.Reader) ([]byte, error) {
		return io.ReadAll(transform.NewReader(io.LimitReader(r, largest), unicode.BOMOverride(transform.Nop)))
	})
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the file that %s names: %w", flag, err)
	}
	c.secret = strings.TrimSpace(string(secret))
	return c.secret, nil
}

func (c *connection) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout.value == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.timeout.value, fmt.Errorf("--timeout (%s) has passed", c.timeout.text))
}
