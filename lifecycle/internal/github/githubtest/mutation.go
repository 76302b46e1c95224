package githubtest

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	mostComments  = 2500
	mostLabels    = 100
	longestBody   = 65536
	unprocessable = "UNPROCESSABLE"
)

// A write is one mutation being carried out.
type write struct {
	*execution
	input  arguments
	by     Actor
	at     time.Time
	result any // for the payload; at first the subject
}

// A mutation acts on the node that its input names under subject, which must be of one of the types.
type mutation struct {
	subject string
	types   []string
	shows   string // the field of the payload that holds what was written
	apply   func(w *write, subject object) *Error
}

func on[N object](apply func(*write, N) *Error) func(*write, object) *Error {
	return func(w *write, subject object) *Error { return apply(w, subject.(N)) }
}

var (
	anIssue    = []string{"Issue"}
	aPull      = []string{"PullRequest"}
	eitherKind = []string{"Issue", "PullRequest"}

	mutations = map[string]mutation{
		"addComment":                {"subjectId", eitherKind, "commentEdge", on((*write).addComment)},
		"addLabelsToLabelable":      {"labelableId", eitherKind, "labelable", on((*write).addLabels)},
		"removeLabelsFromLabelable": {"labelableId", eitherKind, "labelable", on((*write).removeLabels)},
		"closeIssue":                {"issueId", anIssue, "issue", on((*write).close)},
		"closePullRequest":          {"pullRequestId", aPull, "pullRequest", on((*write).close)},
		"reopenIssue":               {"issueId", anIssue, "issue", on((*write).reopen)},
		"reopenPullRequest":         {"pullRequestId", aPull, "pullRequest", on((*write).reopen)},
		"createLabel":               {"repositoryId", []string{"Repository"}, "label", on((*write).createLabel)},
		"createIssue":               {"repositoryId", []string{"Repository"}, "issue", on((*write).createIssue)},
		"minimizeComment":           {"subjectId", []string{"IssueComment"}, "minimizedComment", on((*write).minimize)},
		"lockLockable":              {"lockableId", eitherKind, "lockedRecord", on((*write).lock)},
		"unlockLockable":            {"lockableId", eitherKind, "unlockedRecord", on((*write).unlock)},
		"deleteRef":                 {"refId", []string{"Ref"}, "clientMutationId", on((*write).deleteRef)},

		"addAssigneesToAssignable":      {"assignableId", eitherKind, "assignable", on((*write).assign)},
		"removeAssigneesFromAssignable": {"assignableId", eitherKind, "assignable", on((*write).unassign)},

		"unminimizeComment": {"subjectId", []string{"IssueComment"}, "unminimizedComment", on((*write).unminimize)},
	}
)

// mutationRoot runs a request's mutations in order. One that fails does not stop the next.
type mutationRoot struct{}

func (mutationRoot) typename() string { return "Mutation" }

func (mutationRoot) resolve(e *execution, name string, args arguments) any {
	m, known := mutations[name]
	if !known {
		return unmodelled{}
	}
	input := args.object("input")
	id := input.text(m.subject)
	subject, found := e.node(id).(object)
	if !found || !slices.Contains(m.types, subject.typename()) {
		return notFound(id)
	}
	w := &write{e, input, e.server.viewer, time.Now(), subject}
	refusal := subject.(resident).home().refusalOf(name)
	if refusal == nil {
		refusal = m.apply(w, subject)
	}
	switch {
	case refusal == nil:
		e.server.usage.Writes++
		return record{"clientMutationId": nil, m.shows: w.result}
	case refusal.Type != unprocessable:
		return *refusal
	case refusal.Message != "":
		e.fail(*refusal)
	}
	// A write that fails GitHub's validation leaves its payload in place, with a null inside.
	return record{"clientMutationId": nil, m.shows: nil}
}

// Refuse makes a mutation fail validation with that message, that many times. With no message there is no error.
func (r *Repo) Refuse(mutation, message string, times int) *Repo {
	return r.change(func() { r.refusing = refusing{mutation, message, times} })
}

