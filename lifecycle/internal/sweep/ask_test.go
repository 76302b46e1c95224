package sweep_test

import (
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

const needsInfoLabel = "needs-info"

// A talk is what a bystander has noted of the questions to an item's author.
type talk struct {
	asked      bool // in words or in a review
	approvedAt time.Time

	labelledBy    item.Actor // with needs-info
	labelledAt    time.Time
	labelNoticed  bool
	labelAnswered bool
}

func (s *subject) waitsOnAuthor() bool {
	return s.asked || s.HasLabel(needsInfoLabel) && !s.labelAnswered || s.Draft && !maintains(s.Author)
}

// followTalk notes what the deed asks or answers.
func (s *subject) followTalk(d deed, now time.Time) {
	handsBack := d.speaks() || d.what == item.Edited || d.what == item.MadeReady
	switch {
	case d.what == item.Labeled && d.text == needsInfoLabel:
		s.labelledBy, s.labelledAt, s.labelAnswered, s.labelNoticed = d.who, now, false, false
	case d.kind == "push" && d.text != oldCommit && !s.isRebase(d), d.who == s.Author && handsBack:
		tidiesUp := !s.labelNoticed && d.who.Is(s.labelledBy) && now.Sub(s.labelledAt) <= time.Hour
		s.asked, s.labelAnswered = false, s.labelAnswered || !tidiesUp
	case !d.speaks() || !maintains(d.who) || strings.HasPrefix(d.text, "/"):
	case d.what == item.Approved:
		s.asked, s.approvedAt = false, now
	case d.what == item.Replied && now.Sub(s.approvedAt) <= item.StampSlack: // it came with the approval
	case d.text == asksChanges, d.text == opensThread, s.isAskedBy(d.text):
		s.asked = true
	case s.Kind == item.Issue:
		s.asked = false
	}
}

// isAskedBy reports whether a maintainer's words ask the author something.
func (s *subject) isAskedBy(words string) bool {
	if s.Author.App || s.Kind == item.Issue && maintains(s.Author) {
		return false
	}
	return words == askOfReader || words == askOfAna && s.Author == author ||
		words == askToRebase && s.Kind == item.PullRequest
}
