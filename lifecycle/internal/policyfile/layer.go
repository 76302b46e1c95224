package policyfile

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const mostPerRepo = 1000

// A layer is the top of a file, an entry of per-repo, or a repository's own file.
type layer struct {
	name    string
	pattern string // of the repositories that an entry is for
	root    value  // without a Node if the file is empty
}

func readLayer(name string, r io.Reader) (layer, error) {
	root, err := ReadYAML(name, r)
	return layer{name: name, root: value{Node: root, file: name}}, err
}

func (f *file) readPerRepo(v value) error {
	switch {
	case v.Kind != yaml.MappingNode:
		return v.errorf("expected repositories with their keys, such as acme/app: {stale: 180d}, but found %s",
			v.describe())
	case len(v.Content) > 2*mostPerRepo:
		return v.errorf("a policy holds at most %d entries; use patterns, or repo-file", mostPerRepo)
	}
	for i := 0; i < len(v.Content); i += 2 {
		var pattern string
		key, entry := v.child(v.Content[i], v.key), v.child(v.Content[i+1], v.key)
		if err := scalar(&pattern, target.ParsePattern)(key); err != nil {
			return err
		}
		if glob.Listed(f.policy.PerRepo, pattern) {
			return key.errorf("%q is set twice; keep one", pattern)
		}
		if isNull(entry.Node) {
			entry.Node = nil
		}
		f.policy.PerRepo = append(f.policy.PerRepo, pattern)
		f.perRepo = append(f.perRepo, layer{"per-repo " + pattern, pattern, entry})
	}
	return nil
}

func repoPath(text string) (string, error) {
	clean := path.Clean(strings.TrimSpace(strings.ReplaceAll(text, `\`, "/")))
	if clean == "." || !fs.ValidPath(clean) || strings.ContainsFunc(clean, unicode.IsControl) {
		return "", fmt.Errorf("%s is not a path in a repository, such as .github/reaper.yaml", quote(text))
	}
	return clean, nil
}

// finishWithLayers is finish for the top of a policy. It also checks each entry of per-repo.
func (f *file) finishWithLayers(root value) (*policy.Policy, error) {
	top := f.clone()
	p, err := f.finish(root)
	if err != nil {
		return nil, err
	}
	for _, entry := range f.perRepo {
		if _, err := top.with(entry); err != nil {
			return nil, err
		}
	}
	if p.PerRepo != nil || p.RepoFile != "" {
		p.ForRepo = top.forRepo
	}
	return p, nil
}

// clone returns a file that can be read further without changing this one.
func (f *file) clone() *file {
	c, p := *f, *f.policy
	p.Exempt, p.Ignore, p.Reminders = slices.Clip(p.Exempt), slices.Clip(p.Ignore), slices.Clip(p.Reminders)
	c.policy, c.labels, c.rules = &p, maps.Clone(f.labels), slices.Clip(f.rules)
	return &c
}

func (f *file) forRepo(repo, fileName, text string) (*policy.Policy, error) {
	layers := slices.DeleteFunc(slices.Clone(f.perRepo), func(l layer) bool { return !glob.Repo(l.pattern, repo) })
	if fileName != "" {
		own, err := readLayer(fileName, strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		own.root.untrusted = true
		layers = append(layers, own)
	}
	return f.with(layers...)
}

// with returns the policy that the layers make of this unfinished one.
func (f *file) with(layers ...layer) (*policy.Policy, error) {
	f = f.clone()
	known := f.layerKeys()
	for key := range f.policyKeys() {
		if known[key] == nil {
			known[key] = func(v value) error { return v.errorf("only the top of the central policy can set this") }
		}
	}
	var last value
	for _, l := range layers {
		if err := f.read(l, known); err != nil {
			return nil, err
		}
		f.policy.Layers = append(f.policy.Layers, l.name)
		if l.root.Node != nil {
			last = l.root
		}
	}
	return f.finish(last)
}

// operatorOnly keeps a key out of a repository's own file, whose authors may not be trusted with the token.
func operatorOnly(read reader) reader {
	return func(v value) error {
		if v.untrusted {
			return v.errorf("a repository's own file cannot set this; ask for it under per-repo in the central policy")
		}
		return read(v)
	}
}

// Variants returns the policy and, for each entry of per-repo, the policy of the repositories that it names.
func Variants(p *policy.Policy) []*policy.Policy {
	all := []*policy.Policy{p}
	for _, pattern := range p.PerRepo {
		if variant, err := p.ForRepo(pattern, "", ""); err == nil { // a sweep reports the error for each repository
			all = append(all, variant)
		}
	}
	return all
}
