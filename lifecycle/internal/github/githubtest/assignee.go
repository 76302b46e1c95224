package githubtest

import (
	"slices"
	"strings"
	"time"
)

// Assign adds an assignee. A login that ends in "[bot]" is an App's.
func (i *Item) Assign(by Actor, at time.Time, login string) *Item {
	return i.change(func() { i.assign(by, at, login) })
}

// Unassign removes an assignee.
func (i *Item) Unassign(by Actor, at time.Time, login string) *Item {
	return i.change(func() { i.unassign(by, at, login) })
}

// Assignees returns the logins of the item's assignees.
func (i *Item) Assignees() (logins []string) {
	defer i.repo.server.lock()()
	for _, a := range i.assignees {
		logins = append(logins, a.Login)
	}
	return logins
}

func accountOf(login string) Actor {
	name, isBot := strings.CutSuffix(login, "[bot]")
	return Actor{Login: name, Bot: isBot}
}

func (i *Item) assign(by Actor, at time.Time, login string) {
	if !slices.Contains(i.assignees, accountOf(login)) {
		i.assignees, i.log(assigned, by, at).text = append(i.assignees, accountOf(login)), login
	}
}

func (i *Item) unassign(by Actor, at time.Time, login string) {
	i.assignees, i.log(unassigned, by, at).text = without(i.assignees, accountOf(login)), login
}

func (w *write) assign(i *Item) *Error { return w.eachAssignee(i.assign) }

func (w *write) unassign(i *Item) *Error { return w.eachAssignee(i.unassign) }

func (w *write) eachAssignee(do func(Actor, time.Time, string)) *Error {
	for _, id := range w.input.list("assigneeIds") {
		login, isAccount := strings.CutPrefix(id, accountPrefix)
		if !isAccount {
			return new(notFound(id))
		}
		do(w.by, w.at, login)
	}
	return nil
}
