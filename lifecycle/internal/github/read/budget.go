package read

import "fmt"

// An OverBudget is the warning that a listing needs more points than are left.
type OverBudget struct{ items, need, left int }

func (o OverBudget) Error() string {
	return fmt.Sprintf("listing %d items takes about %d points of the API budget, and %d are left this hour; "+
		"sign in as a GitHub App, which gets more, or split the work with --shard", o.items, o.need, o.left)
}

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	const fetchesAPoint = 100
	fetches := 2 // an item's labels and its timeline
	for _, optional := range optionalFacts {
		if s.facts&optional.fact != 0 {
			fetches += optional.fetches
		}
	}
	for _, repos := range byAccount(s.Reader, listing.repos, (*repoProgress).name) {
		items := itemsLeft(repos)
		need := items * fetches / fetchesAPoint
		if left, limited := s.conn.PointsLeft(repos[0].name()); limited && need > left {
			over := OverBudget{items, need, left}
			s.found.Warnings = append(s.found.Warnings, over)
			s.conn.Log.Warn(over.Error())
		}
	}
}
