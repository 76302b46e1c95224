// Package tracker is what a sweep asks of the place that holds the items: GitHub, a snapshot, or memory.
package tracker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A Source is where items are read from. An error from List or Read means that
// nothing more can be read; lesser failures go to the callbacks, which may be
// called from several goroutines at once.
type Source interface {
	// List hands over each item that the query names. A history may be partial.
	List(ctx context.Context, query Query, sink Sink) error
	// Read hands over the whole history of each item, or why there is none.
	Read(ctx context.Context, keys []Key, reserve Reserve, found Found) error
	// Role asks what an account may do in a repository. The error is an [ErrNoRoles] if the source will not tell.
	// Any other that is not [Fatal] may pass by the next run.
	Role(ctx context.Context, repo, login string) (item.Role, error)
	Usage() result.Usage
}

// ErrNoRoles is the class of a refusal to tell a role, which asking again will not mend.
var ErrNoRoles = errors.New("roles cannot be seen")

// A Found receives an item's whole history, or why there is none.
type Found = func(Key, item.Item, error)

// A Tracker is a Source that can be written to.
type Tracker interface {
	Source
	// Afford returns an [ErrReserve] unless the points that are left cover those writes and that many calls of Reread.
	Afford(ctx context.Context, key Key, writes []step.Write, rereads int) error
	// Reread waits until that many writes may be sent, and then reads the whole item.
	// If the error is a [BranchUnchecked], the item is whole all the same.
	Reread(ctx context.Context, key Key, writes int) (item.Item, error)
	// Write makes the writes in order until one fails, and returns those known to be made.
	Write(ctx context.Context, it item.Item, writes []step.Write) ([]step.Write, error)
}

// A Query says which items to list, and what to read of each.
type Query struct {
	Scope target.Scope
	Facts policy.Facts
	// OptionalFacts lets the source leave out facts that it lacks, rather than fail.
	OptionalFacts bool

	// Kind, unless it is empty, is the only kind of item that is wanted. An item
	// that a target names by its number is listed whatever its kind.
	Kind item.Kind

	// Closed asks for every closed item too.
	Closed bool
	// OpenedSince, unless it is nil, lets the source leave out the items opened before the time that it returns.
	OpenedSince func(now time.Time) time.Time
	// Without Closed, and unless ClosedWithin is 0, the source adds the closed items on
	// which someone may have spoken in that time, whatever their labels.
	ClosedWithin time.Duration
	// Branches asks about the branches of pull requests that were closed in that
	// time. The source adds those that still have one, and sets BranchID or BranchKept.
	Branches bool

	// UpdatedSince, unless it is nil, asks for exactly the items that were updated at or after
	// the time that it returns, open or closed. It is called with the source's own time.
	// Closed, ClosedWithin and Branches then add nothing.
	UpdatedSince func(now time.Time) time.Time
	// Quick lets the source miss some of those items: it may find them in an index, which
	// may lag, and where points are short it may keep to those on which people spoke last.
	Quick bool

	// RepoFile, unless it is empty, is the path of a file to read from each repository's default branch.
	RepoFile string
	// ForRepo, unless it is nil, is called once for each repository in scope, before
	// Begin and before any of its items are read. Calls do not overlap.
	ForRepo func(repo string, file RepoFile) RepoNeeds

	// LockDue, unless it is nil, reports whether an item that a [policy.LockSearch] found is due a lock, or may be
	// for all that a partial history shows. It is called after Begin. Calls may overlap.
	LockDue func(*item.Item) bool
	// MostLocks lets the source stop searching once about that many are due. It then warns.
	MostLocks int

	Reserve Reserve
}

// A RepoFile is a repository's own policy file. The zero RepoFile is one that is absent.
type RepoFile struct {
	Exists bool
	Text   string
	Err    error // why it is not known what the file holds, or whether there is one
}

// RepoNeeds is what one repository's policy asks of a source, beyond the query.
type RepoNeeds struct {
	Skip bool // list none of its items
	// Ignored are kinds of item to leave out, unless a target names the item by its number.
	Ignored []item.Kind
	Facts   policy.Facts // if the source lacks one of these, only this repository fails
	// Locks asks for closed items that are not locked. An index may find them, since a miss only delays the lock.
	Locks []policy.LockSearch
}

// LacksFacts is the problem of a repository whose policy needs facts that the source lacks.
func LacksFacts(lacking policy.Facts, why string) error {
	return fmt.Errorf("its policy uses %s, and %s", strings.Join(keysOf(lacking), " and "), why)
}

// FactKeys names facts by the selector keys that need them, in alphabetical order.
func FactKeys(facts policy.Facts) []string { return slices.Sorted(slices.Values(keysOf(facts))) }

