package lifecycle

import (
	"strings"
)

// An Actor is an account that did something. The zero Actor is a deleted
// account, which counts as a person.
type Actor struct {
	Login  string // without a "[bot]" suffix
	App    bool   // the tracker itself calls it a bot
	Member bool   // an owner, member or collaborator, where the tracker says
}

const appSuffix = "[bot]"

// String returns the name by which people know the account.
func (a Actor) String() string {
	switch {
	case a.Login == "":
		return "a deleted account"
	case a.App:
		return a.Login + appSuffix
	}
	return a.Login
}

// is never holds between deleted accounts: nothing shows that they were one.
func (a Actor) is(b Actor) bool {
	return a.Login != "" && a.App == b.App && strings.EqualFold(a.Login, b.Login)
}

// answersTo keeps a user called "x" from passing for the app "x[bot]".
func (a Actor) answersTo(name string) bool {
	login, app := cutAppSuffix(name)
	return a.Login != "" && strings.EqualFold(a.Login, login) && (a.App || !app)
}

func cutAppSuffix(name string) (login string, found bool) {
	if n := len(name) - len(appSuffix); n >= 0 && strings.EqualFold(name[n:], appSuffix) {
		return name[:n], true
	}
	return name, false
}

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
