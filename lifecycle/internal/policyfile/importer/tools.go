package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

// A duty is what a tool is for. An action and an app may have the same one.
type duty int

const (
	marking duty = iota // idle items are marked, and then closed
	asking              // an issue is closed unless its author answers
	locking
)

// A tool is a bot whose configuration can be imported: an action, or an app.
type tool struct {
	name string
	duty duty
	read func(s *oldStep, into *original)

	latest int                        // an action's version where a branch or a bare hash names none
	inputs func(version int) []string // of an action
	token  string                     // the input that holds its token

	file  string   // the name of an app's file, without ".yml"
	keys  []string // all of an app's
	proof []string // those that no other app is known to have

	// stops returns the setting with which the tool ended before its first item, or nil.
	stops func(s *oldStep) *input
}

const probotStale = "probot/stale"

var (
	actions = []*tool{
		{name: "actions/stale", duty: marking, read: readStaleAction, stops: stopsStaleAction,
			latest: 10, inputs: staleInputs, token: "repo-token"},
		{name: "lee-dohm/no-response", duty: asking, read: readNoResponseAction,
			inputs: func(int) []string { return noResponseInputs }, token: "token"},
		{name: "dessant/lock-threads", duty: locking, read: readLockAction, stops: stopsLockAction,
			latest: 6, inputs: lockInputs, token: "github-token"},
	}
	apps = []*tool{
		{name: probotStale, duty: marking, read: readProbotStale, file: "stale", keys: probotStaleKeys,
			proof: []string{"daysUntilStale", "staleLabel", "markComment", "unmarkComment",
				"exemptProjects", "exemptMilestones", "exemptAssignees"}},
		{name: "probot/no-response", duty: asking, read: readNoResponseApp, file: "no-response", keys: noResponseKeys,
			proof: []string{"responseRequiredLabel", "responseRequiredColor"}},
		{name: "the lock app", duty: locking, read: readLockApp, stops: stopsLockApp, file: "lock", keys: lockKeys,
			proof: []string{"daysUntilLock", "skipCreatedBefore", "lockLabel", "lockComment"}},
	}

	errUnknownFile = errors.New("this is not a workflow that uses " + namesOf(actions) +
		", nor the file of " + namesOf(apps))
)

func namesOf(tools []*tool) string {
	others, last := splitLast(mapped(tools, func(t *tool) string { return t.name }))
	return strings.Join(others, ", ") + " or " + last
}

func firstTool(tools []*tool, fits func(*tool) bool) *tool {
	if i := slices.IndexFunc(tools, fits); i >= 0 {
		return tools[i]
	}
	return nil
}

// actionIn returns the action that a step of a workflow uses, or nil if it is none that can be imported.
func actionIn(step *yaml.Node) *tool {
	return firstTool(actions, func(t *tool) bool { return strings.EqualFold(actionOf(step), t.name) })
}

// appAt returns the app that reads a file of this name and place, or nil.
func appAt(path string) *tool {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if folderOf(path) == "workflows" {
		return nil
	}
	return firstTool(apps, func(t *tool) bool { return strings.EqualFold(stem, t.file) })
}

// appOf tells whose file this is. Apps share keys, also with apps that are not known here. So it takes two of
// these: the app's name for the file, a key that is the app's own, and no key that the app lacks.
func appOf(path string, root *yaml.Node) (*tool, error) {
	has := func(key string) bool {
		return field(root, key) != nil || field(field(root, "issues"), key) != nil ||
			field(field(root, "pulls"), key) != nil
	}
	named, proven := appAt(path), filter(apps, func(t *tool) bool { return slices.ContainsFunc(t.proof, has) })
	switch {
	case slices.Contains(proven, named):
		return named, nil
	case named == nil && len(proven) == 1:
		named = proven[0]
	case named != nil && proven != nil:
		return nil, fmt.Errorf("it is named like the file of %s, but has the keys of %s; "+
			"if it is that app's, name it %s.yml", named.name, proven[0].name, proven[0].file)
	case named == nil && firstTool(apps, func(t *tool) bool { return slices.ContainsFunc(t.keys, has) }) != nil:
		return nil, fmt.Errorf("%w, as far as its keys show; if it is an app's, "+
			"name it stale.yml, no-response.yml or lock.yml", errUnknownFile)
	case named == nil, !isNull(root) && root.Kind != yaml.MappingNode:
		return nil, errUnknownFile
	}
	for key := range policyfile.Fields(root) {
		if !slices.Contains(named.keys, key.Value) {
			return nil, fmt.Errorf("it may be another tool's file: %s has no key %s, which is at line %d",
				named.name, new(warningList).withNearest(key.Value, named.keys), key.Line)
		}
	}
	return named, nil
}
