package githubtest

import "cmp"

// An Actor is an account. The zero Actor is a deleted one.
type Actor struct {
	Login       string
	Bot         bool
	Association string // NONE if empty
	CanPush     bool   // whatever its association shows
}

// User returns a person from outside the project.
func User(login string) Actor { return Actor{Login: login} }

// Member returns a member of the repository's organisation.
func Member(login string) Actor { return Actor{Login: login, Association: "MEMBER"} }

// Bot returns an App's account. The login has no "[bot]".
func Bot(login string) Actor { return Actor{Login: login, Bot: true} }

func (a Actor) association() string { return cmp.Or(a.Association, "NONE") }

func (a Actor) typename() string {
	if a.Bot {
		return "Bot"
	}
	return "User"
}

func (a Actor) resolve(_ *execution, name string, _ arguments) any {
	switch name {
	case "login":
		return a.Login
	case "id":
		return accountPrefix + a.fullLogin()
	}
	return unmodelled{}
}

// accountPrefix and a full login make an account's id.
const accountPrefix = "U_"

// fullLogin has the suffix that a bot has as the viewer, and lacks as an author.
func (a Actor) fullLogin() string {
	if a.Bot {
		return a.Login + "[bot]"
	}
	return a.Login
}

func (a Actor) asViewer() record {
	return record{"login": a.fullLogin(), "id": accountPrefix + a.fullLogin()}
}
