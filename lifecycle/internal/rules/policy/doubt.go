package policy

import "strconv"

// A Doubt is a place where a policy does less than it seems to say.
type Doubt struct {
	Kind DoubtKind
	// InOwnFile says that one of the places that it names is in a repository's own file.
	InOwnFile bool
	At        Place
	Problem   string // names the other place, and the remedy
}

func (d Doubt) Error() string { return d.At.String() + ": " + d.Problem }

// A DoubtKind tells doubts apart.
type DoubtKind int

// The kinds of doubt.
const (
	ClosesWhatIsKept DoubtKind = iota + 1 // a layer's rule goes before one that says never
	KeyOverruled                          // a rule sets the same key as a later layer
	LockIgnored                           // an ignore keeps most closed items from the lock
	GroupAsLogin                          // a word for a group of people stands among logins
)

// A Place is a line of a policy's file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return p.File + ":" + strconv.Itoa(p.Line) }
