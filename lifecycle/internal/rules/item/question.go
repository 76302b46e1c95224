package item

import (
	"regexp"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
)

// A Question is what a text asks, and of whom.
type Question struct {
	OfReader bool     // a question says "you", and names nobody
	Requests bool     // a request, such as "please rebase", names nobody
	Names    []string // the logins that a question names
}

// Asks reports whether the words ask something of the item's author.
func (q Question) Asks(it *Item) bool {
	return q.OfReader || q.Requests && it.Kind == PullRequest || glob.Listed(q.Names, it.Author.Login)
}

var (
	mention = regexp.MustCompile(`@([\w-]+)`)
	you     = regexp.MustCompile(`(?i)\byour?\b`)
)

func questionIn(shown *shownText) (q Question) {
	end := 0
	for line := range strings.Lines(shown.source) {
		end += len(line)
		asks, requests := strings.Contains(line, "?"), strings.Contains(strings.ToLower(line), "please")
		if !asks && !requests || line[0] == '>' || shown.covers(end-len(line)) {
			continue
		}
		names := mention.FindAllStringSubmatch(line, -1)
		for _, name := range names {
			q.Names = append(q.Names, name[1])
		}
		q.OfReader = q.OfReader || asks && names == nil && you.MatchString(line)
		q.Requests = q.Requests || requests && names == nil
	}
	return q
}
