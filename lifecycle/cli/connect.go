package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

// connect reads the credentials afresh, and sends nothing yet.
func (a *app) connect(log *slog.Logger) (*github.Client, error) {
	o := github.Options{
		URL:           cmp.Or(a.graphQLURL, os.Getenv("GITHUB_GRAPHQL_URL"), transport.DefaultURL),
		WriteInterval: a.writeInterval.value, MaxWait: a.maxWait.value,
		UserAgent: "reaper/" + a.version, Log: log, AppID: a.appID,
	}
	var err error
	switch token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))); {
	case (a.appID != 0) != (a.appKeyFile != ""):
		err = errors.New("a GitHub App needs both --app-id and --app-key-file")
	case a.appID != 0 && a.tokenFile != "":
		err = errors.New("give either --token-file or a GitHub App, not both")
	case a.appID != 0:
		var key string
		key, err = a.readSecret("--app-key-file", a.appKeyFile)
		o.AppKey = []byte(key)
	case a.tokenFile != "":
		o.Token, err = a.readSecret("--token-file", a.tokenFile)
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
func (a *app) readSecret(flag, name string) (string, error) {
	const largest = 64 << 10
	if a.secret != "" && isStream(name) {
		return a.secret, nil // A second read would find nothing, or wait for ever.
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
	a.secret = strings.TrimSpace(string(secret))
	return a.secret, nil
}
