// Package glob matches names against patterns in which only "*" is special.
// Labels and logins hold "/", "?" and "[bot]", which rules out path.Match.
package glob

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Normal returns a name with its accents composed. Every name passes through it where it
// enters, from a policy or from GitHub, so that two spellings of one letter compare as equal.
func Normal(name string) string { return norm.NFC.String(name) }

// Match reports whether name fits pattern, whatever their letter case.
// A "*" stands for any run of characters, "/" included.
func Match(pattern, name string) bool {
	if !strings.Contains(pattern, "*") {
		return strings.EqualFold(pattern, name)
	}
	first, parts, _ := strings.Cut(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), first)
	for ok {
		part, later, more := strings.Cut(parts, "*")
		if !more {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
		parts = strings.TrimLeft(later, "*")
	}
	return false
}

// MatchAny reports whether name fits one of the patterns.
func MatchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// MatchAll reports whether each of the names fits one of the patterns.
func MatchAll(patterns, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !MatchAny(patterns, name) })
}

// IsPattern reports whether text has a wildcard.
func IsPattern(text string) bool { return strings.Contains(text, "*") }

// Repo is [Match] for an "owner/name", where a bare owner fits all of its repositories.
func Repo(pattern, repo string) bool {
	owner, _, _ := strings.Cut(repo, "/")
	return Match(pattern, repo) || Match(pattern, owner)
}

// Listed reports whether name is one of names, whatever their letter case. A "*" is not special here.
func Listed(names []string, name string) bool {
	return slices.ContainsFunc(names, func(entry string) bool { return strings.EqualFold(entry, name) })
}

// Toggled returns a copy of the list with the name in it or not, in whatever letter case. It never adds "".
func Toggled(list []string, name string, in bool) []string {
	list = slices.DeleteFunc(slices.Clone(list), func(s string) bool { return strings.EqualFold(s, name) })
	if in && name != "" {
		list = append(list, name)
	}
	return list
}
