// Package policyfile reads a policy from YAML, says it in words, and holds the presets.
package policyfile

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Robots that have ordinary accounts, and those of them that post lifecycle notices.
var (
	builtinBots = []string{
		"k8s-ci-robot", "k8s-bot", "k8s-github-robot", "k8s-triage-robot", "fejta-bot",
		"openshift-bot", "openshift-ci-robot", "openshift-merge-robot", "openshift-cherrypick-robot",
		"codecov-commenter", "coveralls", "CLAassistant",
	}
	builtinReapers = []string{"k8s-triage-robot", "fejta-bot", "openshift-bot"}
)

// The labels that Prow sets, which are the default ones too.
const (
	StaleLabel  = "lifecycle/stale"
	RottenLabel = "lifecycle/rotten"
)

// Parse reads a policy. A key that it leaves out has its value in builtin, the
// text of the built-in policy. A fault in the file is an [*Error].
func Parse(name string, r io.Reader, builtin []byte) (*policy.Policy, error) {
	p, err := ParseForLayers(name, r, builtin)
	if err == nil && p.PerRepo == nil && p.RepoFile == "" {
		p.ForRepo = nil
	}
	return p, err
}

// ParseForLayers is [Parse], but the policy has a ForRepo even if it names no layers.
func ParseForLayers(name string, r io.Reader, builtin []byte) (*policy.Policy, error) {
	p := &policy.Policy{Bots: builtinBots, Reapers: builtinReapers}
	p.Default.Name, p.Default.Stale.Label, p.Default.Rotten.Label = "default", StaleLabel, RottenLabel
	base, baseErr := readLayer("built-in policy", bytes.NewReader(builtin))
	top, topErr := readLayer(name, r)
	if err := cmp.Or(baseErr, topErr); err != nil {
		return nil, err
	}
	f := &file{policy: p, labels: map[string]value{}}
	for _, l := range []layer{base, top} {
		if err := f.read(l, f.policyKeys()); err != nil {
			return nil, err
		}
	}
	unfinished := f.clone()
	if _, err := f.finish(top.root); err != nil {
		return nil, err
	}
	var err error
	if p.Outlines, err = outlines(unfinished, p); err != nil {
		return nil, err
	}
	p.ForRepo = unfinished.forRepo
	return p, nil
}

// A file is a policy being read, one layer over another.
type file struct {
	policy    *policy.Policy
	rules     []unreadRule     // read last, since they inherit from keys that may follow them
	ruleCount int              // of all layers so far; an outline leaves some out of rules
	labels    map[string]value // where each label of a step was named, for messages
	followers []follower
	perRepo   []layer
	entries   glob.Index // of perRepo, by pattern
	lockAt    value      // where a lock was last set
	layers    []*layer   // those that have been read
	layer     *layer     // the last of them
	repo      string     // that the layers are for, if that is known
}

// read takes in a layer. Its rules go before those of the earlier ones.
func (f *file) read(l layer, known keys) error {
	if isNull(l.root.Node) {
		return nil
	}
	earlier := len(f.rules)
	l.earlierRules, l.sets = f.ruleCount, lifecycleKeys(l.root)
	f.layer, f.layers = &l, append(slices.Clip(f.layers), &l)
	if err := known.read(l.root); err != nil {
		return err
	}
	f.rules = slices.Concat(f.rules[earlier:], f.rules[:earlier])
	f.doubtLogins(l.root)
	return nil
}

// policyKeys are those of the top of the file.
func (f *file) policyKeys() keys {
	p := f.policy
	return f.layerKeys().and(keys{
		"repos": optional(list(&p.Repos, func(text string) (string, error) {
			t, err := target.Parse(text)
			return t.String(), err
		})),
		"exclude":   optional(list(&p.Exclude, target.ParsePattern)),
		"limit":     f.readLimit,
		"brake":     scalar(&p.Brake, ParseBrake),
		"reapers":   optional(accounts(&p.Reapers)),
		"mode":      scalar(&p.Prow, word(map[string]bool{"direct": false, "prow": true})),
		"per-repo":  optional(f.readPerRepo),
		"repo-file": optional(scalar(&p.RepoFile, repoPath)),
	})
}

