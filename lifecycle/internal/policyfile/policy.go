// Package policyfile reads a policy from YAML, says it in words, and holds the presets.
package policyfile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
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
	staleLabel  = "lifecycle/stale"
	rottenLabel = "lifecycle/rotten"
)

// Parse reads a policy. A key that it leaves out has its value in builtin, the
// text of the built-in policy. A fault in the file is an [*Error].
func Parse(name string, r io.Reader, builtin []byte) (*policy.Policy, error) {
	p := &policy.Policy{Bots: builtinBots, Reapers: builtinReapers}
	p.Default.Name, p.Default.Stale.Label, p.Default.Rotten.Label = "default", staleLabel, rottenLabel
	base, err := readLayer("built-in policy", bytes.NewReader(builtin))
	if err != nil {
		return nil, err
	}
	top, err := readLayer(name, r)
	if err != nil {
		return nil, err
	}
	f := newFile(p)
	for _, l := range []layer{base, top} {
		if err := f.read(l, f.policyKeys()); err != nil {
			return nil, err
		}
	}
	return f.finishWithLayers(top.root)
}

// A file is a policy being read, one layer over another.
type file struct {
	policy  *policy.Policy
	rules   []unreadRule     // read last, since they inherit from keys that may follow them
	labels  map[string]value // where each label of a step was named, for messages
	perRepo []layer
	lockAt  value // where a lock was last set
}

func newFile(p *policy.Policy) *file {
	return &file{policy: p, labels: map[string]value{}}
}

// read takes in a layer. Its rules go before those of the earlier ones.
func (f *file) read(l layer, known keys) error {
	if l.root.Node == nil {
		return nil
	}
	earlier := len(f.rules)
	err := known.read(l.root)
	for i := earlier; i < len(f.rules); i++ {
		f.rules[i].layer = l.name
	}
	f.rules = slices.Concat(f.rules[earlier:], f.rules[:earlier])
	return err
}

// finish reads the rules, and checks what shows only in the whole policy. Other faults are put down to root.
func (f *file) finish(root value) (*policy.Policy, error) {
	if err := f.readRules(); err != nil {
		return nil, err
	}
	if f.policy.Prow && slices.ContainsFunc(allRules(f.policy), locks) {
		return nil, f.lockAt.errorf("Prow has no command to lock, so this does not go with mode: prow")
	}
	return f.policy, f.checkLabels(root)
}

// policyKeys are those of the top of the file.
func (f *file) policyKeys() keys {
	p := f.policy
	known := f.layerKeys()
	known["repos"] = optional(list(&p.Repos, func(text string) (string, error) {
		t, err := target.Parse(text)
		return t.String(), err
	}))
	known["exclude"] = optional(list(&p.Exclude, target.ParsePattern))
	known["limit"] = scalar(&p.Limit, ParseLimit)
	known["reapers"] = optional(accounts(&p.Reapers))
	known["mode"] = scalar(&p.Prow, word(map[string]bool{"direct": false, "prow": true}))
	known["per-repo"] = optional(f.readPerRepo)
	known["repo-file"] = optional(scalar(&p.RepoFile, repoPath))
	return known
}

// layerKeys are those that any layer may set.
func (f *file) layerKeys() keys {
	p := f.policy
	known := f.ruleKeys(&p.Default)
	known["bots"] = optional(accounts(&p.Bots))
	known["maintainers"] = operatorOnly(optional(accounts(&p.Maintainers)))
	known["commands"] = optional(commandKeys(p).read)
	known["reopen-on-comment"] = optional(audience(&p.ReopenOnComment))
	known["hide-old-notices"] = scalar(&p.HideOldNotices, boolean)
	known["exempt"] = optional(selectors(&p.Exempt))
	known["ignore"] = optional(selectors(&p.Ignore))
	known["reminders"] = optional(each(f.readReminder))
	known["rules"] = optional(each(func(v value) error {
		f.rules = append(f.rules, unreadRule{value: v, number: len(f.rules) + 1})
		return nil
	}))
	return known
}

func commandKeys(p *policy.Policy) keys {
	return keys{"save": audience(&p.Save), "advance": audience(&p.Advance)}
}

// ParseLimit reads a number of items, or "unlimited".
func ParseLimit(text string) (int, error) {
	if strings.EqualFold(text, "unlimited") {
		return policy.Unlimited, nil
	}
	return count(text, `, or "unlimited"`)
}

func count(text, alternative string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%s is not a count; write a whole number from 0%s", quote(text), alternative)
	}
	return n, nil
}

// accounts adds to a list of logins.
func accounts(into *[]string) reader {
	return func(v value) error {
		var more []string
		err := list(&more, func(text string) (string, error) {
			if strings.Contains(text, "*") {
				return "", fmt.Errorf("%s is a pattern; name each account exactly", quote(text))
			}
			return login(text)
		})(v)
		*into = slices.Concat(*into, more)
		return err
	}
}

func audience(into *policy.Audience) reader {
	return func(v value) error {
		var who []string
		err := list(&who, oneOf("anyone", "author", "maintainers"))(v)
		has := func(word string) bool { return slices.Contains(who, word) }
		*into = policy.Audience{Anyone: has("anyone"), Author: has("author"), Maintainers: has("maintainers")}
		return err
	}
}
