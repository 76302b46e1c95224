package githubtest

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const mostResults = 1000

// IndexAs makes search take the item for last updated at that time, as a stale index does.
func (i *Item) IndexAs(updated time.Time) *Item {
	return i.change(func() { i.indexed = stamp(updated) })
}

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

// search insists on one scope, one kind and an order, since GitHub is not known to be right otherwise.
func (e *execution) search(args arguments) any {
	terms := map[string]string{}
	for term := range strings.FieldsSeq(args.text("query")) {
		key, value, _ := strings.Cut(term, ":")
		known := []string{"org", "user", "is", "archived", "created", "updated", "sort"}
		if terms[key] != "" || !slices.Contains(known, key) {
			return unmodelled{}
		}
		terms[key] = value
	}
	o := e.server.owners[strings.ToLower(terms["org"]+terms["user"])]
	if o == nil || o.person != (terms["user"] != "") || terms["is"] == "" || terms["sort"] != "created-asc" {
		return unmodelled{}
	}
	var found []*Item
	for _, repo := range o.repos {
		for _, item := range repo.items {
			if e.reaches(repo) && item.visible() && item.fits(terms) {
				found = append(found, item)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Item) int { return a.created.Compare(b.created) })
	return searchPage{pageOf(found[:min(len(found), mostResults)], args), len(found)}
}

func (i *Item) fits(terms map[string]string) bool {
	reaches := func(key string, at time.Time) bool {
		from, err := time.Parse(">="+time.RFC3339, terms[key])
		return terms[key] == "" || err == nil && !at.Before(from)
	}
	return (i.pull != nil) == (terms["is"] == "pull-request") && (terms["archived"] != "false" || !i.repo.archived) &&
		reaches("created", i.created) && reaches("updated", cmp.Or(i.indexed, i.updated))
}
