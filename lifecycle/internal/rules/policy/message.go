package policy

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/scanner"
	"text/template"
	"text/template/parse"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// longestMessage leaves room for the marker within GitHub's 65,536 characters.
const longestMessage = 60000

// A Message is a policy's own wording for a comment, as a Go template.
type Message struct {
	source     string
	template   *template.Template
	restricted bool
}

// Messages replace the sentences that belong to no step. A nil one leaves the built-in words.
type Messages struct{ LockWarning, ReopenRefused, TakenBack *Message }

// MessageFields holds no title or other free text, which would reach readers
// in the reaper's voice.
type MessageFields struct {
	Kind      KindInWords
	Repo      string
	Number    int
	Author    string
	Assignees logins
	IdleDays  int
	NextDate  string
	CloseDate string
	LockDate  string
	AskedURL  string
}

// KindInWords compares equal to "pr", and prints as "pull request".
type KindInWords item.Kind

func (k KindInWords) String() string { return item.Kind(k).Noun() }

type logins []string

func (l logins) String() string { return strings.Join(l, ", ") }

// ParseMessage checks a template, also in branches that a sample would not take.
func ParseMessage(source string) (*Message, error) { return parseMessage(source, false) }

// ParseRestrictedMessage is ParseMessage for an author who is not trusted with the token. No line that
// the message posts is a slash command. It may call no function that builds text, which could fill the memory.
func ParseRestrictedMessage(source string) (*Message, error) { return parseMessage(source, true) }

func parseMessage(source string, restricted bool) (*Message, error) {
	if err := CheckMessageLength(source); err != nil {
		return nil, err
	}
	t, err := template.New("message").Parse(source)
	if err != nil {
		return nil, err
	}
	m := &Message{source, t, restricted}
	if err := checkTemplate(t.Root, false, restricted); err != nil {
		return nil, err
	}
	_, err = m.Render(MessageFields{
		Kind: KindInWords(item.Issue), Repo: "owner/repo", Number: 1, Author: "author", Assignees: logins{"assignee"},
		IdleDays: 1, NextDate: "2000-01-01", CloseDate: "2000-01-01", LockDate: "2000-01-01",
	})
	return m, err
}

var textFunctions = []string{"print", "printf", "println", "html", "js", "urlquery"}

// checkTemplate refuses unknown fields, and any loop but one over the assignees.
func checkTemplate(node parse.Node, looping, restricted bool) error {
	switch node := node.(type) {
	case *parse.FieldNode:
		return checkField(node.Ident)
	case *parse.VariableNode:
		return checkField(node.Ident[1:])
	case *parse.IdentifierNode:
		if restricted && slices.Contains(textFunctions, node.Ident) {
			return fmt.Errorf("a message in a repository's own file cannot call %s", node.Ident)
		}
	case *parse.TemplateNode:
		return errors.New("a message cannot call another template")
	case *parse.RangeNode:
		if looping || len(node.Pipe.Cmds) != 1 || strings.TrimPrefix(node.Pipe.Cmds[0].String(), "$") != ".Assignees" {
			return errors.New("a message can range over .Assignees only, one loop at a time")
		}
		looping = true
	}
	for _, child := range childrenOf(node) {
		if err := checkTemplate(child, looping, restricted); err != nil {
			return err
		}
	}
	return nil
}

func childrenOf(node parse.Node) []parse.Node {
	switch node := node.(type) {
	case *parse.RangeNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.IfNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.WithNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.ListNode:
		return cmp.Or(node, &parse.ListNode{}).Nodes // nil for an else that is not there
	case *parse.ChainNode:
		return []parse.Node{node.Node}
	case *parse.ActionNode:
		return []parse.Node{node.Pipe}
	case *parse.PipeNode:
		var arguments []parse.Node
		for _, c := range node.Cmds {
			arguments = append(arguments, c.Args...)
		}
		return arguments
	}
	return nil
}

