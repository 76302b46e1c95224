package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A remedy is what to do about a failure. This file sorts those that GitHub and the network report.
type remedy int

const (
	giveUp     remedy = iota // on this item or repository
	retry                    // the same request, after a pause
	askForLess               // or retry, if there is no less
	wait                     // for a rate limit
	signInAnew               // or stop, if the credentials are simply wrong
	stop                     // the setup is wrong
)

type failure struct {
	remedy    remedy
	message   string
	cause     error // a [Cause] or a [tracker.Denied], if it is known
	forbidden bool
	oversized bool
	after     time.Duration // how long the server says to wait; 0 if it does not
	resets    time.Duration // when a primary limit ends, though the headers show points left
}

func (f *failure) Error() string { return f.message }

func (f *failure) Unwrap() error { return f.cause }

// TooHeavy reports whether a smaller request may succeed where this one failed.
func TooHeavy(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.remedy == askForLess
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

var secondaryLimit = []string{"secondary rate limit", "abuse detection", "submitted too quickly"}

// unknownToSchema are GitHub's words for a type, or a value of an enum, that it does not have.
var unknownToSchema = []string{"no such type", "unknown type", "to be one of"}

// sendFailure sorts an error that came in place of a reply.
func sendFailure(err error) *failure {
	if record, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(record.RecordHeader[:]) == "HTTP/" {
		err = http.ErrSchemeMismatch
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	switch {
	case errors.Is(err, errOtherHost):
		return &failure{remedy: stop, message: errOtherHost.Error()}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		const advice = "check --graphql-url, or name the server's CA in SSL_CERT_FILE: "
		return &failure{remedy: stop, cause: BadSignIn, message: advice + err.Error()}
	case errors.Is(err, errTooLarge):
		return &failure{remedy: askForLess, message: errTooLarge.Error(), oversized: true}
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{remedy: askForLess, message: "GitHub did not answer in time"}
	}
	// Once it is connected, GitHub also ends a heavy request by cutting it off.
	f := &failure{remedy: askForLess, cause: Unreachable, message: "no answer from GitHub: " + err.Error()}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op != "read" && op.Op != "write" {
		f.remedy = retry
	}
	return f
}

const refusedCredentials = "GitHub refused the credentials; check the token, or the App's id and key"

// statusCutOff is what GitHub's proxy answers when the request was dropped on its way.
const statusCutOff = 499

// statusFailure sorts a reply by its HTTP status.
func (x *exchange) statusFailure() *failure {
	var body struct{ Message string }
	_ = json.Unmarshal(x.body, &body) // it may be a proxy's HTML
	said := fmt.Sprintf("HTTP %d: %s", x.status, x.quote(cmp.Or(body.Message, http.StatusText(x.status), "no message")))
	f := &failure{message: said, cause: causeIn(said)}
	switch status := x.status; {
	case status == http.StatusUnauthorized:
		f.remedy, f.cause, f.message = signInAnew, BadSignIn, refusedCredentials+" ("+said+")"
	case status == http.StatusTooManyRequests, mentions(string(x.body), secondaryLimit...),
		status == http.StatusServiceUnavailable && x.waitAsked() > 0,
		status == http.StatusForbidden && (x.waitAsked() > 0 || mentions(body.Message, "rate limit")):
		f.remedy, f.after = wait, x.waitAsked()
	case status == http.StatusForbidden:
		f.forbidden = true
	case status == http.StatusBadGateway, status == http.StatusGatewayTimeout, status == statusCutOff:
		f.remedy = askForLess
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout,
		status < http.StatusMultipleChoices:
		f.remedy = retry
	case status < http.StatusBadRequest:
		f.remedy, f.cause = stop, BadSignIn
		f.message = "the server redirects, and credentials follow no redirect; check --graphql-url (" + said + ")"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		f.remedy, f.cause = stop, BadSignIn
		f.message = "no GitHub API answers at that address; check --graphql-url (" + said + ")"
	}
	return f
}

// wholeFailure sorts a reply with status 200. It returns nil if the data can
// be used, apart from the pieces that the faults point to.
func (x *exchange) wholeFailure(all []Fault, hasData bool) *failure {
	for _, f := range all {
		sorted := &failure{message: x.quote(f.Message)}
		switch {
		case f.says(secondaryLimit...):
			sorted.remedy, sorted.after = wait, x.waitAsked()
		case strings.HasPrefix(f.Type, "RATE_LIMIT"), f.says("api rate limit"):
			sorted.remedy, sorted.after, sorted.resets = wait, x.waitAsked(), x.untilReset()
		case f.Type == "RESOURCE_LIMITS_EXCEEDED", f.Type == "MAX_NODE_LIMIT_EXCEEDED",
			f.says("resource limits", "timeout on validation", "something went wrong"):
			sorted.remedy = askForLess
		case f.Type == "SERVICE_UNAVAILABLE", f.Type == "INTERNAL":
			sorted.remedy = retry
		case f.says("doesn't exist on type"), f.Type == "" && f.says(unknownToSchema...):
			sorted.remedy, sorted.cause = stop, TooOld
			sorted.message = "this server is too old for a key that the policy uses: " + sorted.message
		default:
			continue
		}
		return sorted
	}
	switch {
	case hasData:
		return nil
	case x.waitAsked() > 0:
		return &failure{remedy: wait, after: x.waitAsked(), message: "the rate limit is spent"}
	case len(all) == 0:
		return &failure{remedy: retry, message: "GitHub's reply lacks what was asked for"}
	case all[0].Type == "" && !all[0].refuses():
		return &failure{remedy: retry, message: x.quote(all[0].Message), cause: all[0].cause}
	}
	return &failure{message: x.quote(all[0].Message), forbidden: all[0].Forbids(), cause: all[0].cause}
}

// waitAsked returns how long the headers say to wait, or 0.
func (x *exchange) waitAsked() time.Duration {
	if seconds, err := strconv.ParseUint(x.header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	if left, ok := x.pointsLeft(); ok && left == 0 {
		return x.untilReset()
	}
	return 0
}

func (x *exchange) pointsLeft() (int, bool) {
	left, err := strconv.Atoi(x.header.Get("X-Ratelimit-Remaining"))
	return left, err == nil
}

// untilReset goes by the server's clock where it can, since this machine's may be off.
func (x *exchange) untilReset() time.Duration {
	reset, err := strconv.ParseInt(x.header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(x.header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset, 0).Sub(now), time.Second)
}

// quote makes the server's words fit to pass on: short, and without the credential.
func (x *exchange) quote(message string) string {
	const longest = 300
	message = hide(x.sent, message)
	if runes := []rune(message); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return message
}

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
	Refused     Cause = "the token may not ask that"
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

// ErrHole is why a piece of a reply is missing if GitHub does not say.
var ErrHole = errors.New("GitHub's reply has a hole in it")

// A Fault is one entry of a reply's "errors".
type Fault struct {
	Type    string
	Message string
	Path    []json.RawMessage

	cause error // as that of a failure
}

func (f Fault) Error() string { return f.Message }

func (f Fault) Unwrap() error { return f.cause }

func (f Fault) says(phrases ...string) bool { return mentions(f.Message, phrases...) }

// Forbids reports whether a permission is lacking.
func (f Fault) Forbids() bool {
	return f.Type == "FORBIDDEN" || f.Type == "INSUFFICIENT_SCOPES" || f.says("not accessible by", "permission")
}

// GitHub does not document the types of these refusals, so their words tell them.

// Archived reports whether a write was refused because its repository is archived.
func (f Fault) Archived() bool { return f.says("archived") }

// Seals reports whether the item takes no comment.
func (f Fault) Seals() bool { return f.Archived() || f.says("is locked", "more than 2500 comments") }

var becameDiscussion = regexp.MustCompile(`(?i)(cannot be modified|converted|transferred).*\bdiscussion`)

// BecameDiscussion reports whether a write was refused because its issue is a discussion now.
func (f Fault) BecameDiscussion() bool { return becameDiscussion.MatchString(f.Message) }

func (f Fault) refuses() bool {
	return f.Forbids() || f.Seals() || f.BecameDiscussion() ||
		f.says("is too long", "more than 100 labels", "could not open the pull request")
}

// NotFound reports whether what was asked for does not exist.
func (f Fault) NotFound() bool { return f.Type == "NOT_FOUND" }

// Faults are the errors that came beside usable data, with their paths cut
// down to the piece of the reply that is being looked at.
type Faults []Fault

// Under returns the faults inside the named field, and those that have no path.
func (all Faults) Under(field string) Faults { return all.narrow(strconv.Quote(field)) }

// At is Under for an entry of a list.
func (all Faults) At(index int) Faults { return all.narrow(strconv.Itoa(index)) }

func (all Faults) narrow(step string) Faults {
	var inside Faults
	for _, f := range all {
		switch {
		case len(f.Path) == 0:
			inside = append(inside, f)
		case string(f.Path[0]) == step:
			f.Path = f.Path[1:]
			inside = append(inside, f)
		}
	}
	return inside
}

// Outside drops the faults inside the named field.
func (all Faults) Outside(field string) Faults {
	return slices.DeleteFunc(slices.Clone(all), func(f Fault) bool {
		return len(f.Path) > 0 && string(f.Path[0]) == strconv.Quote(field)
	})
}

// UnlessExplained drops the faults that have no path if the reply shows a hole, since they are then about that hole.
// With no hole to explain them, they count against every part of the reply.
func (all Faults) UnlessExplained(showsHole bool) Faults {
	if !showsHole {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(f Fault) bool { return f.Path == nil })
}

// IsAt reports whether the fault's path ends in that field.
func (f Fault) IsAt(field string) bool {
	return len(f.Path) > 0 && string(f.Path[len(f.Path)-1]) == strconv.Quote(field)
}

// Err returns the first fault that makes the piece unusable, or nil. An event's deleted label does not.
func (all Faults) Err() error {
	for _, f := range all {
		ofDeletedLabel := (f.IsAt("label") || f.says("labeledevent.label")) && !f.Forbids()
		if !ofDeletedLabel {
			return f
		}
	}
	return nil
}

// Explain returns why a piece of the reply is missing.
func (all Faults) Explain() error { return cmp.Or(all.Err(), ErrHole) }

// deniedAt says what a token lacks if it is refused a field, by the field's key in a reply.
var deniedAt = map[string]tracker.Denied{
	"issues": tracker.DeniedIssues, "latestIssues": tracker.DeniedIssues,
	"pullRequests": tracker.DeniedPulls, "latestPulls": tracker.DeniedPulls, "reviewThreads": tracker.DeniedPulls,
	"commit": tracker.DeniedCommits, "reviewed": tracker.DeniedCommits,
	"headRef": tracker.DeniedCommits, "defaultBranchRef": tracker.DeniedCommits,
	"linkedPRs":     tracker.DeniedLinkedPulls,
	"file":          tracker.DeniedFiles,
	"fileBranch":    tracker.DeniedFiles,
	"timelineItems": tracker.DeniedSomething, // which event was refused is unknown
}

// namePermissions adds the remedy to each refusal of a read, since GitHub's words name no permission.
func namePermissions(all Faults, failed *failure) {
	const refusal = "not accessible by"
	for i, f := range all {
		if f.says(refusal) {
			all[i].cause, all[i].Message = f.denied(), fmt.Sprintf("%v (%s)", f.denied(), f.Message)
		}
	}
	if failed != nil && mentions(failed.message, refusal) {
		denied := tracker.DeniedSomething
		if len(all) > 0 {
			denied = all[0].denied()
		}
		failed.cause, failed.message = denied, fmt.Sprintf("%v (%s)", denied, failed.message)
	}
}

// denied goes by the innermost field of the fault's path that needs one.
func (f Fault) denied() tracker.Denied {
	for _, step := range slices.Backward(f.Path) {
		if denied := deniedAt[strings.Trim(string(step), `"`)]; denied != "" {
			return denied
		}
	}
	return tracker.DeniedSomething
}
