package policyfile

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

const (
	mostRules    = 1000
	longestLabel = 50  // GitHub's limit
	mostLabels   = 100 // GitHub's limit for one item
)

// An unreadRule waits until all that it inherits has been read.
type unreadRule struct {
	value
	layer  string
	number int // among all rules, in the order in which their layers apply
}

func (f *file) readRules() error {
	if len(f.rules) > mostRules {
		return f.rules[mostRules].errorf("a policy holds at most %d rules", mostRules)
	}
	layers := map[string]string{f.policy.Default.Name: ""} // the layer that has taken each name
	for _, v := range f.rules {
		rule := f.policy.Default
		rule.Name = fmt.Sprintf("rule-%d", v.number)
		if err := f.namedRuleKeys(&rule).read(v.value); err != nil {
			return err
		}
		if layer, taken := layers[rule.Name]; taken && layer != "" && layer != v.layer {
			rule.Name += " (" + v.layer + ")"
		}
		if _, taken := layers[rule.Name]; taken {
			return v.errorf("the name %q is taken; reports could not tell the rules apart", rule.Name)
		}
		layers[rule.Name] = v.layer
		f.policy.Rules = append(f.policy.Rules, rule)
	}
	return nil
}

func (f *file) namedRuleKeys(rule *policy.Rule) keys {
	known := f.ruleKeys(rule)
	known["name"] = scalar(&rule.Name, name)
	known["match"] = selectorKeys(&rule.Match).read
	return known
}

// ruleKeys are the keys that a rule shares with the top of the file.
func (f *file) ruleKeys(rule *policy.Rule) keys {
	return keys{
		"stale":  shortFor("after", f.staleKeys(rule)),
		"rotten": shortFor("after", f.rottenKeys(rule)),
		"close":  shortFor("after", f.closeKeys(rule)),
		"revive": shortFor("by", f.reviveKeys(rule)),
		"lock":   shortFor("after", f.lockKeys(rule)),
		"freeze": scalar(&rule.Freeze, boolean),
		"activity": list(&rule.Activity,
			oneOf(item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage)),
	}
}

// shortFor lets a step be written as the value of one of its keys.
func shortFor(key string, known keys) reader {
	return func(v value) error {
		if v.Kind == yaml.MappingNode {
			return known.read(v)
		}
		return known[key](v)
	}
}

func (f *file) stepKeys(step *policy.Step) keys {
	return keys{
		"message":       messageInto(&step.Message),
		"add-labels":    f.rememberLines(list(&step.AddLabels, label)),
		"remove-labels": f.rememberLines(list(&step.RemoveLabels, label)),
	}
}

func (f *file) staleKeys(rule *policy.Rule) keys {
	known := f.stepKeys(&rule.Stale)
	known["after"] = scalar(&rule.Stale.After, when.ParseWait)
	known["label"] = f.rememberLines(scalar(&rule.Stale.Label, label))
	return known
}

func (f *file) rottenKeys(rule *policy.Rule) keys {
	known := f.stepKeys(&rule.Rotten)
	known["after"] = func(v value) error {
		if rule.SkipRotten = strings.EqualFold(v.Value, "skip"); rule.SkipRotten {
			return nil
		}
		return scalar(&rule.Rotten.After, when.ParseWait)(v)
	}
	known["label"] = f.rememberLines(scalar(&rule.Rotten.Label, label))
	return known
}

func (f *file) closeKeys(rule *policy.Rule) keys {
	known := f.stepKeys(&rule.Close)
	known["after"] = scalar(&rule.Close.After, when.ParseWait)
	known["reason"] = scalar(&rule.CloseCompleted, word(map[string]bool{"not-planned": false, "completed": true}))
	known["delete-branch"] = operatorOnly(scalar(&rule.DeleteBranch, boolean))
	return known
}

// shortestLock leaves a /reopen all of its time.
const shortestLock = when.Wait(7 * 24 * time.Hour)

func (f *file) lockKeys(rule *policy.Rule) keys {
	return keys{
		"after": func(v value) error {
			f.lockAt = v
			err := scalar(&rule.Lock.After, when.ParseWait)(v)
			if err == nil && rule.Lock.After < shortestLock {
				return v.errorf("a lock comes at least 7d after the close, so that people can still reopen")
			}
			return err
		},
		"reason":  scalar(&rule.LockReason, oneOf("resolved", "off-topic", "too-heated", "spam")),
		"message": messageInto(&rule.Lock.Message),
	}
}

func locks(r policy.Rule) bool { return r.Lock.After != 0 && r.Lock.After != when.Never }

func (f *file) reviveKeys(rule *policy.Rule) keys {
	known := f.stepKeys(&rule.Revive)
	known["by"] = scalar(&rule.ReviveBy, oneOf(policy.ByAnyone, policy.ByAuthor, policy.ByCommand))
	return known
}

// rememberLines remembers where labels are named, for faults that show only in the whole policy.
func (f *file) rememberLines(read reader) reader {
	return func(v value) error {
		if len(v.Content) > mostLabels {
			return v.errorf("an item holds at most %d labels", mostLabels)
		}
		for _, node := range append([]*yaml.Node{v.Node}, v.Content...) {
			if v.untrusted && strings.ContainsAny(strings.TrimSpace(node.Value), "\r\n") {
				// A notice may name the label, and its second line could be a command.
				return v.errorf("a label cannot hold a line break")
			}
			f.labels[labelKey(v.key, node.Value)] = v.child(node, v.key)
		}
		return read(v)
	}
}

func labelKey(key, label string) string { return key + " " + strings.ToLower(strings.TrimSpace(label)) }

var itemNumber = regexp.MustCompile(`^#(\d|\{\{)`)

// messageInto takes an empty text as no message, so that a rule can undo an inherited one.
func messageInto(into **policy.Message) reader {
	return func(v value) error {
		// Of `see #12`, YAML would silently keep only "see".
		if v.Style == 0 && itemNumber.MatchString(v.LineComment) {
			return v.errorf("YAML takes %s for a comment; put the message in quotes", quote(v.LineComment))
		}
		return scalar(into, func(text string) (*policy.Message, error) {
			if strings.TrimSpace(text) == "" {
				return nil, nil
			}
			if v.untrusted {
				return policy.ParseRestrictedMessage(text)
			}
			return policy.ParseMessage(text)
		})(v)
	}
}

func label(text string) (string, error) {
	if utf8.RuneCountInString(text) > longestLabel {
		return "", fmt.Errorf("%s is over %d characters, more than GitHub allows in a label", quote(text), longestLabel)
	}
	return name(text)
}
