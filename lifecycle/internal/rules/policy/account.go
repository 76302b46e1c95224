package policy

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// An Audience is the set of people who may do something. The zero Audience is nobody.
type Audience struct{ Anyone, Author, Maintainers bool }

// String names the audience as the subject of a sentence.
func (who Audience) String() string {
	switch {
	case who.Anyone:
		return "anyone"
	case who.Author && who.Maintainers:
		return "the author or a maintainer"
	case who.Author:
		return "the author"
	case who.Maintainers:
		return "a maintainer"
	}
	return "nobody"
}

// IsBot reports whether the account is an App, or is listed under bots.
func (p *Policy) IsBot(a item.Actor) bool {
	// The list may give an ordinary account the suffix.
	return a.App || isAmong(item.Actor{Login: a.Login, App: true}, p.Bots...)
}

// IsMaintainer reports whether the tracker or the policy calls the account a maintainer. Nothing else decides that.
func (p *Policy) IsMaintainer(a item.Actor) bool { return a.Member || isAmong(a, p.Maintainers...) }

// ShowsMaintainer reports whether a maintainer is behind the event. It also goes by what only
// a maintainer can do, since GitHub tells membership only with a comment or a review.
func (p *Policy) ShowsMaintainer(e *item.Event, author item.Actor) bool {
	return p.IsMaintainer(e.Actor) || e.TakesRole(author)
}

// IsSelf reports whether the reaper acts as this account now.
func (p *Policy) IsSelf(a item.Actor) bool { return isAmong(a, p.Self) }

// IsListedReaper reports whether the account is listed under reapers.
func (p *Policy) IsListedReaper(a item.Actor) bool { return isAmong(a, p.Reapers...) }

// Admits reports whether the account is in the audience, on that item.
func (p *Policy) Admits(who Audience, a item.Actor, on *item.Item) bool {
	return who.Anyone || who.Author && a.Is(on.Author) || who.Maintainers && p.IsMaintainer(a)
}

// AudienceOf returns who may use the command.
func (p *Policy) AudienceOf(c item.Command) Audience {
	if c.Marks() || c.Closes() || c == item.CmdUnfreeze {
		return p.Advance
	}
	return p.Save
}

// isAmong keeps a user called "x" from passing for the App "x[bot]". It runs for every event, so lengths go first.
func isAmong(a item.Actor, names ...string) bool {
	n := len(a.Login)
	return n > 0 && slices.ContainsFunc(names, func(name string) bool {
		fits := len(name) == n ||
			a.App && len(name) == n+len(item.AppSuffix) && strings.EqualFold(name[n:], item.AppSuffix)
		return fits && strings.EqualFold(name[:n], a.Login)
	})
}
