package sweep_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A subject is an item, and what a bystander has noted about it without the rules' help.
type subject struct {
	item.Item
	talk
	posted  []string // the reaper's comments
	changes []change

	lastSign     time.Time // of life, of a kind that counts
	lastOldPush  time.Time // it counts only against a close
	unlocked     time.Time // it restarts every wait but the first
	askedToClose bool
	movedByHand  bool // someone has set a stage, by label or by command
	frozen       bool
	setBy        item.Actor // who last set a stage in P9
	setAt        time.Time

	noticed        time.Time // the latest stale or rotten notice since the item was last opened
	notice         string
	closeNoticed   bool // there is a closing notice since that one
	actedSince     bool // a person has acted since the closing notice
	closedAt       time.Time
	closedIdle     bool // the reaper made the close, for inactivity
	closedByReaper bool // or by Prow, for the reaper
	askedToReopen  bool
	reopenedAt     time.Time              // by the reaper
	protests       bool                   // the author has had the last word with the maintainers since the close
	assigneeSeen   time.Time              // the latest assignment, or activity of an assignee
	remindedAt     map[string][]time.Time // it is replaced, never changed, since copies share it
	lastDeed       time.Time
	lastSaid       string // the step of the reaper's last comment, until anything else happens

	// read is the subject as the reaper last had to read it. settled is the same, or as its last write left it.
	read, settled *subject
}

// A change is one to a field that selectors test.
type change struct {
	at            time.Time
	before, after *subject
}

// copy shares the history, so it serves only to be looked at.
func (s *subject) copy() *subject {
	c := *s
	return &c
}

// twin has a history of its own.
func (s *subject) twin() *subject {
	c := s.copy()
	c.Events, c.posted, c.changes = slices.Clone(s.Events), slices.Clip(s.posted), slices.Clip(s.changes)
	return c
}

// idleSince returns the latest sign of life or change of rule.
func (c terms) idleSince(s *subject) time.Time {
	for _, change := range slices.Backward(s.changes) {
		if change.at.After(s.lastSign) && c.restarts(change.before, change.after) {
			return change.at
		}
	}
	return s.lastSign
}

func (w *world) do(s *subject, d deed) {
	w.t.Logf("%s #%d %s %s %q", stamp(w.now), s.Number, d.who, d.what, d.text)
	before := s.copy()
	s.enact(d, w.now)
	if d.speaks() {
		w.tellProw(s, d.who, d.text)
	}
	s.followTalk(d, w.now)
	w.noteSigns(before, s, d)
	w.noteOrders(s, d)
	w.noteFields(before, s)
}

// isRebase reports whether a robot pushes to a pull request that is not its own.
func (s *subject) isRebase(d deed) bool { return d.kind == "push" && d.who.App && d.who != s.Author }

// texts holds what the few texts of deeds say, since reading them is slow.
var texts sync.Map

func parsed(words string) item.Text {
	text, known := texts.Load(words)
	if !known {
		text, _ = texts.LoadOrStore(words, item.ParseText(words))
	}
	return text.(item.Text)
}

// enact changes the item as GitHub would.
func (s *subject) enact(d deed, now time.Time) {
	e := item.Event{Type: d.what, At: now, Actor: d.who, Name: d.text}
	switch {
	case d.speaks():
		e.Name, e.Text = "", parsed(d.text)
		e.AsksChanges, e.OpensThread = d.text == asksChanges, d.text == opensThread
	case d.what == item.Related:
		s.OpenBlockers++
	case d.what == item.Unblocked:
		s.ClosedBlockers += s.OpenBlockers
	case d.kind == "push":
		head := fmt.Sprintf("%012d", len(s.Events))
		if d.what == item.ForcePushed {
			e.Before, e.After = s.Head, head
		}
		s.Head = head
	}
	if d.text == oldCommit {
		e.At, s.UpdatedAt = s.CreatedAt, now
		s.Events = slices.Clone(s.Events) // it goes in among those that copies share
	}
	if s.isRebase(d) {
		s.Events = slices.Clone(s.Events) // copies share them
		for i, old := range s.Events {
			if old.Type == item.Committed {
				s.Events[i].At, s.Events[i].Written = now, cmp.Or(old.Written, old.At)
			}
		}
		slices.SortStableFunc(s.Events, func(a, b item.Event) int { return a.At.Compare(b.At) })
	}
	s.Apply(e)
}

// noteSigns notes what the deed means for the item's waits.
func (w *world) noteSigns(before, s *subject, d deed) {
	switch counts := w.counts(before, d); {
	case counts && d.text == oldCommit:
		s.lastOldPush = w.now
	case counts, !s.Closed && (d.what == item.FixMerged || d.what == item.Unblocked && !s.movedByHand):
		s.lastSign = w.now
	case d.what == item.Unlocked:
		s.unlocked = w.now
	}
	acts := d.byPerson() && d.what != item.FixMerged && d.what != item.Unblocked
	s.actedSince, s.lastSaid, s.lastDeed = s.actedSince || acts, "", w.now
	if d.what == item.Assigned || d.kind != "" && slices.Contains(s.Assignees, d.who.Login) {
		s.assigneeSeen = w.now
	}
	if d.speaks() && d.byPerson() && d.what != item.Approved && (d.who == s.Author || maintains(d.who)) {
		s.protests = d.who == s.Author && s.Closed
	}
}

// maySave reports whether the policy lets the account give the commands that save the item.
func (c terms) maySave(s *subject, who item.Actor) bool {
	return who != reporter &&
		(c.save == "anyone" || c.save == "author" && who == s.Author || c.save == "maintainers" && maintains(who))
}

