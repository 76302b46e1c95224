package read

import "github.com/shurcooL/githubv4"

const (
	longestPage = 100 // of any connection, and of a list of ids
	mostItems   = 200 // in one request
)

// A repoProgress is how far a repository has been read.
type repoProgress struct {
	repo          *repoNode
	issues, pulls kindProgress
	kindsApart    bool // a request for both kinds has failed, and either may be the cause
}

type kindProgress struct {
	left   int // expected; 0 once it has ended
	cursor *githubv4.String
	pages  int // read so far
}

func (r *repoProgress) name() string { return r.repo.NameWithOwner }

func (r *repoProgress) left() int { return r.issues.left + r.pulls.left }

// alone reports whether the repository cannot share a request, which has one cursor for each kind.
func (r *repoProgress) alone() bool {
	return r.issues.cursor != nil || r.pulls.cursor != nil || r.kindsApart
}

func itemsLeft(repos []*repoProgress) (items int) {
	for _, repo := range repos {
		items += repo.left()
	}
	return items
}

// A share is what one request asks for: that many issues and pull requests of each of that many repositories.
type share struct{ repos, issues, pulls int }

func (s share) items() int { return s.repos * (s.issues + s.pulls) }

// nextShare takes in as many of the leading repositories as one request can serve.
func nextShare(repos []*repoProgress, mostIssues, mostPulls int) share {
	first := repos[0]
	best := share{1, min(first.issues.left, longestPage, mostIssues), min(first.pulls.left, longestPage, mostPulls)}
	if first.kindsApart && best.pulls > 0 {
		best.issues = 0
	}
	if first.alone() || best.items() < first.left() {
		return best
	}
	for _, next := range repos[1:] {
		wider := share{best.repos + 1, max(best.issues, next.issues.left), max(best.pulls, next.pulls.left)}
		if next.alone() || wider.items() > mostItems || max(wider.repos, wider.issues, wider.pulls) > longestPage ||
			wider.repos*wider.issues > mostIssues || wider.repos*wider.pulls > mostPulls {
			break
		}
		best = wider
	}
	return best
}
