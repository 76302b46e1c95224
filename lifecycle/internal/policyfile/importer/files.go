package importer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

// A File is one that may configure a tool.
type File struct {
	Path  string
	Text  []byte
	Found bool // in a folder; nobody has said that it is in use
}

// Find reads the files at the paths, each once. For a folder, it reads the YAML files in the places
// where GitHub and the apps look, whether that folder is a repository, its .github or its workflows.
func Find(paths []string, read func(path string) ([]byte, error)) (files []File, err error) {
	named, seen := mapped(paths, absolute), map[string]bool{}
	add := func(path string) {
		if whole := absolute(path); !seen[whole] {
			files, seen[whole] = append(files, File{Path: path, Found: !slices.Contains(named, whole)}), true
		}
	}
	for _, path := range paths {
		if !isFolder(path) {
			add(path)
			continue
		}
		for _, below := range []string{"workflows", ".", ".github/workflows", ".github"} {
			folder := filepath.Join(path, below)
			entries, err := os.ReadDir(folder)
			if err != nil && isFolder(folder) {
				return nil, err
			}
			for _, entry := range entries {
				file, ending := filepath.Join(folder, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
				if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() &&
					(ending == ".yml" || ending == ".yaml") {
					add(file)
				}
			}
		}
	}
	for i := 0; i < len(files) && err == nil; i++ {
		files[i].Text, err = read(files[i].Path)
	}
	return files, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // it fails only without a working directory, and then nothing can be read
	return whole
}

func folderOf(path string) string { return filepath.Base(filepath.Dir(absolute(path))) }

// A source is a file that is imported.
type source struct {
	File
	root  *yaml.Node
	at    location
	tools []*tool // one app, or the actions that a workflow runs
	err   error   // why it cannot be imported

	calls               map[*yaml.Node]*source // by job
	hasCaller, searched bool
}

func (s *source) isWorkflow() bool { return field(s.root, "jobs") != nil }

// choose returns the files to import, without those that only run when one of them calls.
// One that was asked for by name is imported or refused.
func choose(files []File, warnings *warningList) ([]*source, error) {
	all := mapped(files, func(f File) *source {
		s := &source{File: f, at: location{warningList: warnings, file: filepath.ToSlash(f.Path)}}
		if len(files) == 1 && !f.Found {
			s.at.file = filepath.Base(f.Path)
		}
		s.identify()
		return s
	})
	for _, s := range filter(all, (*source).isWorkflow) {
		if s.follow(all); s.tools == nil {
			s.err = fmt.Errorf("%s: no step of this workflow uses %s", s.Path, namesOf(actions))
		}
	}
	for _, s := range filter(all, func(s *source) bool { return s.err != nil }) {
		namesAction := slices.ContainsFunc(actions, func(t *tool) bool { return s.mentions(t.name + "@") })
		earlier := len(warnings.all)
		if s.runsOn("schedule") || !s.Found {
			s.warnOfOtherBots()
		}
		if !s.Found || s.root == nil && namesAction {
			return nil, errors.New(strings.Join(append([]string{s.err.Error()}, warnings.lines()...), "; "))
		}
		if len(warnings.all) == earlier && (namesAction || botName.MatchString(filepath.Base(s.Path))) {
			s.at.warn("this file is left out: %s", strings.TrimPrefix(s.err.Error(), s.Path+": "))
		}
	}
	known := filter(all, func(s *source) bool { return s.err == nil })
	for _, s := range known {
		for _, line := range policyfile.MisreadNames(s.Text, sparingKey) {
			s.at.inFile(line).warn("YAML joins or cuts a name, as for the old bot; check commas, dashes and quotes")
		}
	}
	known = filter(known, func(s *source) bool { return (!s.hasCaller || !s.needsCaller()) && s.couldRun() })
	switch used := filter(known, func(s *source) bool { return !s.Found || s.isWorkflow() || s.mayStillRun(known) }); {
	case used != nil:
		return used, nil
	case warnings.all != nil:
		return nil, errors.New("nothing can be imported: " + strings.Join(warnings.lines(), "; "))
	}
	return nil, fmt.Errorf("found no workflow that uses %s, and no file of %s", namesOf(actions), namesOf(apps))
}

var sparingKey = regexp.MustCompile(`(?i)^(?:exempt|exclude).*(?:labels|milestones|assignees|types|authors)$`)

// botName finds the files that are named for the job, whatever is in them.
var botName = regexp.MustCompile(`(?i)stale|inactiv|no.?response|(?:^|[^a-z])lock(?:ed)?[^a-z]`)

// mentions works on a file that is not understood too, which may be in UTF-16.
func (s *source) mentions(word string) bool {
	return bytes.Contains(bytes.ToLower(bytes.ReplaceAll(s.Text, []byte{0}, nil)), []byte(word))
}

// identify parses the file, and finds its app if it is no workflow.
func (s *source) identify() {
	if s.root, s.err = policyfile.ReadYAML(s.Path, bytes.NewReader(s.Text)); s.err != nil || s.isWorkflow() {
		return
	}
	app, err := appOf(s.Path, s.root)
	if s.tools = []*tool{app}; err != nil {
		s.tools, s.err = nil, fmt.Errorf("%s: %w", s.Path, err)
	}
}

// couldRun reports whether GitHub or an app would have read a file where it was found, and warns if not.
func (s *source) couldRun() bool {
	switch {
	case !s.Found:
		return true
	case s.isWorkflow() && folderOf(s.Path) == ".github":
		s.at.warn("this file is left out: GitHub runs only what is in .github/workflows; " + byName)
	case s.isWorkflow() && field(s.root, "on") == nil:
		s.at.warn(`this file is left out: a workflow without "on" never runs; ` + byName)
	case s.needsCaller():
		s.at.warn("this file is left out: no workflow in its folder calls it; " + byName)
	case !s.isWorkflow() && appAt(s.Path) == nil:
		s.at.warn("this file is left out: %s reads only .github/%s.yml; "+byName, s.tools[0].name, s.tools[0].file)
	default:
		return true
	}
	return false
}

const byName = "to import it anyway, give it its own --import"

// mayStillRun reports whether no workflow has taken over from an app. It warns either way.
func (s *source) mayStillRun(all []*source) bool {
	app := s.tools[0]
	for _, other := range filter(all, (*source).isWorkflow) {
		if slices.ContainsFunc(other.tools, func(t *tool) bool { return t.duty == app.duty }) {
			s.at.warn("this file is left out: %s does the same job as %s; "+byName, other.at.file, app.name)
			return false
		}
	}
	s.at.alert("this file is imported, but %s may no longer run; if it does not, delete the file and import again",
		app.name)
	return true
}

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
	// refuses reports whether an input made the action end before its first item. It may be nil.
	refuses func(*oldStep, input) bool

	file    string   // the name of an app's file, without ".yml"
	end     string   // what an app did to an item at last: "closed" or "locked"
	keys    []string // all of an app's
	ownKeys []string // those that no other app is known to have
}

