package transport

import (
	"errors"
	"strings"
)

// A Cause is a kind of failure that a person can mend. [errors.As] finds it in an error that has one.
type Cause string

// The causes.
const (
	BadSignIn   Cause = "the credentials or the address are wrong"
	NeedsSSO    Cause = "the token is not authorised for single sign-on"
	Unreachable Cause = "the server does not answer"
	TooOld      Cause = "the server's schema lacks a field"
	RateLimited Cause = "a rate limit outlasts the run"
	NotFound    Cause = "there is no such thing"
)

func (c Cause) Error() string { return string(c) }

// causeIn goes by GitHub's words. They quote the name that was not found, and a name may hold any word.
func causeIn(message string) error {
	switch {
	case mentions(message, "could not resolve"):
		return NotFound
	case mentions(message, "saml"):
		return NeedsSSO
	}
	return nil
}

// LacksField reports whether the query failed because the server's schema has none of that name.
func LacksField(err error, name string) bool {
	return errors.Is(err, TooOld) && strings.Contains(err.Error(), "'"+name+"'")
}
