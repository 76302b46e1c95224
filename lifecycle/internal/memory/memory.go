// Package memory is a tracker that holds its items in memory, where a sweep can list them and write to them.
package memory

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Tracker is a [sweep.Tracker] over a few items, whose histories are always
// whole. It is not safe for concurrent use.
type Tracker struct {
	Self  lifecycle.Actor
	Now   func() time.Time
	Items []*lifecycle.Item // each with an ID of its own
	Files map[string]string // each repository's own policy file, whatever its path
}

// List hands over a copy of each item that the query names.
func (m *Tracker) List(ctx context.Context, q sweep.Query, sink sweep.Sink) error {
	l := NewListing(q, m.Now())
	for _, item := range m.Items {
		text, exists := m.Files[item.Repo]
		l.AddRepo(item.Repo, sweep.RepoFile{Exists: exists, Text: text})
	}
	sink.Begin(sweep.Survey{Self: m.Self.String(), Items: len(m.Items)})
	for _, item := range m.Items {
		if l.Includes(item) {
			sink.Item(copyOf(item))
		}
	}
	return sweep.Stopped(ctx)
}

func copyOf(item *lifecycle.Item) lifecycle.Item {
	c := *item
	c.Events = slices.Clone(c.Events)
	return c
}

// Read hands over a copy of each item.
func (m *Tracker) Read(ctx context.Context, keys []sweep.Key, found func(sweep.Key, lifecycle.Item, error)) error {
	for _, key := range keys {
		item, err := m.Reread(ctx, key, 0)
		found(key, item, err)
	}
	return sweep.Stopped(ctx)
}

// Reread returns a copy of the item as it is now.
func (m *Tracker) Reread(ctx context.Context, key sweep.Key, _ int) (lifecycle.Item, error) {
	item, err := m.find(key.ID)
	if err != nil {
		return lifecycle.Item{}, err
	}
	return copyOf(item), sweep.Stopped(ctx)
}

// Write makes the writes as Self.
func (m *Tracker) Write(_ context.Context, read lifecycle.Item, writes []lifecycle.Write) ([]lifecycle.Write, error) {
	item, err := m.find(read.ID)
	if err != nil {
		return nil, err
	}
	for _, w := range writes {
		Perform(item, w, m.Self, m.Now())
	}
	return writes, nil
}

// Usage is nothing.
func (*Tracker) Usage() result.Usage { return result.Usage{} }

func (m *Tracker) find(id string) (*lifecycle.Item, error) {
	i := slices.IndexFunc(m.Items, func(item *lifecycle.Item) bool { return item.ID == id })
	if i < 0 {
		return nil, errors.New("there is no such item")
	}
	return m.Items[i], nil
}

// Perform makes one of the reaper's writes on an item in memory.
func Perform(item *lifecycle.Item, w lifecycle.Write, self lifecycle.Actor, at time.Time) {
	apply := func(what lifecycle.EventType, names ...string) {
		for _, name := range names {
			item.Apply(lifecycle.Event{Type: what, At: at, Actor: self, Name: name})
		}
	}
	switch w.Op {
	case lifecycle.OpAddLabels, lifecycle.OpRemoveLabels:
		for _, label := range w.Labels {
			if adds := w.Op == lifecycle.OpAddLabels; adds && !item.HasLabel(label) {
				apply(lifecycle.Labeled, label)
			} else if !adds && item.HasLabel(label) {
				apply(lifecycle.Unlabeled, label)
			}
		}
	case lifecycle.OpComment:
		text, id := lifecycle.ParseText(w.Body), "comment-"+strconv.Itoa(len(item.Events))
		item.Apply(lifecycle.Event{Type: lifecycle.Commented, At: at, Actor: self, Text: text, ID: id})
	case lifecycle.OpClose:
		apply(lifecycle.WasClosed, "")
		if item.BranchKept == "" {
			item.BranchID = "branch"
		}
	case lifecycle.OpReopen:
		apply(lifecycle.Reopened, "")
	case lifecycle.OpAssign:
		apply(lifecycle.Assigned, w.Assignees...)
	case lifecycle.OpUnassign:
		apply(lifecycle.Unassigned, w.Assignees...)
	case lifecycle.OpLock:
		apply(lifecycle.WasLocked, "")
	case lifecycle.OpUnlock:
		apply(lifecycle.Unlocked, "")
	case lifecycle.OpHideComment:
		if i := slices.IndexFunc(item.Events, func(e lifecycle.Event) bool { return e.ID == w.CommentID }); i >= 0 {
			item.Events[i].Hidden = true
		}
	case lifecycle.OpDeleteBranch:
		item.BranchID, item.BranchKept = "", sweep.BranchGone
	}
}
