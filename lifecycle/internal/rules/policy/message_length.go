package policy

import (
	"errors"
	"slices"
	"strings"
	"text/scanner"
	"unicode"
)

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
