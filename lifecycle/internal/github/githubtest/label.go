package githubtest

import (
	"slices"
	"strings"
	"time"
)

type label struct {
	repo     *Repo
	id, name string
	deleted  bool
}

// AddLabels gives the repository those of the labels that it lacks.
func (r *Repo) AddLabels(names ...string) *Repo {
	return r.change(func() {
		for _, name := range names {
			r.label(name)
		}
	})
}

// DeleteLabel takes a label off every item with no event. Its earlier events then have a null label.
func (r *Repo) DeleteLabel(name string) *Repo {
	return r.change(func() {
		gone := r.label(name)
		gone.deleted, r.labels = true, without(r.labels, gone)
		delete(r.server.nodes, gone.id)
		for _, item := range r.items {
			item.labels = without(item.labels, gone)
		}
	})
}

// Labels returns the names of the repository's labels, in order of creation.
func (r *Repo) Labels() []string {
	defer r.server.lock()()
	return labelNames(r.labels)
}

func (r *Repo) findLabel(name string) *label {
	if i := slices.IndexFunc(r.labels, func(l *label) bool { return strings.EqualFold(l.name, name) }); i >= 0 {
		return r.labels[i]
	}
	return nil
}

func (r *Repo) label(name string) *label {
	l := r.findLabel(name)
	if l == nil {
		l = &label{repo: r, name: name}
		l.id, r.labels = r.server.register("LA", l), append(r.labels, l)
	}
	return l
}

// Label adds labels, to the repository too if it lacks them.
func (i *Item) Label(by Actor, at time.Time, names ...string) *Item {
	return i.change(func() {
		for _, name := range names {
			i.addLabel(by, at, i.repo.label(name))
		}
	})
}

// Unlabel removes labels.
func (i *Item) Unlabel(by Actor, at time.Time, names ...string) *Item {
	return i.change(func() {
		for _, name := range names {
			i.removeLabel(by, at, i.repo.findLabel(name))
		}
	})
}

// Labels returns the names of the item's labels, in the order in which they were added.
func (i *Item) Labels() []string {
	defer i.repo.server.lock()()
	return labelNames(i.labels)
}

func (i *Item) addLabel(by Actor, at time.Time, l *label) {
	if !slices.Contains(i.labels, l) {
		i.labels = append(i.labels, l)
		i.log(labeled, by, at).label = l
	}
}

func (i *Item) removeLabel(by Actor, at time.Time, l *label) {
	if slices.Contains(i.labels, l) {
		i.labels = without(i.labels, l)
		i.log(unlabeled, by, at).label = l
	}
}

func labelNames(labels []*label) (names []string) {
	for _, l := range labels {
		names = append(names, l.name)
	}
	return names
}

func without[V comparable](all []V, gone V) []V {
	return slices.DeleteFunc(all, func(v V) bool { return v == gone })
}

func (l *label) home() *Repo { return l.repo }

func (*label) typename() string { return "Label" }

func (l *label) resolve(_ *execution, name string, _ arguments) any {
	switch name {
	case "id":
		return l.id
	case "name":
		return l.name
	}
	return unmodelled{}
}
