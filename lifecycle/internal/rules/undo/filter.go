package undo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Thaw is the one revival that nobody asked for.
const Thaw = item.Revive

// A Filter narrows an undo. An empty list lets every step through.
type Filter struct {
	Actions []item.Action
	Names   []string // of rules and reminders
}

// Admits reports whether a step passes. Its name is its rule's, or else that of the reminder.
func (f Filter) Admits(action item.Action, name string) bool {
	return f.AdmitsAction(action) && (f.Names == nil || glob.Listed(f.Names, name))
}

// AdmitsAction reports whether a step of that kind can pass.
func (f Filter) AdmitsAction(action item.Action) bool {
	return f.Actions == nil || slices.Contains(f.Actions, action)
}

var undoable = []item.Action{item.MarkStale, item.MarkRotten, item.Close, item.Remind, item.Lock, Thaw}

func word(action item.Action) string {
	if action == Thaw {
		return "thaw"
	}
	return string(action)
}

// Words returns the names of the steps that an undo takes back.
func Words() (words []string) {
	for _, action := range undoable {
		words = append(words, word(action))
	}
	return words
}

// ParseActions reads some of the [Words].
func ParseActions(words []string) (actions []item.Action, err error) {
	for _, w := range words {
		i := slices.Index(Words(), strings.ToLower(strings.TrimSpace(w)))
		if i < 0 {
			return nil, fmt.Errorf("%q is no step that an undo takes back; choose from %s",
				w, strings.Join(Words(), ", "))
		}
		actions = append(actions, undoable[i])
	}
	return actions, nil
}