// noteOrders notes what the deed asks for, by command or by label.
func (w *world) noteOrders(s *subject, d deed) {
	s.askedToReopen = s.askedToReopen || d.text == "/reopen" || d.what == item.Commented && w.reopen != ""
	switch {
	case d.text == "/close":
		s.askedToClose = true
	case d.text == "/lifecycle frozen" && !w.prow && w.maySave(s, d.who),
		d.text == policy.FrozenLabel && d.what == item.Labeled:
		s.frozen = w.freeze
	case d.text == "/remove-lifecycle frozen", d.text == policy.FrozenLabel:
		s.frozen = false
	case strings.HasPrefix(d.text, "/lifecycle "), isMark(d.text) && d.what == item.Labeled && d.who != prow:
		s.movedByHand = true
	}
}

// A stamp is a time for the log, which is worded only if a case fails.
type stamp time.Time

func (s stamp) String() string { return time.Time(s).Format(time.DateTime) }

// noteFields notes what a deed or a write has done to the item's own fields.
func (w *world) noteFields(before, s *subject) {
	switch {
	case s.Closed && !before.Closed:
		s.closedAt, s.askedToClose, s.protests, s.closedIdle = w.now, false, false, false
		by := s.Events[len(s.Events)-1].Actor
		s.closedByReaper = by == w.Self || by.App && s.closeNoticed || by == prow
	case before.Closed && !s.Closed:
		s.lastSign, s.noticed, s.closeNoticed = w.now, time.Time{}, false
		if s.askedToReopen = false; s.Events[len(s.Events)-1].Actor == w.Self {
			s.reopenedAt = w.now
		}
		s.BranchID, s.BranchKept = "", "" // a deleted branch has been restored
	case len(s.Labels) != len(before.Labels), len(s.Assignees) != len(before.Assignees),
		s.Milestone != before.Milestone, s.Draft != before.Draft:
		s.changes = append(s.changes, change{w.now, before, s.copy()})
	}
}

var (
	markerStep  = regexp.MustCompile(`^<!-- reaper:v1 step=(\w+)(?: name=(\w+))?`)
	markerClose = regexp.MustCompile(` close=(\w+)`)
	closingDay  = regexp.MustCompile(`closed on (\d{4}-\d\d-\d\d)`)
)

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// announced returns the step that a comment announces, and a reminder's name.
func announced(body string) (step, name string) {
	if m := markerStep.FindStringSubmatch(lastLine(body)); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

// stepOf returns the step that a write announces, or "".
func stepOf(write step.Write) string {
	st, _ := announced(write.Body)
	return either(write.Op == step.OpComment, st, "")
}

// promised returns the time to closing in a notice's marker, and the closing day in its words.
func promised(notice string) (time.Duration, string) {
	closes, date := markerClose.FindStringSubmatch(notice), closingDay.FindStringSubmatch(notice)
	if closes == nil || date == nil {
		return forever, ""
	}
	return wait(closes[1]).length(), date[1]
}

func (w *world) noteWrite(before, s *subject, write step.Write) {
	w.written = append(w.written, written{s.Number, write})
	w.noteFields(before, s)
	s.closedIdle = s.closedIdle || s.Closed && !before.Closed && before.closeNoticed && !before.askedToClose
	s.lastSaid = ""
	if write.Op == step.OpDeleteBranch && !s.Closed {
		s.BranchKept = "" // an open pull request has a branch, so whoever reopened it restores that
	}
	if write.Op != step.OpComment {
		return
	}
	step, name := announced(write.Body)
	s.posted = append(s.posted, write.Body)
	if w.now.Sub(s.lastDeed) >= 5*time.Minute { // or else the deed may count as one after the comment
		s.lastSaid = step + name
	}
	switch step {
	case "stale", "rotten":
		s.noticed, s.notice, s.closeNoticed, s.labelNoticed = w.now, write.Body, false, true
	case "remind":
		times := map[string][]time.Time{}
		maps.Copy(times, s.remindedAt)
		times[name], s.remindedAt = append(slices.Clip(times[name]), w.now), times
	case "close":
		s.closeNoticed, s.actedSince = true, false
	}
	w.tellProw(s, w.Self, write.Body)
}

// A prowCommand is one that Prow has yet to answer.
type prowCommand struct {
	number int
	who    item.Actor
	line   string
}

func (w *world) tellProw(s *subject, who item.Actor, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if w.prow && strings.HasPrefix(line, "/") {
			w.forProw = append(w.forProw, prowCommand{s.Number, who, line})
		}
	}
}

func (w *world) prowAnswers(does bool) {
	for _, c := range either(does, w.forProw, nil) {
		w.obeyAsProw(w.subjects[c.number-1], c)
	}
	w.forProw = nil
}

func (w *world) obeyAsProw(s *subject, c prowCommand) {
	label := func(stage string, on bool) {
		if name := "lifecycle/" + stage; s.HasLabel(name) != on {
			w.do(s, deed{prow, either(on, item.Labeled, item.Unlabeled), name, ""})
		}
	}
	trusted := c.who == s.Author || maintains(c.who) || c.who == w.Self
	switch command, stage, _ := strings.Cut(c.line, " "); {
	case command == "/lifecycle" && s.HasLabel("lifecycle/"+stage): // so another lifecycle label stays too
	case command == "/lifecycle" && (stage != "frozen" || s.Kind == item.Issue):
		for _, other := range []string{"stale", "rotten", "frozen"} {
			if other != stage {
				label(other, false)
			}
		}
		label(stage, true)
	case command == "/remove-lifecycle" && stage != "":
		label(stage, false)
	case command == "/close" && trusted && !s.Closed:
		w.do(s, deed{who: prow, what: item.WasClosed})
	case command == "/reopen" && trusted && s.Closed:
		w.do(s, deed{who: prow, what: item.Reopened})
	}
}