// layerKeys are those that any layer may set.
func (f *file) layerKeys() keys {
	p := f.policy
	return f.ruleKeys(&p.Default).and(keys{
		"bots":              optional(accounts(&p.Bots)),
		"maintainers":       operatorOnly(optional(accounts(&p.Maintainers))),
		"commands":          optional(keys{"save": audience(&p.Save), "advance": audience(&p.Advance)}.read),
		"reopen-on-comment": optional(audience(&p.ReopenOnComment)),
		needsInfoKey:        f.readNeedsInfo,
		"hide-old-notices":  scalar(&p.HideOldNotices, boolean),
		"messages": optional(keys{
			"lock-warning":   messageInto(&p.Messages.LockWarning),
			"reopen-refused": messageInto(&p.Messages.ReopenRefused),
			"taken-back":     messageInto(&p.Messages.TakenBack),
		}.read),
		"exempt":    optional(notLabels(each(selectorInto(&p.Exempt)))),
		"ignore":    optional(notLabels(each(f.readIgnore))),
		"reminders": optional(each(f.readReminder)),
		"rules": optional(each(func(v value) error {
			if f.ruleCount++; f.ruleCount > mostRules {
				return v.errorf("a policy holds at most %d rules", mostRules)
			}
			f.rules = append(f.rules, unreadRule{v, f.layer.name, f.ruleCount, lifecycleKeys(v)})
			return nil
		})),
	})
}

//go:embed presets
var presets embed.FS

// PresetNames lists the presets. The first is the built-in policy.
var PresetNames = []string{"default", "kubernetes", "openshift", "considerate", "patient"}

// Preset returns the text of a ready-made policy.
func Preset(name string, builtin []byte) ([]byte, error) {
	name = strings.ToLower(name)
	if name == PresetNames[0] {
		return builtin, nil
	}
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("unknown preset %q; %s", name, suggest(name, PresetNames))
	}
	return text, nil
}

// A layer is the top of a file, an entry of per-repo, or a repository's own file.
type layer struct {
	name    string
	pattern string // of the repositories that an entry is for
	root    value  // null if the layer is empty

	// These are known once it has been read.
	earlierRules int // how many the layers before it have
	sets         map[string]value
	ignores      []wideIgnore
}

func readLayer(name string, r io.Reader) (layer, error) {
	root, err := decode(name, r)
	if root.Node != nil {
		root.Node, err = (&expansion{name: name}).expand(root.Node, 0, true)
	}
	return layer{name: name, root: root}, err
}

func (f *file) readPerRepo(v value) error {
	switch {
	case v.Kind != yaml.MappingNode:
		return v.errorf("expected repositories with their keys, such as acme/app: {stale: 180d}, but found %s",
			v.describe())
	case len(v.Content) > 2*mostPerRepo:
		return v.errorf("a policy holds at most %d entries; use patterns, or repo-file", mostPerRepo)
	}
	for keyNode, node := range Fields(v.Node) {
		var pattern string
		key, entry := v.child(keyNode, v.key), v.child(node, v.key)
		if err := scalar(&pattern, target.ParsePattern)(key); err != nil {
			return err
		}
		same := func(l layer) bool { return strings.EqualFold(l.pattern, pattern) }
		if slices.ContainsFunc(f.layersOf(pattern), same) {
			return key.errorf("%q is set twice; keep one", pattern)
		}
		f.entries.Add(len(f.perRepo), pattern)
		f.policy.PerRepo = append(f.policy.PerRepo, pattern)
		f.perRepo = append(f.perRepo, layer{name: "per-repo " + pattern, pattern: pattern, root: entry})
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

// clone returns a file that can be read further without changing this one.
func (f *file) clone() *file {
	c, p := *f, *f.policy
	p.Exempt, p.Ignore, p.Reminders = slices.Clip(p.Exempt), slices.Clip(p.Ignore), slices.Clip(p.Reminders)
	c.policy, c.labels, c.rules = &p, maps.Clone(f.labels), slices.Clip(f.rules)
	c.followers, p.Doubts = slices.Clip(f.followers), slices.Clip(p.Doubts)
	return &c
}

// layersOf returns the entries of per-repo that apply to a repository.
func (f *file) layersOf(repo string) (layers []layer) {
	owner, _, _ := strings.Cut(repo, "/")
	for _, i := range f.entries.Find(repo, owner) {
		if glob.Repo(f.perRepo[i].pattern, repo) {
			layers = append(layers, f.perRepo[i])
		}
	}
	return layers
}

func (f *file) forRepo(repo, fileName, text string) (*policy.Policy, error) {
	layers := f.layersOf(repo)
	if fileName != "" {
		own, err := readOwnLayer(fileName, text)
		if err != nil {
			return nil, err
		}
		layers = append(layers, own)
	}
	return f.with(repo, layers...)
}

// with returns the policy that the layers make of this unfinished one, for a repository if one is known.
func (f *file) with(repo string, layers ...layer) (*policy.Policy, error) {
	f = f.clone()
	f.repo = repo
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
		if !isNull(l.root.Node) {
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