type refusing struct {
	mutation, message string
	times             int
}

func (r *Repo) refusalOf(mutation string) *Error {
	switch {
	case slices.Contains(r.denied, mutation):
		return new(Forbidden)
	case r.refusing.mutation == mutation && r.refusing.times > 0:
		r.refusing.times--
		return refuse(r.refusing.message)
	case r.archived && mutation == "addComment":
		return refuse("Repository was archived so is read-only and unable to create comment because issue is locked")
	case r.archived:
		return refuse("Repository was archived so is read-only")
	}
	return nil
}

func refuse(message string) *Error { return &Error{Type: unprocessable, Message: message} }

func (w *write) addComment(i *Item) *Error {
	comments := 0
	for _, e := range i.timeline {
		if e.kind == commented {
			comments++
		}
	}
	switch body := w.input.text("body"); {
	case i.locked:
		return refuse("Unable to create comment because issue is locked")
	case comments >= mostComments:
		return refuse("Commenting is disabled on issues with more than 2500 comments")
	case utf8.RuneCountInString(body) > longestBody:
		return refuse("Body is too long (maximum is 65536 characters)")
	default:
		w.result = record{"node": i.comment(w.by, w.at, body)}
		return nil
	}
}

func (w *write) labelsOf(i *Item) (labels []*label, _ *Error) {
	for _, id := range w.input.list("labelIds") {
		l, exists := w.server.nodes[id].(*label)
		if !exists || l.repo != i.repo {
			return nil, new(notFound(id))
		}
		labels = append(labels, l)
	}
	return labels, nil
}

func (w *write) addLabels(i *Item) *Error {
	labels, err := w.labelsOf(i)
	if len(i.labels)+len(labels) > mostLabels {
		return refuse("Issues cannot have more than 100 labels")
	}
	for _, l := range labels {
		i.addLabel(w.by, w.at, l)
	}
	return err
}

func (w *write) removeLabels(i *Item) *Error {
	labels, err := w.labelsOf(i)
	for _, l := range labels {
		i.removeLabel(w.by, w.at, l)
	}
	return err
}

func (w *write) close(i *Item) *Error {
	i.close(w.by, w.at)
	i.reason = w.input.text("stateReason")
	return nil
}

func (w *write) reopen(i *Item) *Error {
	if i.state == Merged || i.pull != nil && i.pull.head.deleted {
		return refuse("Could not open the pull request.")
	}
	i.reopen(w.by, w.at)
	return nil
}

var labelColor = regexp.MustCompile(`^[0-9a-fA-F]{6}$`)

func (w *write) createLabel(r *Repo) *Error {
	switch name := w.input.text("name"); {
	case r.findLabel(name) != nil:
		return refuse("Name has already been taken")
	case !labelColor.MatchString(w.input.text("color")):
		return refuse("Color is invalid")
	default:
		w.result = r.label(name)
		return nil
	}
}

func (w *write) createIssue(r *Repo) *Error {
	if r.noIssues {
		return refuse("Issues has been disabled in this repository.")
	}
	issue := r.open("I", w.by, w.at)
	issue.title, issue.body, w.result = w.input.text("title"), w.input.text("body"), issue
	return nil
}

func (w *write) minimize(comment *event) *Error {
	comment.hidden = strings.ToLower(w.input.text("classifier"))
	w.result = record{"isMinimized": true}
	return nil
}

func (w *write) unminimize(comment *event) *Error {
	comment.hidden, w.result = "", record{"isMinimized": false}
	return nil
}

func (w *write) deleteRef(b *branch) *Error {
	w.result = nil
	b.delete()
	return nil
}

func (w *write) lock(i *Item) *Error {
	if !i.locked {
		i.locked, i.lockReason = true, w.input.text("lockReason")
		i.log(locked, w.by, w.at).text = i.lockReason
	}
	return nil
}

func (w *write) unlock(i *Item) *Error {
	if i.locked {
		i.locked = false
		i.log(unlocked, w.by, w.at)
	}
	return nil
}
