package importer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
func Find(paths []string, read func(path string) ([]byte, error)) ([]File, error) {
	var files []File
	add := func(path string, found bool) {
		same := func(f File) bool { return absolute(f.Path) == absolute(path) }
		if i := slices.IndexFunc(files, same); i >= 0 {
			files[i].Found = files[i].Found && found
		} else {
			files = append(files, File{Path: path, Found: found})
		}
	}
	for _, path := range paths {
		if !isFolder(path) {
			add(path, false)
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
					add(file, true)
				}
			}
		}
	}
	for i := range files {
		var err error
		if files[i].Text, err = read(files[i].Path); err != nil {
			return nil, err
		}
	}
	return files, nil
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
	tools []*tool // one app, or the actions that a workflow uses
}

func (s *source) isWorkflow() bool { return field(s.root, "jobs") != nil }

// choose returns the files to import. One that was asked for by name is imported or refused.
func choose(files []File, warnings *warningList) ([]*source, error) {
	var known []*source
	for _, f := range files {
		s := &source{File: f, at: location{warningList: warnings, file: filepath.ToSlash(f.Path)}}
		if len(files) == 1 && !f.Found {
			s.at.file = filepath.Base(f.Path)
		}
		switch err := s.identify(); {
		case err == nil:
			known = append(known, s)
		case !f.Found, s.root == nil && namesAction(f.Text):
			return nil, err
		case appAt(f.Path) != nil, namesAction(f.Text):
			s.at.warn("this file is left out: %s", strings.TrimPrefix(err.Error(), f.Path+": "))
		}
	}
	known = filter(known, func(s *source) bool { return !s.Found || s.couldRun() })
	chosen := filter(known, func(s *source) bool { return !s.Found || s.isWorkflow() || s.mayStillRun(known) })
	if chosen == nil {
		none := fmt.Sprintf("found no workflow that uses %s, and no file of %s", namesOf(actions), namesOf(apps))
		return nil, errors.New(strings.Join(append([]string{none}, warnings.lines()...), "; "))
	}
	return chosen, nil
}

// namesAction reports whether a file that is not understood may be a workflow to import. It may be in UTF-16.
func namesAction(text []byte) bool {
	text = bytes.ToLower(bytes.ReplaceAll(text, []byte{0}, nil))
	return slices.ContainsFunc(actions, func(t *tool) bool { return bytes.Contains(text, []byte(t.name+"@")) })
}

// identify parses the file, and finds its tools.
func (s *source) identify() (err error) {
	if s.root, err = policyfile.ReadYAML(s.Path, bytes.NewReader(s.Text)); err != nil {
		return err
	}
	if s.isWorkflow() {
		s.tools, err = actionsOf(s.root)
	} else {
		s.tools = make([]*tool, 1)
		if s.tools[0], err = appOf(s.Path, s.root); err == nil {
			err = checkProbot(s.root, s.tools[0])
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	return nil
}

// couldRun reports whether GitHub or an app would have read a file where it was found, and warns if not.
func (s *source) couldRun() bool {
	switch {
	case s.isWorkflow() && folderOf(s.Path) == ".github":
		s.at.warn("this file is left out: GitHub runs only what is in .github/workflows; " + byName)
	case s.isWorkflow() && field(s.root, "on") == nil:
		s.at.warn(`this file is left out: a workflow without "on" never runs; ` + byName)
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
	s.at.warn("this file is imported, but %s may no longer run; if it does not, delete the file and import again",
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
	named, byOwnKeys := appAt(path), filter(apps, func(t *tool) bool { return slices.ContainsFunc(t.ownKeys, has) })
	switch {
	case slices.Contains(byOwnKeys, named):
		return named, nil
	case named == nil && len(byOwnKeys) == 1:
		named = byOwnKeys[0]
	case named != nil && byOwnKeys != nil:
		return nil, fmt.Errorf("it is named like the file of %s, but has the keys of %s; "+
			"if it is that app's, name it %s.yml", named.name, byOwnKeys[0].name, byOwnKeys[0].file)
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
