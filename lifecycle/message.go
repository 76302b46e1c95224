package lifecycle

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// longestMessage leaves room for the marker within GitHub's 65,536 characters.
const longestMessage = 60000

// A Message is a policy's own wording for a comment, as a Go template.
type Message struct {
	source     string
	template   *template.Template
	restricted bool
}

// messageFields holds no title or other free text, which would reach readers
// in the reaper's voice.
type messageFields struct {
	Kind      kindInWords
	Repo      string
	Number    int
	Author    string
	Assignees logins
	IdleDays  int
	NextDate  string
	CloseDate string
}

// kindInWords compares equal to "pr", and prints as "pull request".
type kindInWords Kind

func (k kindInWords) String() string { return Kind(k).noun() }

type logins []string

func (l logins) String() string { return strings.Join(l, ", ") }

// ParseMessage checks a template, also in branches that a sample would not take.
func ParseMessage(source string) (*Message, error) { return parseMessage(source, false) }

// ParseRestrictedMessage is ParseMessage for an author who is not trusted with the token. No line that
// the message posts is a slash command. It may call no function that builds text, which could fill the memory.
func ParseRestrictedMessage(source string) (*Message, error) { return parseMessage(source, true) }

func parseMessage(source string, restricted bool) (*Message, error) {
	t, err := template.New("message").Parse(source)
	if err != nil {
		return nil, err
	}
	m := &Message{source, t, restricted}
	if err := checkTemplate(t.Root, false, restricted); err != nil {
		return nil, err
	}
	_, err = m.render(messageFields{
		Kind: kindInWords(Issue), Repo: "owner/repo", Number: 1, Author: "author", Assignees: logins{"assignee"},
		IdleDays: 1, NextDate: "2000-01-01", CloseDate: "2000-01-01",
	})
	return m, err
}

var textFunctions = []string{"print", "printf", "println", "html", "js", "urlquery"}

// checkTemplate refuses unknown fields, and any loop but one over the assignees.
func checkTemplate(node parse.Node, looping, restricted bool) error {
	var children []parse.Node
	branch := func(b *parse.BranchNode) {
		children = []parse.Node{b.Pipe, b.List}
		if b.ElseList != nil {
			children = append(children, b.ElseList)
		}
	}
	switch node := node.(type) {
	case *parse.FieldNode:
		return checkField(node.Ident)
	case *parse.VariableNode:
		return checkField(node.Ident[1:])
	case *parse.IdentifierNode:
		if restricted && slices.Contains(textFunctions, node.Ident) {
			return fmt.Errorf("a message in a repository's own file cannot call %s", node.Ident)
		}
	case *parse.ChainNode:
		children = []parse.Node{node.Node}
	case *parse.TemplateNode:
		return errors.New("a message cannot call another template")
	case *parse.RangeNode:
		if looping || len(node.Pipe.Cmds) != 1 || strings.TrimPrefix(node.Pipe.Cmds[0].String(), "$") != ".Assignees" {
			return errors.New("a message can range over .Assignees only, one loop at a time")
		}
		looping = true
		branch(&node.BranchNode)
	case *parse.IfNode:
		branch(&node.BranchNode)
	case *parse.WithNode:
		branch(&node.BranchNode)
	case *parse.ListNode:
		children = node.Nodes
	case *parse.ActionNode:
		children = []parse.Node{node.Pipe}
	case *parse.PipeNode:
		for _, c := range node.Cmds {
			children = append(children, c.Args...)
		}
	}
	for _, child := range children {
		if err := checkTemplate(child, looping, restricted); err != nil {
			return err
		}
	}
	return nil
}

func checkField(path []string) error {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[messageFields]()) {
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

func (m *Message) namesAssignees() bool { return strings.Contains(m.String(), ".Assignees") }

func (m *Message) render(fields messageFields) (string, error) {
	var text boundedText
	if err := m.template.Execute(&text, fields); err != nil {
		return "", err
	}
	if m.restricted {
		return quoteLines(string(text), func(line string) bool { return strings.HasPrefix(line, "/") }), nil
	}
	return strings.TrimSpace(string(text)), nil
}

// quoteLines puts some lines in backticks, where no robot takes them for commands. is gets each line trimmed.
func quoteLines(text string, is func(line string) bool) string {
	lines := strings.Split(strings.TrimSpace(unixLines(text)), "\n")
	for i, line := range lines {
		if trimmed := strings.TrimSpace(line); is(trimmed) {
			lines[i] = "`" + trimmed + "`"
		}
	}
	return strings.Join(lines, "\n")
}

type boundedText []byte

func (b *boundedText) Write(p []byte) (int, error) {
	if len(*b)+len(p) > longestMessage {
		return 0, fmt.Errorf("the message is over %d bytes, more than a comment holds", longestMessage)
	}
	*b = append(*b, p...)
	return len(p), nil
}
