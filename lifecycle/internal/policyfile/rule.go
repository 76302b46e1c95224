package policyfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

const (
	mostRules    = 1000
	longestLabel = 50  // GitHub's limit
	mostLabels   = 100 // GitHub's limit for one item
)

func (f *file) readRules() error {
	if len(f.rules) > mostRules {
		return f.rules[mostRules].errorf("a policy holds at most %d rules", mostRules)
	}
	named := map[string]bool{f.policy.Default.Name: true}
	for i, v := range f.rules {
		rule := f.policy.Default
		rule.Name = fmt.Sprintf("rule-%d", i+1)
		if err := f.namedRuleKeys(&rule).read(v); err != nil {
			return err
		}
		if named[rule.Name] {
			return v.errorf("the name %q is taken; reports could not tell the rules apart", rule.Name)
		}
		named[rule.Name] = true
		f.policy.Rules = append(f.policy.Rules, rule)
	}
	return nil
}

func (f *file) namedRuleKeys(rule *lifecycle.Rule) keys {
	known := f.ruleKeys(rule)
	known["name"] = scalar(&rule.Name, name)
	known["match"] = selectorKeys(&rule.Match).read
	return known
}

// ruleKeys are the keys that a rule shares with the top of the file.
func (f *file) ruleKeys(rule *lifecycle.Rule) keys {
	return keys{
		"stale":  shortFor("after", f.staleKeys(rule)),
		"rotten": shortFor("after", f.rottenKeys(rule)),
		"close":  shortFor("after", f.closeKeys(rule)),
		"revive": shortFor("by", f.reviveKeys(rule)),
		"freeze": scalar(&rule.Freeze, boolean),
		"activity": list(&rule.Activity,
			oneOf(lifecycle.Comments, lifecycle.Reviews, lifecycle.Pushes, lifecycle.Edits, lifecycle.Triage)),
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

func (f *file) stepKeys(step *lifecycle.Step) keys {
	return keys{
		"message":       wholeMessage(scalar(&step.Message, message)),
		"add-labels":    f.rememberLines(list(&step.AddLabels, label)),
		"remove-labels": f.rememberLines(list(&step.RemoveLabels, label)),
	}
}

func (f *file) staleKeys(rule *lifecycle.Rule) keys {
	known := f.stepKeys(&rule.Stale)
	known["after"] = scalar(&rule.Stale.After, lifecycle.ParseWait)
	known["label"] = f.rememberLines(scalar(&rule.Stale.Label, label))
	return known
}

func (f *file) rottenKeys(rule *lifecycle.Rule) keys {
	known := f.stepKeys(&rule.Rotten)
	known["after"] = func(v value) error {
		if rule.SkipRotten = strings.EqualFold(v.Value, "skip"); rule.SkipRotten {
			return nil
		}
		return scalar(&rule.Rotten.After, lifecycle.ParseWait)(v)
	}
	known["label"] = f.rememberLines(scalar(&rule.Rotten.Label, label))
	return known
}

func (f *file) closeKeys(rule *lifecycle.Rule) keys {
	known := f.stepKeys(&rule.Close)
	known["after"] = scalar(&rule.Close.After, lifecycle.ParseWait)
	known["reason"] = scalar(&rule.CloseCompleted, word(map[string]bool{"not-planned": false, "completed": true}))
	known["delete-branch"] = scalar(&rule.DeleteBranch, boolean)
	return known
}

func (f *file) reviveKeys(rule *lifecycle.Rule) keys {
	known := f.stepKeys(&rule.Revive)
	known["by"] = scalar(&rule.ReviveBy, oneOf(lifecycle.ByAnyone, lifecycle.ByAuthor, lifecycle.ByCommand))
	return known
}

// rememberLines remembers where labels are named, for faults that show only in the whole policy.
func (f *file) rememberLines(read reader) reader {
	return func(v value) error {
		if len(v.Content) > mostLabels {
			return v.errorf("an item holds at most %d labels", mostLabels)
		}
		for _, node := range append([]*yaml.Node{v.Node}, v.Content...) {
			f.labels[labelKey(v.key, node.Value)] = v.child(node, v.key)
		}
		return read(v)
	}
}

func labelKey(key, label string) string { return key + " " + strings.ToLower(strings.TrimSpace(label)) }

var itemNumber = regexp.MustCompile(`^#(\d|\{\{)`)

// wholeMessage refuses a message such as `see #12`, of which YAML would silently keep only "see".
func wholeMessage(read reader) reader {
	return func(v value) error {
		if v.Style == 0 && itemNumber.MatchString(v.LineComment) {
			return v.errorf("YAML takes %s for a comment; put the message in quotes", quote(v.LineComment))
		}
		return read(v)
	}
}

// message takes an empty text as none, so that a rule can undo an inherited one.
func message(text string) (*lifecycle.Message, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	return lifecycle.ParseMessage(text)
}

func label(text string) (string, error) {
	if utf8.RuneCountInString(text) > longestLabel {
		return "", fmt.Errorf("%s is over %d characters, more than GitHub allows in a label", quote(text), longestLabel)
	}
	return name(text)
}
