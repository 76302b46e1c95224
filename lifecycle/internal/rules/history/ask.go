package history

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// TidyUpTime is how long whoever set a stage may go on working on the item without that being an answer.
const TidyUpTime = time.Hour

// Talk returns the item as its conversation leaves it, also under a policy whose selectors do not ask.
func (h *History) Talk() *policy.Subject {
	if h.Policy.HasSelectors() {
		return h.Subject
	}
	s := *h.Subject
	for _, a := range h.Acts {
		h.Observe(&s, a)
	}
	return &s
}

// Observe follows what an act means for selectors, apart from the item's own fields.
func (h *History) Observe(s *policy.Subject, a *Act) {
	switch {
	case a.Type == item.Labeled && a.Mark:
		s.OwnMarks = glob.Toggled(s.OwnMarks, a.Name, a.ForReaper)
		if glob.Listed(h.Policy.NeedsInfo.Labels, a.Name) {
			s.Labelled = policy.Ask{How: policy.ByLabel, By: a.Actor, At: a.At}
			s.LabelAnswered, s.Noticed, s.AskingLabels = false, false, glob.Toggled(s.AskingLabels, a.Name, true)
		}
	case a.Type == item.Unlabeled:
		s.AskingLabels = glob.Toggled(s.AskingLabels, a.Name, false)
	case a.Type == item.MadeDraft:
		s.DraftedAt = a.At
	case a.Marker != nil:
		s.Noticed = s.Noticed || a.Step().IsMark()
	case h.Answers(a):
		observeAnswer(s, a)
	case a.IsWord() && a.ByPerson() && h.Policy.IsMaintainer(a.Actor):
		h.observeMaintainer(s, a)
	}
}

// Answers reports whether the act is one with which the author answers an ask. A push is taken to be the author's.
func (h *History) Answers(a *Act) bool {
	handsBack := a.Type == item.Edited || a.Type == item.ReviewRequested || a.Type == item.MadeReady
	return a.IsPush() || (a.IsWord() || handsBack) && h.ByAuthor(a) && !a.Own
}

func observeAnswer(s *policy.Subject, a *Act) {
	// An issue form sets its label in the author's name, and the author may still be writing.
	tidiesUp := !s.Noticed && a.Actor.Is(s.Labelled.By) && a.At.Sub(s.Labelled.At) <= TidyUpTime
	answersLabel := !s.LabelAnswered && !tidiesUp && !a.At.Before(s.Labelled.At)
	endsDraft := a.Type == item.MadeReady && !s.ByMaintainer
	if s.Asked.How != "" || endsDraft || answersLabel && (s.HasNeedsInfo() || len(s.AskingLabels) > 0) {
		s.AnsweredAt = a.At
	}
	s.Asked, s.LabelAnswered, s.Settled = policy.Ask{}, s.LabelAnswered || answersLabel, when.Later(s.Settled, a.At)
	if a.IsWord() || a.IsPush() {
		s.LastWord = when.Later(s.LastWord, a.At)
	}
	if a.IsPush() {
		s.ApprovedAt = time.Time{}
	}
}

// observeMaintainer takes in a comment or a review by a maintainer who is not the author.
func (h *History) observeMaintainer(s *policy.Subject, a *Act) {
	approves := a.Type == item.Approved || a.Text.Approves && !a.AsksChanges
	if a.Text.OnlyCommands && !approves && h.howAsks(s, a) == "" {
		return // such as /ok-to-test, which is said to a robot
	}
	s.MaintainerSpoke, s.LastWord, s.AnsweredAt = true, a.At, time.Time{}
	if s.Kind == item.PullRequest && (approves || a.AsksChanges) {
		if s.ApprovedAt = (time.Time{}); approves && !a.Outdated {
			s.ApprovedAt = a.At
		}
	}
	h.followAsk(s, a, approves)
}

// followAsk lets a maintainer's words make an ask, or end one.
func (h *History) followAsk(s *policy.Subject, a *Act, approves bool) {
	switch how := h.howAsks(s, a); {
	case approves, a.Outdated: // The author has pushed since an outdated one.
		if !approves && (how != "" || s.Asked.How != "") {
			s.AnsweredAt = a.At // nothing shows how much later that was
		}
		s.Asked, s.Settled, s.Passed = policy.Ask{}, a.At, a.At.Add(item.StampSlack)
	case a.Type == item.Replied && !a.At.After(s.Passed):
	case how != "":
		s.Asked, s.Settled = policy.Ask{How: how, By: a.Actor, At: a.At, URL: a.URL}, a.At
	case s.Kind == item.Issue:
		s.Asked, s.Settled = policy.Ask{}, a.At
	}
}

// howAsks returns how a maintainer's comment or review asks something of the author, or "" if it does not.
func (h *History) howAsks(s *policy.Subject, a *Act) policy.AskKind {
	switch {
	case a.AsksChanges, a.OpensThread:
		return policy.InReview
	case h.HeedsWords() && a.Text.Question.Asks(&s.Item):
		return policy.InWords
	}
	return ""
}

// HeedsWords reports whether words can be an ask on this item.
// A robot cannot answer them, and a maintainer's issue is the project's own.
func (h *History) HeedsWords() bool {
	return !h.Opening.Bot && (h.Item.Kind == item.PullRequest || !h.Subject.ByMaintainer)
}
