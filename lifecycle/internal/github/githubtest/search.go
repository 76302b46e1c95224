package githubtest

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const mostResults = 1000

// IndexAs makes search take the item for last updated at that time, as a stale index does.
func (i *Item) IndexAs(updated time.Time) *Item {
	return i.change(func() { i.indexed = stamp(updated) })
}

// IndexAsLockable makes search take the item for closed and not locked, as a stale index does.
func (i *Item) IndexAsLockable() *Item { return i.change(func() { i.indexedAsLockable = true }) }

// A searchPage is like GitHub's: its cursors are offsets, and it ends at 1,000 results whatever it counts.
type searchPage struct {
	*page
	count int
}

func (p searchPage) resolve(e *execution, name string, args arguments) any {
	if name == "issueCount" {
		return p.count
	}
	return p.page.resolve(e, name, args)
}

// searchTerm is a qualifier and its value. Any other word in a query is not modelled.
var searchTerm = regexp.MustCompile(`(-?\w+):(?:"([^"\n]*)"|([^\s"]+))(?: |$)`)

// search insists on one scope, one kind and an order, since GitHub is not known to be right otherwise.
func (e *execution) search(args arguments) any {
	terms, text := url.Values{}, args.text("query")
	for _, term := range searchTerm.FindAllStringSubmatch(text, -1) {
		key := term[1]
		once := []string{"org", "user", "repo", "archived", "created", "updated", "closed", "sort", "label"}
		if key != "is" && key != "-label" && (terms.Has(key) || !slices.Contains(once, key)) {
			return unmodelled{}
		}
		terms.Add(key, term[2]+term[3])
	}
	repos, is := e.searched(terms), terms["is"]
	if repos == nil || slices.Contains(is, "issue") == slices.Contains(is, "pull-request") ||
		terms.Get("sort") != "created-asc" || searchTerm.ReplaceAllString(text, "") != "" {
		return unmodelled{}
	}
	var found []*Item
	for _, repo := range repos {
		for _, item := range repo.items {
			if e.reaches(repo) && item.visible() && item.fits(terms) {
				found = append(found, item)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Item) int { return a.created.Compare(b.created) })
	return searchPage{pageOf(found[:min(len(found), mostResults)], args), len(found)}
}

// searched returns nil unless the terms have exactly one scope.
func (e *execution) searched(terms url.Values) []*Repo {
	scope := strings.ToLower(terms.Get("org") + terms.Get("user") + terms.Get("repo"))
	if repo := e.server.repos[scope]; repo != nil && terms.Has("repo") {
		return []*Repo{repo}
	}
	if o := e.server.owners[scope]; o != nil && o.person == terms.Has("user") && !terms.Has("repo") {
		return o.repos
	}
	return nil
}

func (i *Item) fits(terms url.Values) bool {
	within := func(key string, at time.Time) bool {
		from, fromErr := time.Parse(">="+time.RFC3339, terms.Get(key))
		to, toErr := time.Parse("<="+time.RFC3339, terms.Get(key))
		return !terms.Has(key) || fromErr == nil && !at.Before(from) || toErr == nil && !at.After(to)
	}
	var closedAt time.Time
	for _, e := range i.timeline {
		if e.kind == closed {
			closedAt = e.at
		}
	}
	is := map[string]bool{
		"issue": i.pull == nil, "pull-request": i.pull != nil, "open": i.state == Open,
		"closed": i.state != Open || i.indexedAsLockable, "unlocked": !i.locked || i.indexedAsLockable,
	}
	has := func(name string) bool { return slices.Contains(i.labels, i.repo.findLabel(name)) }
	return !slices.ContainsFunc(terms["is"], func(word string) bool { return !is[word] }) &&
		(terms.Get("archived") != "false" || !i.repo.archived) &&
		(!terms.Has("label") || has(terms.Get("label"))) && !slices.ContainsFunc(terms["-label"], has) &&
		within("created", i.created) && within("updated", cmp.Or(i.indexed, i.updated)) && within("closed", closedAt)
}
