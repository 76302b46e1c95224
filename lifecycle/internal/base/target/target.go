// Package target names what a command works on: an owner, repositories or one item.
package target

import (
	"cmp"
	"fmt"
	"hash/crc64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
)

// A Target is an owner, a repository, a pattern of repositories, or one item.
type Target struct {
	Owner  string
	Name   string // "*" for all of the owner's
	Number int    // 0 for every item
}

var (
	shortForm = regexp.MustCompile(`^([\w*][\w.*-]*)(?:/([\w.*-]+)(?:#([1-9]\d{0,8}))?)?$`)
	itemPath  = regexp.MustCompile(`^(?:issues|pull)/(\d+)(?:/.*)?$`)
)

// Parse reads "owner", "owner/repo", "owner/sdk-*", "owner/repo#12", or the web address of one.
func Parse(text string) (Target, error) {
	t, err := parseAnyForm(text)
	if err == nil && strings.Contains(t.Owner, "*") {
		return Target{}, fmt.Errorf("%q: an owner cannot be a pattern; name each one", text)
	}
	return t, err
}

// ParsePattern returns the pattern of repositories that text names. Unlike a
// target it may have a pattern for its owner, and may not be an item.
func ParsePattern(text string) (string, error) {
	t, err := parseAnyForm(text)
	if err == nil && t.Number != 0 {
		return "", fmt.Errorf("%q: this takes repositories, not items; "+
			"to spare one item, freeze it or give it a label", text)
	}
	return t.Repo(), err
}

func parseAnyForm(text string) (Target, error) {
	short := strings.TrimSuffix(strings.TrimSpace(text), "/")
	if host, _, _ := strings.Cut(short, "/"); strings.Contains(host, ".") {
		short = "https://" + short // no owner has a dot in its name
	}
	if address, err := url.Parse(short); err == nil && (address.Scheme == "https" || address.Scheme == "http") {
		if address.Query().Has("q") {
			return Target{}, fmt.Errorf("%q is a search; name the repository, and select items in the policy", text)
		}
		short = fromWeb(address.Path)
	}
	parts := shortForm.FindStringSubmatch(short)
	if parts == nil || strings.Contains(parts[1], ".") || parts[3] != "" && strings.Contains(short, "*") {
		return Target{}, fmt.Errorf("%q is not an owner, owner/repo, owner/repo#12 or the web address of one", text)
	}
	t := Target{Owner: parts[1], Name: cmp.Or(parts[2], "*")}
	if name, isClone := strings.CutSuffix(t.Name, ".git"); isClone && name != "" && !strings.HasSuffix(name, ".git") {
		t.Name = name // as in a clone's address; no repository's name ends so
	}
	t.Number, _ = strconv.Atoi(parts[3]) // none is 0
	return t, nil
}

// fromWeb returns "" for a page that is not an owner's, a repository's or an item's.
func fromWeb(path string) string {
	parts := strings.SplitN(strings.Trim(path, "/"), "/", 3)
	switch {
	case parts[0] == "orgs" && (len(parts) == 2 || len(parts) == 3 && parts[2] == "repositories"):
		return parts[1]
	case len(parts) < 3:
		return strings.Join(parts, "/")
	case parts[0] == "orgs":
	case parts[2] == "issues" || parts[2] == "pulls":
		return parts[0] + "/" + parts[1]
	case itemPath.MatchString(parts[2]):
		return parts[0] + "/" + parts[1] + itemPath.ReplaceAllString(parts[2], "#$1")
	}
	return ""
}

// Repo returns "owner/name", which may be a pattern.
func (t Target) Repo() string { return t.Owner + "/" + t.Name }

// IsPattern reports whether the owner's repositories must be listed to find what t names.
func (t Target) IsPattern() bool { return glob.IsPattern(t.Name) }

// Covers reports whether t names the item.
func (t Target) Covers(repo string, number int) bool {
	return glob.Match(t.Repo(), repo) && (t.Number == 0 || t.Number == number)
}

// Cover reports whether any of the targets names the item. No target at all stands for every item.
func Cover(targets []Target, repo string, number int) bool {
	return len(targets) == 0 || slices.ContainsFunc(targets, func(t Target) bool { return t.Covers(repo, number) })
}

// String returns the short form that [Parse] reads.
func (t Target) String() string {
	switch {
	case t.Number != 0:
		return fmt.Sprintf("%s#%d", t.Repo(), t.Number)
	case t.Name == "*":
		return t.Owner
	}
	return t.Repo()
}

// A Scope is all that one command works on.
type Scope struct {
	Targets []Target
	Exclude []string
	Shard   Shard
}

// Admits reports whether a repository that a target names is to be swept.
func (s Scope) Admits(repo, id string) bool { return !s.Excludes(repo) && s.Shard.has(id) }

// Excludes reports whether the repository is excluded by name.
func (s Scope) Excludes(repo string) bool {
	return slices.ContainsFunc(s.Exclude, func(pattern string) bool { return glob.Repo(pattern, repo) })
}

// A Shard is one share of the repositories. The zero Shard is all of them.
type Shard struct{ Index, Count uint64 }

// ParseShard reads "I/N", with I from 0.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.ParseUint(index, 10, 32)
	n, countErr := strconv.ParseUint(count, 10, 32)
	if indexErr != nil || countErr != nil || i >= n {
		return Shard{}, fmt.Errorf("%q is not I/N with I from 0 to N-1, such as 0/3", text)
	}
	return Shard{i, n}, nil
}

// has hashes the id, which survives a rename. The hash must never change:
// shards of different releases may run side by side.
func (s Shard) has(id string) bool {
	return s.Count == 0 || crc64.Checksum([]byte(id), crc64.MakeTable(crc64.ECMA))%s.Count == s.Index
}

// Names returns the short form of each target.
func (s Scope) Names() []string {
	names := make([]string, len(s.Targets))
	for i, t := range s.Targets {
		names[i] = t.String()
	}
	return names
}

// Narrow returns the parts of the targets that lie in the places. If a place lies
// in none of them, it may be a repository's new name, and so all are returned.
func Narrow(targets, places []Target) (narrowed []Target) {
	for _, place := range places {
		before := len(narrowed)
		for _, t := range targets {
			if place.Covers(t.Repo(), t.Number) {
				narrowed = append(narrowed, t)
			} else if t.Covers(place.Repo(), place.Number) {
				narrowed = append(narrowed, place)
			}
		}
		if len(narrowed) == before {
			return targets
		}
	}
	return narrowed
}
