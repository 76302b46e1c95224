package policyfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A value is a node of the file and the key that it stands under, for messages.
type value struct {
	*yaml.Node
	file, key string
	source    *source
	untrusted bool // it is in a repository's own file
}

// A reader stores a value in its place in the policy.
type reader func(value) error

// keys is what a mapping may hold.
type keys map[string]reader

func (known keys) and(more keys) keys {
	maps.Copy(known, more)
	return known
}

func (v value) errorf(format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	if v.key != "" {
		problem = v.key + ": " + problem
	}
	return &Error{v.file, v.Line, problem}
}

func (v value) child(node *yaml.Node, key string) value {
	v.Node, v.key = node, key
	return v
}

var otherToolsKey = regexp.MustCompile(`^(on|jobs|days-before-.*|daysuntil.*)$`)

// read takes a mapping. Keys match whatever their letter case.
func (known keys) read(v value) error {
	names := func() []string { return slices.Sorted(maps.Keys(known)) }
	if v.Kind != yaml.MappingNode {
		found := v.describe()
		if v.key == "" && v.Kind == yaml.ScalarNode {
			found = "plain text" // unquoted: a file given by mistake may be a token or a key
		}
		if strings.Contains(v.Value, ":") {
			found += "; a colon needs a space after it"
		}
		return v.errorf("expected the keys %s, but found %s", strings.Join(names(), ", "), found)
	}
	seen := map[string]int{}
	for keyNode, node := range Fields(v.Node) {
		key, name := v.child(keyNode, ""), strings.ToLower(keyNode.Value)
		switch {
		case known[name] == nil && otherToolsKey.MatchString(name):
			return key.errorf("unknown key %s; to convert a workflow or another bot's file, use %q",
				quote(key.Value), "reaper init --import FILE")
		case known[name] == nil:
			return key.errorf("unknown key %s; %s", quote(key.Value), suggest(name, names()))
		case seen[name] != 0:
			return key.errorf("%q is set twice, here and on line %d; keep one", name, seen[name])
		}
		seen[name] = key.Line
		if err := known[name](v.child(node, name)); err != nil {
			return err
		}
	}
	return nil
}

func (v value) describe() string {
	switch {
	case isNull(v.Node):
		return "nothing"
	case v.Kind == yaml.SequenceNode:
		return "a list"
	case v.Kind == yaml.MappingNode:
		return "keys and values"
	}
	return quote(v.Value)
}

func quote(text string) string {
	const shownRunes = 60
	if runes := []rune(text); len(runes) > shownRunes {
		return fmt.Sprintf("%q…", string(runes[:shownRunes]))
	}
	return fmt.Sprintf("%q", text)
}

func suggest(word string, choices []string) string {
	const longestCompared = 40
	if len(word) <= longestCompared {
		distance := func(choice string) int { return levenshtein.ComputeDistance(word, choice) }
		best := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
		if distance(best) <= max(1, len(best)/3) || spelling.Nearest(word, choices) == best {
			return fmt.Sprintf("did you mean %q?", best)
		}
	}
	return "expected one of " + strings.Join(choices, ", ")
}

func scalar[T any](into *T, parse func(string) (T, error)) reader {
	return func(v value) error {
		switch {
		case v.Kind == yaml.MappingNode:
			return v.errorf(`expected one value, but found keys and values; ` +
				`put text that holds ": " or starts with { in quotes`)
		case v.Kind != yaml.ScalarNode || isNull(v.Node):
			return v.errorf("expected one value, but found %s", v.describe())
		case v.Tag[1] != '!':
			return v.errorf("put a value that starts with ! in quotes")
		}
		if err := checkNames(v, parse, false); err != nil {
			return err
		}
		parsed, err := parse(v.Value)
		if err != nil {
			return v.errorf("%v", err)
		}
		*into = parsed
		return nil
	}
}

