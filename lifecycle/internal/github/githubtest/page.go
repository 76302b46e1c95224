package githubtest

import (
	"sort"
	"strconv"
	"strings"
)

const (
	longestPage  = 100
	cursorPrefix = "cursor:v2:"
)

// A page is the part of a connection that its arguments pick.
type page struct {
	total, from, to int
	sized           bool
	node            func(int) any
	position        func(int) int64
}

// pageOf pages through a list that only ever grows at its end.
func pageOf[N any](all []N, args arguments) *page {
	return sortedPageOf(all, args, func(i int) int64 { return int64(i) })
}

// sortedPageOf pages by rising positions. Like GitHub's, its cursors hold a
// position and no offset, so a node that leaves the list moves no other.
func sortedPageOf[N any](all []N, args arguments, position func(int) int64) *page {
	p := &page{total: len(all), to: len(all), position: position, node: func(i int) any { return all[i] }}
	if after, given := args.cursor("after"); given {
		p.from = sort.Search(len(all), func(i int) bool { return position(i) > after })
	}
	if before, given := args.cursor("before"); given {
		p.to = max(p.from, sort.Search(len(all), func(i int) bool { return position(i) >= before }))
	}
	if first := args.number("first"); first > 0 {
		p.to, p.sized = min(p.to, p.from+first), true
	}
	if last := args.number("last"); last > 0 {
		p.from, p.sized = max(p.from, p.to-last), true
	}
	return p
}

func (a arguments) cursor(name string) (position int64, given bool) {
	text, given := strings.CutPrefix(a.text(name), cursorPrefix)
	position, _ = strconv.ParseInt(text, 10, 64) // the server wrote it
	return position, given
}

func (*page) typename() string { return "Connection" }

func (p *page) resolve(_ *execution, name string, _ arguments) any {
	switch {
	case name == "totalCount":
		return p.total
	case name == "pageInfo" && p.sized:
		return pageInfo{p}
	case name == "nodes" && p.sized:
		nodes := make([]any, p.to-p.from)
		for i := range nodes {
			nodes[i] = p.node(p.from + i)
		}
		return nodes
	}
	return unmodelled{}
}

type pageInfo struct{ *page }

func (pageInfo) typename() string { return "PageInfo" }

func (p pageInfo) resolve(_ *execution, name string, _ arguments) any {
	switch name {
	case "hasNextPage":
		return p.to < p.total
	case "hasPreviousPage":
		return p.from > 0
	case "startCursor":
		return p.cursorAt(p.from)
	case "endCursor":
		return p.cursorAt(p.to - 1)
	}
	return unmodelled{}
}

func (p *page) cursorAt(index int) any {
	if p.from == p.to {
		return nil
	}
	return cursorPrefix + strconv.FormatInt(p.position(index), 10)
}
