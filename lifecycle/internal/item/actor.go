package item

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

// AppSuffix ends the name by which people know an App.
const AppSuffix = "[bot]"

// String returns the name by which people know the account.
func (a Actor) String() string {
	switch {
	case a.Login == "":
		return "a deleted account"
	case a.App:
		return a.Login + AppSuffix
	}
	return a.Login
}

// SameAccount never holds between deleted accounts: nothing shows that they were one.
func SameAccount(a, b Actor) bool {
	return a.Login != "" && a.App == b.App && strings.EqualFold(a.Login, b.Login)
}