// each reads a list. One entry may stand alone, without brackets.
func each(entry reader) reader {
	return func(v value) error {
		switch {
		case isNull(v.Node):
			return v.errorf("has no value; write [] for an empty list, or remove the key")
		case v.Kind == yaml.ScalarNode && v.Style == 0 && strings.ContainsAny(v.Value, ",;"):
			return v.errorf("is %s one entry or several? Put a list in [brackets], or one entry in quotes",
				quote(v.Value))
		case v.Kind != yaml.SequenceNode:
			return entry(v)
		}
		for _, node := range v.Content {
			if err := entry(v.child(node, v.key)); err != nil {
				return err
			}
		}
		return nil
	}
}

// list replaces a list of scalars. An empty list is not nil: it fits nothing.
func list[T any](into *[]T, parse func(string) (T, error)) reader {
	return func(v value) error {
		if err := checkNames(v, parse, true); err != nil {
			return err
		}
		*into = []T{}
		return each(func(v value) error {
			var entry T
			err := scalar(&entry, parse)(v)
			*into = append(*into, entry)
			return err
		})(v)
	}
}

// optional lets a key stand with nothing under it, as when its entries are commented out.
func optional(read reader) reader {
	return func(v value) error {
		if isNull(v.Node) {
			return nil
		}
		return read(v)
	}
}

// word parses one of a few words, whatever its letter case.
func word[T any](meanings map[string]T) func(string) (T, error) {
	return func(text string) (T, error) {
		lower := strings.ToLower(strings.TrimSpace(text))
		meaning, ok := meanings[lower]
		if !ok {
			words := slices.Sorted(maps.Keys(meanings))
			return meaning, fmt.Errorf("unknown value %s; %s", quote(text), suggest(lower, words))
		}
		return meaning, nil
	}
}

// oneOf is [word] for words that mean themselves.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	meanings := map[string]T{}
	for _, choice := range choices {
		meanings[string(choice)] = choice
	}
	return word(meanings)
}

var boolean = word(map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false})

// name parses a label, a milestone or the like.
func name(text string) (string, error) {
	text = glob.Normal(strings.TrimSpace(text))
	switch {
	case text == "":
		return "", fmt.Errorf("a name cannot be empty")
	case strings.IndexAny(text, "“”‘’„") == 0:
		return "", fmt.Errorf(`%s is in curly quotes, which YAML takes as part of the name; use "straight" ones`,
			quote(text))
	case strings.ContainsRune(text, '\u00a0'):
		return "", fmt.Errorf("%s holds a no-break space; use a plain one", quote(text))
	}
	return text, nil
}

// login parses an account's name, which people often write with an "@".
func login(text string) (string, error) {
	text, err := name(strings.TrimPrefix(text, "@"))
	if err == nil && strings.ContainsAny(text, " /") {
		return "", fmt.Errorf("%s is not a login; name each account by itself", quote(text))
	}
	return text, err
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

// readLimit takes one number, or one for all steps and one for each kind.
func (f *file) readLimit(v value) error {
	p := f.policy
	all := scalar(&p.Limit, ParseLimit)
	if v.Kind != yaml.MappingNode {
		return all(v)
	}
	known := keys{"all": all}
	p.StepLimits = map[item.Action]int{}
	for _, action := range policy.LimitedSteps {
		known[string(action)] = func(v value) error {
			limit := policy.Unlimited
			err := scalar(&limit, ParseLimit)(v)
			if limit != policy.Unlimited {
				p.StepLimits[action] = limit
			}
			return err
		}
	}
	return known.read(v)
}

// ParseLimit reads a number of items, or "unlimited".
func ParseLimit(text string) (int, error) {
	if strings.EqualFold(text, "unlimited") {
		return policy.Unlimited, nil
	}
	return count(text, `, or "unlimited"`)
}

// ParseBrake reads a number of items. It returns nil for "off" and "none".
func ParseBrake(text string) (*int, error) {
	if strings.EqualFold(text, "off") || strings.EqualFold(text, "none") {
		return nil, nil
	}
	n, err := count(text, `, or "off"`)
	return &n, err
}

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
	if utf8.RuneCountInString(glob.Normal(text)) > LongestLabel {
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