const probotStale = "probot/stale"

var (
	actions = []*tool{
		{name: "actions/stale", duty: marking, read: readStaleAction, refuses: staleActionRefuses,
			latest: 10, inputs: staleInputs, token: "repo-token"},
		{name: "lee-dohm/no-response", duty: asking, read: readNoResponseAction,
			inputs: func(int) []string { return noResponseInputs }, token: "token"},
		{name: "dessant/lock-threads", duty: locking, read: readLockAction, refuses: lockActionRefuses,
			latest: 6, inputs: lockInputs, token: "github-token"},
	}
	apps = []*tool{
		{name: probotStale, duty: marking, read: readProbotStale, file: "stale", end: "closed", keys: probotStaleKeys,
			ownKeys: []string{"daysUntilStale", "staleLabel", "markComment", "unmarkComment",
				"exemptProjects", "exemptMilestones", "exemptAssignees"}},
		{name: "probot/no-response", duty: asking, read: readNoResponseApp, file: "no-response", end: "closed",
			keys: noResponseKeys, ownKeys: []string{"responseRequiredLabel", "responseRequiredColor"}},
		{name: "the lock app", duty: locking, read: readLockApp, file: "lock", end: "locked", keys: lockKeys,
			ownKeys: []string{"daysUntilLock", "skipCreatedBefore", "lockLabel", "lockComment"}},
	}

	errUnknownFile = errors.New("this is not a workflow that uses " + namesOf(actions) +
		", nor the file of " + namesOf(apps))
)

func toolNames(tools []*tool) []string { return mapped(tools, func(t *tool) string { return t.name }) }

func namesOf(tools []*tool) string {
	others, last := splitLast(toolNames(tools))
	return strings.Join(others, ", ") + " or " + last
}

// actionIn returns the action that a step of a workflow uses, or nil if it is none that can be imported.
func actionIn(step *yaml.Node) *tool {
	return first(actions, func(t *tool) bool { return strings.EqualFold(actionOf(step), t.name) })
}

// appAt returns the app that reads a file of this name and place, or nil.
func appAt(path string) *tool {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return first(apps, func(t *tool) bool { return strings.EqualFold(stem, t.file) && folderOf(path) != "workflows" })
}

// appOf tells whose file this is. Apps share keys, also with apps that are not known here. So it takes two of
// these: the app's name for the file, a key that is the app's own, and no key that the app lacks.
func appOf(path string, root *yaml.Node) (*tool, error) {
	has := func(key string) bool {
		return field(root, key) != nil || field(field(root, "issues"), key) != nil ||
			field(field(root, "pulls"), key) != nil
	}
	named, byOwnKeys := appAt(path), filter(apps, func(t *tool) bool { return slices.ContainsFunc(t.ownKeys, has) })
	switch {
	case slices.Contains(byOwnKeys, named):
		return named, checkProbot(root, named)
	case named == nil && len(byOwnKeys) == 1:
		named = byOwnKeys[0]
	case named != nil && byOwnKeys != nil:
		return nil, fmt.Errorf("it is named like the file of %s, but has the keys of %s; "+
			"if it is that app's, name it %s.yml", named.name, byOwnKeys[0].name, byOwnKeys[0].file)
	case named == nil && first(apps, func(t *tool) bool { return slices.ContainsFunc(t.keys, has) }) != nil:
		return nil, fmt.Errorf("%w, as far as its keys show; if it is an app's, "+
			"name it stale.yml, no-response.yml or lock.yml", errUnknownFile)
	case named == nil && isNull(root):
		return nil, fmt.Errorf("it is empty, so %w", errUnknownFile)
	case named == nil, !isNull(root) && root.Kind != yaml.MappingNode:
		return nil, errUnknownFile
	}
	for key := range policyfile.Fields(root) {
		if !slices.Contains(named.keys, key.Value) {
			return nil, fmt.Errorf("it may be another tool's file: at line %d, %s has no key %s",
				key.Line, named.name, new(warningList).unknownKey(key.Value, named.keys))
		}
	}
	return named, checkProbot(root, named)
}
