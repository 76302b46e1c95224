package policyfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The limits of a policy.
const (
	mostRules     = 1000
	mostReminders = 100
	mostPerRepo   = 1000
	LongestLabel  = 50  // GitHub's limit
	MostLabels    = 100 // GitHub's limit for one item
)

// An unreadRule waits until all that it inherits has been read.
type unreadRule struct {
	value
	layer  string
	number int              // among all rules, in the order in which their layers apply
	sets   map[string]value // see [lifecycleKeys]
}

// finish reads the rules, and checks what shows only in the whole policy. Other faults are put down to root.
func (f *file) finish(root value) (*policy.Policy, error) {
	if len(f.rules) > mostRules {
		return nil, f.rules[mostRules].errorf("a policy holds at most %d rules", mostRules)
	}
	layers := map[string]string{f.policy.Default.Name: ""} // the layer that has taken each name
	for _, v := range f.rules {
		rule := f.policy.Default
		rule.Name = fmt.Sprintf("rule-%d", v.number)
		own := keys{"name": scalar(&rule.Name, name), "match": selectorKeys(&rule.Match).read}
		if err := f.ruleKeys(&rule).and(own).read(v.value); err != nil {
			return nil, err
		}
		if layer, taken := layers[rule.Name]; taken && layer != "" && layer != v.layer {
			rule.Name += " (" + v.layer + ")"
		}
		if _, taken := layers[rule.Name]; taken {
			return nil, v.errorf("the name %q is taken; reports could not tell the rules apart", rule.Name)
		}
		layers[rule.Name] = v.layer
		f.policy.Rules = append(f.policy.Rules, rule)
	}
	if err := f.linkFollowers(); err != nil {
		return nil, err
	}
	if f.policy.Prow && slices.ContainsFunc(allRules(f.policy), locks) {
		return nil, f.lockAt.errorf("Prow has no command to lock, so this does not go with mode: prow")
	}
	f.noteDoubts()
	return f.policy, f.checkLabels(root)
}

// ruleKeys are the keys that a rule shares with the top of the file.
func (f *file) ruleKeys(rule *policy.Rule) keys {
	closeReason := word(map[string]bool{"not-planned": false, "completed": true})
	wait := func(step *policy.Step) reader { return scalar(&step.After, when.ParseWait) }
	return keys{
		"stale": shortFor("after", f.stepKeys(&rule.Stale).and(keys{
			"after": wait(&rule.Stale),
			"label": f.rememberLines(scalar(&rule.Stale.Label, label)),
		})),
		"rotten": shortFor("after", f.stepKeys(&rule.Rotten).and(keys{
			"after": func(v value) error {
				if rule.SkipRotten = strings.EqualFold(v.Value, "skip"); rule.SkipRotten {
					return nil
				}
				return wait(&rule.Rotten)(v)
			},
			"label": f.rememberLines(scalar(&rule.Rotten.Label, label)),
		})),
		"close": shortFor("after", f.stepKeys(&rule.Close).and(keys{
			"after":         wait(&rule.Close),
			"reason":        scalar(&rule.CloseCompleted, closeReason),
			"delete-branch": operatorOnly(scalar(&rule.DeleteBranch, boolean)),
		})),
		"revive": shortFor("by", f.stepKeys(&rule.Revive).and(keys{
			"by": scalar(&rule.ReviveBy, oneOf(policy.ByAnyone, policy.ByAuthor, policy.ByCommand)),
		})),
		"lock": shortFor("after", keys{
			"after": func(v value) error {
				f.lockAt = v
				err := wait(&rule.Lock)(v)
				if err == nil && rule.Lock.After < when.Wait(when.Day) {
					return v.errorf("a lock comes at least 1d after the close, so that people can still answer")
				}
				return err
			},
			"reason":     scalar(&rule.LockReason, oneOf("resolved", "off-topic", "too-heated", "spam")),
			"message":    messageInto(&rule.Lock.Message),
			"add-labels": f.rememberLines(list(&rule.Lock.AddLabels, label)),
		}),
		"freeze":   scalar(&rule.Freeze, boolean),
		"activity": list(&rule.Activity, oneOf(item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage)),
		"activity-by": list(&rule.ActivityBy,
			oneOf(policy.Anyone, policy.Author, policy.Maintainers, policy.Assignees)),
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

func locks(r policy.Rule) bool { return r.Lock.After != 0 && r.Lock.After != when.Never }

// rememberLines remembers where labels are named, for faults that show only in the whole policy.
func (f *file) rememberLines(read reader) reader {
	return func(v value) error {
		if len(v.Content) > MostLabels {
			return v.errorf("an item holds at most %d labels", MostLabels)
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
			switch {
			case strings.TrimSpace(text) == "":
				return nil, nil
			case v.untrusted:
				return policy.ParseRestrictedMessage(text)
			}
			return policy.ParseMessage(text)
		})(v)
	}
}

func label(text string) (string, error) {
	if utf8.RuneCountInString(text) > LongestLabel {
		return "", fmt.Errorf("%s is over %d characters, more than GitHub allows in a label", quote(text), LongestLabel)
	}
	return name(text)
}

var selectorTable = policy.SelectorKeys()

// selectorInto adds one selector to a list.
func selectorInto(into *[]policy.Selector) reader {
	return func(v value) error {
		var s policy.Selector
		err := selectorKeys(&s).read(v)
		*into = append(*into, s)
		return err
	}
}

func selectorKeys(s *policy.Selector) keys {
	known := keys{}
	for _, key := range selectorTable {
		switch field := key.Field(s).(type) {
		case *[]string:
			parse := name
			switch key.Name {
			case "repos":
				parse = target.ParsePattern
			case "authors", "assignees":
				parse = login
			}
			known[key.Name] = list(field, parse)
		case **bool:
			known[key.Name] = func(v value) error {
				*field = new(bool)
				return scalar(*field, boolean)(v)
			}
		case *int:
			known[key.Name] = scalar(field, func(text string) (int, error) { return count(text, "") })
		case *time.Time:
			known[key.Name] = scalar(field, date)
		case *item.Kind:
			known[key.Name] = scalar(field, oneOf(item.Issue, item.PullRequest))
		case *policy.Party:
			known[key.Name] = scalar(field, oneOf(policy.TheAuthor, policy.TheMaintainers))
		case *policy.Opener:
			known[key.Name] = scalar(field, oneOf(policy.AMaintainer, policy.SomeoneElse))
		case *policy.State:
			known[key.Name] = scalar(field, oneOf(policy.Open, policy.Closed))
		}
	}
	return known
}

// date reads a day, which starts at midnight UTC, or an exact time.
func date(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is not a date; write it as YYYY-MM-DD", quote(text))
}