func checkField(path []string) error {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[MessageFields]()) {
		names = append(names, field.Name)
	}
	if len(path) == 0 || len(path) == 1 && slices.Contains(names, path[0]) {
		return nil
	}
	return fmt.Errorf("a message has no .%s; it has .%s", strings.Join(path, "."), strings.Join(names, ", ."))
}

// String returns the template as it was written, and "" for a nil Message.
func (m *Message) String() string {
	if m == nil {
		return ""
	}
	return m.source
}

func (p *Policy) anyMessageHas(field string) bool {
	has := func(messages ...*Message) bool {
		return slices.ContainsFunc(messages, func(m *Message) bool { return strings.Contains(m.String(), field) })
	}
	return has(p.Messages.LockWarning, p.Messages.ReopenRefused, p.Messages.TakenBack) ||
		slices.ContainsFunc(p.Reminders, func(r Reminder) bool { return has(r.Message) }) ||
		p.AnyRule(func(r *Rule) bool {
			return has(r.Stale.Message, r.Rotten.Message, r.Close.Message, r.Revive.Message, r.Lock.Message)
		})
}

// Render returns the text of the comment.
func (m *Message) Render(fields MessageFields) (string, error) {
	var text boundedText
	if err := m.template.Execute(&text, fields); err != nil {
		return "", err
	}
	if m.restricted {
		isCommand := func(line string) bool { return strings.HasPrefix(line, "/") }
		return QuoteLines(text.written.String(), isCommand), nil
	}
	return strings.TrimSpace(text.written.String()), nil
}

// QuoteLines puts some lines in backticks, where no robot takes them for commands. is gets each line trimmed.
func QuoteLines(text string, is func(line string) bool) string {
	lines := strings.Split(strings.TrimSpace(item.UnixLines(text)), "\n")
	for i, line := range lines {
		if trimmed := strings.TrimSpace(line); is(trimmed) {
			lines[i] = "`" + trimmed + "`"
		}
	}
	return strings.Join(lines, "\n")
}

type boundedText struct{ written strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.written.Len()+len(p) > longestMessage {
		return 0, fmt.Errorf("the message is over %d bytes, more than a comment holds", longestMessage)
	}
	return b.written.Write(p)
}

// mostParts bounds the actions and arguments of a message, and with them what it costs to parse and to render.
const mostParts = 1000

var (
	errTooManyParts = errors.New("a message holds at most 1,000 actions and arguments in all; make it shorter")
	keywords        = []string{"if", "else", "end", "range", "with", "break", "continue"}
)

// CheckMessageLength refuses a template with too many actions and arguments. It does not parse the template,
// since that is where the cost lies, and it stops at the first one too many.
func CheckMessageLength(source string) error {
	for parts := 0; parts <= mostParts; {
		_, rest, found := strings.Cut(source, "{{")
		if !found {
			return nil
		}
		arguments, length := scanAction(rest, mostParts-parts)
		parts, source = parts+1+arguments, rest[length:]
	}
	return errTooManyParts
}

// scanAction counts arguments up to the "}}" that ends an action, or until there are most.
// A template spells names, numbers, strings and comments as Go does.
func scanAction(text string, most int) (arguments, length int) {
	var s scanner.Scanner
	s.Init(strings.NewReader(text))
	s.Error = func(*scanner.Scanner, string) {} // the parser names such faults
	for previous := ' '; arguments < most; {
		token := s.Scan()
		if token == scanner.EOF || token == '}' && previous == '}' {
			break
		}
		if isArgument(&s, token, previous) {
			arguments++
		}
		previous = token
	}
	return arguments, s.Pos().Offset
}

func isArgument(s *scanner.Scanner, token, previous rune) bool {
	switch token {
	case scanner.Ident:
		return previous == '.' || previous == '$' || !slices.Contains(keywords, s.TokenText())
	case '.', '$': // a name that follows counts in its place
		return !unicode.IsLetter(s.Peek()) && (token == '.' || s.Peek() != '.')
	}
	return token == '(' || token < 0 // the scanner's own tokens are literals
}
