// Package importer turns the configuration of another stale bot into a policy.
//
// Each tool's reader reduces its file to old rules: what one step does to one kind of
// item. Those are then put in order, laid out as the policy's rules, and printed.
// Wherever a policy cannot say what the original did, it closes later or not at
// all, and a warning says so.
package importer

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

// longestPolicy is the most bytes that an import prints.
const longestPolicy = 256 << 10

// A tool is a bot whose configuration can be imported.
type tool string

const (
	actionsStale     tool = "actions/stale"
	probotStale      tool = "probot/stale"
	probotNoResponse tool = "probot/no-response"
)

// An original is what another tool's file says, in the reaper's terms.
type original struct {
	tool     tool
	oldRules map[string][]oldRule // by the pattern of their repositories; anyRepo is always there

	dryRun bool
	limit  int // zero leaves the built-in one
}

// Convert reads a workflow that uses actions/stale, or the file of probot/stale
// or probot/no-response, and returns a policy that does the same. Each warning
// is one line about a kind of difference, and each case of it is a comment in the policy.
// The name appears in messages, and tells which tool it is if the content does not.
func Convert(name string, r io.Reader) ([]byte, []string, error) {
	root, err := policyfile.ReadYAML(name, r)
	if err != nil {
		return nil, nil, err
	}
	warnings := &warningList{file: filepath.Base(name), seen: map[string]bool{}}
	from, err := read(name, root, warnings)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	if from.tool != probotNoResponse {
		warnings.add(location{}, "only what people do, and pushes, count as activity here; "+
			"an item that only robots kept alive goes stale sooner than it did")
	}
	parts := layOut(from, warnings)
	slices.SortStableFunc(warnings.all, func(a, b *warning) int { return a.line - b.line })
	policy := render(from, parts, warnings)
	if len(policy) > longestPolicy {
		return nil, nil, fmt.Errorf("%s: the policy would be over %d KiB; import fewer steps or shorter messages",
			name, longestPolicy>>10)
	}
	return policy, warnings.lines(), nil
}

func read(name string, root *yaml.Node, warnings *warningList) (original, error) {
	if field(root, "jobs") != nil {
		return readWorkflow(root, warnings)
	}
	has := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return field(root, key) != nil })
	}
	stale, noResponse := has(without(probotStaleKeys, noResponseKeys)), has(without(noResponseKeys, probotStaleKeys))
	blank := isNull(root) || root.Kind == yaml.MappingNode && len(root.Content) == 0
	if stale == noResponse && (blank || has(probotStaleKeys)) && filepath.Base(filepath.Dir(name)) != "workflows" {
		base := strings.ToLower(filepath.Base(name))
		noResponse = strings.Contains(base, "response")
		stale = !noResponse && strings.Contains(base, "stale")
		if !stale && !noResponse && !blank {
			return original{}, errors.New(
				"its keys fit both probot/stale and probot/no-response; name it stale.yml or no-response.yml")
		}
	}
	switch {
	case stale == noResponse:
		return original{}, errors.New(
			"this is not a workflow that uses actions/stale, nor the file of probot/stale or probot/no-response")
	case field(root, "_extends") != nil && len(root.Content) == 2:
		return original{}, errors.New("it only extends the file of another repository; import that one")
	case stale:
		return readProbotStale(root, warnings)
	}
	return readNoResponse(root, warnings), nil
}
