package sweep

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

// A LeftAlone is the problem of a repository whose own policy is wrong or cannot be read.
// It hides its cause from errors.As, since that concerns only the policy's file.
type LeftAlone struct{ cause error }

func (l LeftAlone) Error() string { return l.cause.Error() + "; it is left alone" }

// A BranchUnchecked is why a branch is kept that could not be checked.
// Reread returns it beside an item that is otherwise whole.
type BranchUnchecked struct{ Err error }

func (b BranchUnchecked) Error() string { return "it could not be checked: " + b.Err.Error() }
