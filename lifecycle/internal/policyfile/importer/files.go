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
	return firstTool(actions, func(t *tool) bool { return bytes.Contains(text, []byte(t.name+"@")) }) != nil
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