func keysOf(facts policy.Facts) (names []string) {
	for _, key := range policy.SelectorKeys() {
		if facts&key.Needs != 0 {
			names = append(names, key.Name)
		}
	}
	return names
}

// Wants reports whether items of that kind are to be listed.
func (q Query) Wants(kind item.Kind) bool { return q.Kind == "" || q.Kind == kind }

// A Sink receives a listing. Begin comes first, and once.
type Sink struct {
	Begin   func(Survey)
	Item    func(item.Item)
	Problem func(target string, err error)
	Warn    func(warning string) // for what is not known at Begin; only a query with LockDue needs it
	// Paused, unless it is nil, is called if the search for locks stops at MostLocks.
	Paused func(MoreLocks)
}

// MoreLocks goes on with a search for locks, outside the repositories to skip, and hands what it finds to the same
// sink. If it stops short again, it calls Paused again.
type MoreLocks = func(ctx context.Context, skip map[string]bool) error

// A Survey is what a source knows before it lists.
type Survey struct {
	Self     string // the account that it acts as
	Items    int    // about how many are to come; 0 if unknown
	Lacking  policy.Facts
	Warnings []error
}

// BranchGone is the [item.Item.BranchKept] of a pull request whose branch no longer exists.
const BranchGone = "it is gone already"

// A Key finds an item again.
type Key struct{ ID, Repo string }

// KeyOf returns an item's key.
func KeyOf(it *item.Item) Key { return Key{it.ID, it.Repo} }

// What a Tracker's errors may be, by [errors.Is]. Any other error fails one item.
var (
	// ErrStop ends the run.
	ErrStop = errors.New("the run cannot go on")
	// ErrSetup ends the run, for wrong credentials, a wrong address or input that does not suit.
	ErrSetup = errors.New("the setup is wrong")
	// ErrWaited means that a rate limit was waited out, and the next write was not made.
	ErrWaited = errors.New("a rate limit came between the read and the write")
	// ErrUncertain means that the next write may or may not have been made.
	ErrUncertain = errors.New("the write's fate is unknown")
	// ErrForbidden means that the repository refuses writes to items of this kind.
	ErrForbidden = errors.New("permission is lacking")
	// ErrSealed means that the item turns out to be locked, full or archived. It is no failure.
	ErrSealed = errors.New("it takes no writes")
	// ErrCannotReopen means that the pull request cannot be reopened by anyone.
	ErrCannotReopen = errors.New("it cannot be reopened")
)

// Classed returns err with its own words, for which errors.Is also finds class. "%.0w" prints nothing.
func Classed(class, err error) error { return fmt.Errorf("%w%.0w", err, class) }

// Fatal reports whether err ends the run.
func Fatal(err error) bool { return errors.Is(err, ErrStop) || errors.Is(err, ErrSetup) }

// Stopped returns the error that ends a run whose context is over, or nil.
func Stopped(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return Classed(ErrStop, context.Cause(ctx))
}

// Sleep waits that long, or until the context is over, and returns what [Stopped] does.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return Stopped(ctx)
}

// A Denied is a read that the token may not make. It names the permission to give.
type Denied string

// What a token may be denied.
const (
	DeniedIssues Denied = `issues; give it "issues: read", or have the policy ignore every issue`
	DeniedPulls  Denied = `pull requests; give it "pull-requests: read", ` +
		`or have the policy ignore every pull request`
	DeniedLinkedPulls Denied = `linked pull requests; give it "pull-requests: read"`
	DeniedCommits     Denied = `commits and branches; give it "contents: read"`
	DeniedFiles       Denied = `the repository's files; give it "contents: read"`
	DeniedSomething   Denied = `this; it needs "issues: read", "pull-requests: read" and "contents: read"`
)

func (d Denied) Error() string { return "the token may not read " + string(d) }

// A BranchUnchecked is why a branch is kept that could not be checked.
// Reread returns it beside an item that is otherwise whole.
type BranchUnchecked struct{ Err error }

func (b BranchUnchecked) Error() string { return "it could not be checked: " + b.Err.Error() }

// A Reserve is the points of GitHub's hourly budget that reading must leave for a run's steps.
// The zero Reserve lets reading spend them all.
type Reserve struct {
	// Needed returns what the steps found so far need, and whether they fill the limit. Calls may overlap.
	Needed func() (points int, full bool)
	// Most is about what the steps will need if they come to fill the limit.
	Most int
}

// ErrReserve is the class of a read that was not made, since the points that are left are reserved,
// and of a step that was not begun, since they are too few. It ends the reading, but not the run.
var ErrReserve = errors.New("the hour's points do not cover it")
