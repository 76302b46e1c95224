package lifecycle_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// Each of these messages is one word that starts with "Eigen".
const ownWords = `policy {stale: {message: EigenStale}, rotten: {message: EigenRotten}, ` +
	`close: {message: EigenClose}, revive: {message: EigenRevive}, ` +
	`reminders: [{name: r, after: 5d, message: EigenRemind}], ` +
	`messages: {lock-warning: EigenWarning, reopen-refused: EigenRefused, taken-back: EigenBack}, `

func TestWithItsOwnMessagesAProjectGetsNoWordOfTheReapers(t *testing.T) {
	var comments []string
	for _, lines := range [][]string{{
		ownWords + "lock: {after: 30d, message: EigenLock}}",
		"day 0 ana opens pr", "day 5 run -> remind", "day 90 run -> stale",
		"day 91 ana says Ja.", "day 91 run -> revive",
		"day 181 run -> stale", "day 211 run -> rotten", "day 241 run -> close",
		"day 242 bo says /reopen", "day 242 run -> reopen",
		"day 243 bo says /lifecycle frozen", "day 243 run -> freeze", "day 244 maint unlabels lifecycle/frozen",
		"day 244 ana says /close", "day 244 run -> close", "day 274 run -> lock",
	}, {
		ownWords + "mode: prow}",
		"day 0 ana opens issue", "day 90 run -> stale", "day 90 prow[bot] labels lifecycle/stale",
		"day 91 undo -> revive",
	}} {
		s := newStory(t)
		for _, s.line = range lines {
			s.play()
			// A reopening carries the reply that is posted if GitHub refuses it.
			if strings.HasSuffix(s.line, "/reopen") {
				s.policy.Self = s.Self.String()
				comments = append(comments, step.Decide(s.policy, *s.item, s.now).Writes[0].Body)
			}
		}
		comments = append(comments, s.comments...)
	}
	said := map[string]bool{}
	for line := range strings.Lines(strings.Join(comments, "\n")) {
		line = strings.TrimSpace(line)
		if line != "" && item.ParseMarker(line) == nil && item.ParseCommands(line) == nil {
			said[line] = true
		}
	}
	want := strings.Fields("EigenBack EigenClose EigenLock EigenRefused EigenRemind EigenRevive EigenRotten " +
		"EigenStale EigenWarning")
	if got := slices.Sorted(maps.Keys(said)); !slices.Equal(got, want) {
		t.Errorf("the comments hold %q, want only %q", got, want)
	}
}
