package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// wayBack returns the command that takes back a run that wrote. It names no token, and no file that is gone by then.
func (f *jobFlags) wayBack(r *result.Report, scope target.Scope) result.WayBack {
	until := r.Finished.Add(time.Second) // Times on GitHub are whole seconds.
	way := result.WayBack{Args: slices.Concat(
		[]string{"reaper", "undo", "--since", r.At.Format(time.RFC3339), "--until", until.Format(time.RFC3339)},
		writtenTargets(r, scope),
	)}
	policyFile := r.Policy
	if policyFile != builtinPolicyName && !canNameAgain(policyFile) {
		policyFile, way.SavePolicyAs = defaultPolicyFile, defaultPolicyFile
	}
	way.Args = append(way.Args, "--policy", policyFile)
	c := f.github
	// Another shell may lack the variable, and would then send this server's token to github.com.
	if url := cmp.Or(c.graphQLURL, os.Getenv("GITHUB_GRAPHQL_URL"), transport.DefaultURL); url != transport.DefaultURL {
		way.Args = append(way.Args, "--graphql-url", url)
	}
	if canNameAgain(c.appKeyFile) {
		way.Args = append(way.Args, "--app-id", fmt.Sprint(c.appID), "--app-key-file", c.appKeyFile)
	}
	if canNameAgain(c.tokenFile) {
		way.Args = append(way.Args, "--token-file", c.tokenFile)
	}
	return way
}

// canNameAgain reports whether a file outlasts this command, and a report can show its name as it is.
func canNameAgain(file string) bool {
	jobFolder := os.Getenv("RUNNER_TEMP") // GitHub Actions empties it after the job.
	return file != "" && !isStream(file) && !strings.HasPrefix(file, "/dev/") && inert.Line(file) == file &&
		(jobFolder == "" || !strings.HasPrefix(file, jobFolder))
}

// writtenTargets names where the run wrote, which leaves out what another run did elsewhere at the same time.
// Many repositories go by the run's own targets, unless other shards have the same ones.
func writtenTargets(r *result.Report, scope target.Scope) []string {
	const mostListed = 10
	var names []string
	for _, it := range r.Items {
		switch {
		case it.Status != result.Done && it.Status != result.Failed && it.Status != result.Changed:
		case it.Cause == result.CauseUnread:
		case slices.ContainsFunc(scope.Targets, func(t target.Target) bool { return t.Number == it.Number }):
			names = append(names, it.Name())
		default:
			names = append(names, it.Repo)
		}
	}
	slices.SortFunc(names, result.CompareNames)
	names = slices.Compact(names)
	if len(names) == 0 || len(names) > max(mostListed, len(scope.Targets)) && scope.Shard.Count == 0 {
		return scope.Names()
	}
	return names
}
