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

const longestPolicy = 256 << 10

// A tool is a bot whose configuration can be imported.
type tool struct {
	name string
	read func(from *original, root *yaml.Node) error

	keys     []string // of an app's file; an action has none
	fileWord string   // in the name of an app's file

	countsRobots   bool   // what a robot did kept an item alive
	unlabelsExempt bool   // an exempt item lost its stale label
	policyKeys     string // YAML that every import of the tool needs
}

// apps are in the order in which a file's name is tried.
var apps = []tool{
	{name: "probot/no-response", read: readNoResponse, keys: noResponseKeys, fileWord: "response",
		policyKeys: "activity: [comment]\nreopen-on-comment: [author]\n"},
	{name: "probot/stale", read: readProbotStale, keys: probotStaleKeys, fileWord: "stale",
		countsRobots: true, unlabelsExempt: true},
}

// An original is what another tool's file says, in the reaper's terms.
type original struct {
	tool     tool
	warnings *warningList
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
	tool, err := toolOf(name, root)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	if field(root, "_extends") != nil && len(root.Content) == 2 {
		return nil, nil, fmt.Errorf("%s: it only extends the file of another repository; import that one", name)
	}
	warnings := &warningList{file: filepath.Base(name), seen: map[string]bool{}}
	from := &original{tool: tool, warnings: warnings, oldRules: map[string][]oldRule{}}
	if err := tool.read(from, root); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	if tool.countsRobots {
		warnings.atLine(0).warn("only what people do, and pushes, count as activity here; " +
			"an item that only robots kept alive goes stale sooner than it did")
	}
	parts := layOut(from)
	slices.SortStableFunc(warnings.all, func(a, b *warning) int { return a.line - b.line })
	policy := render(from, parts)
	if len(policy) > longestPolicy {
		return nil, nil, fmt.Errorf("%s: the policy would be over %d KiB; import fewer steps or shorter messages",
			name, longestPolicy>>10)
	}
	return policy, warnings.lines(), nil
}

// toolOf tells whose file this is: by the keys that only one app has, or else by the file's name.
func toolOf(name string, root *yaml.Node) (tool, error) {
	if field(root, "jobs") != nil {
		return tool{name: actionsStale, read: readWorkflow, countsRobots: true}, nil
	}
	has := func(key string) bool { return field(root, key) != nil }
	hasOwn := func(key string) bool {
		return has(key) && len(filter(apps, func(app tool) bool { return slices.Contains(app.keys, key) })) == 1
	}
	if found := filter(apps, func(app tool) bool { return slices.ContainsFunc(app.keys, hasOwn) }); len(found) == 1 {
		return found[0], nil
	}
	hasAppKey := slices.ContainsFunc(apps, func(app tool) bool { return slices.ContainsFunc(app.keys, has) })
	blank := isNull(root) || root.Kind == yaml.MappingNode && len(root.Content) == 0
	if (blank || hasAppKey) && filepath.Base(filepath.Dir(name)) != "workflows" {
		for _, app := range apps {
			if strings.Contains(strings.ToLower(filepath.Base(name)), app.fileWord) {
				return app, nil
			}
		}
		if !blank {
			return tool{}, errors.New(
				"its keys fit both probot/stale and probot/no-response; name it stale.yml or no-response.yml")
		}
	}
	return tool{}, errors.New(
		"this is not a workflow that uses actions/stale, nor the file of probot/stale or probot/no-response")
}

func field(node *yaml.Node, name string) *yaml.Node {
	for key, value := range policyfile.Fields(node) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

func isScalar(node *yaml.Node) bool { return node != nil && node.Kind == yaml.ScalarNode }

// text returns a scalar as a workflow hands it to an action, and "" for any other node.
func text(node *yaml.Node) string {
	switch {
	case !isScalar(node) || isNull(node):
		return ""
	case node.ShortTag() == "!!bool":
		return strings.ToLower(node.Value)
	}
	return node.Value
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }
