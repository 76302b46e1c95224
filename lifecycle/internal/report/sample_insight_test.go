package report

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func sampleBacktest() *Backtest {
	return &Backtest{
		Version: Version, At: sampleNow, Since: inDays(-2000), Complete: true, Targets: []string{"acme/app"}, Items: 40,
		Outcome: Outcome{Policy: "policy.yaml", Tally: Tally{3, 2, 1}, Closes: []Closing{
			{Ref: sampleRef(4, "Add a dark theme"), ClosedAt: inDays(-900), Regretted: true, BackAt: inDays(-850), MergedAt: inDays(-800)},
			{Ref: sampleRef(7, "Slow start on Windows"), ClosedAt: inDays(-500), Regretted: true, BackAt: inDays(-20)},
			{Ref: sampleRef(9, "Question about proxies"), ClosedAt: inDays(-700)},
		}},
		Compared: []Outcome{{Policy: "gentle.yaml"}},
		Curve:    []CurvePoint{{30, false, Tally{12, 9, 4}}, {90, true, Tally{3, 2, 1}}, {365, false, Tally{1, 0, 0}}},
		Caveats:  []string{"People would have answered some of the warnings."},
	}
}

func sampleExplanation() *Explanation {
	const activity, robot = "activity; restarts the idle clock", "a robot is not a sign of life"
	entry := func(at int, actor string, event lifecycle.EventType, role lifecycle.Role, why string) Entry {
		counted := role != lifecycle.RoleRobot
		return Entry{At: inDays(at), Actor: actor, Event: event, Counted: counted, Role: role, Why: why, Stage: lifecycle.Fresh}
	}
	refused := entry(-96, "ci[bot]", lifecycle.Commented, lifecycle.RoleRobot, robot)
	refused.Commands = []string{"/close: refused, only the author and maintainers may use it"}
	marked := entry(-10, "reaper[bot]", lifecycle.Labeled, lifecycle.RoleStage, "sets the stage")
	marked.Name, marked.Stage = "lifecycle/stale", lifecycle.Stale
	return &Explanation{
		Version: Version, At: sampleNow, Origin: Origin{Targets: []string{"acme/app#4"}, Policy: "policy.yaml"},
		Ref: sampleRef(4, "Add a dark theme"), Rule: "pulls", Matches: "pull requests", Stage: lifecycle.Stale,
		LastActivity: inDays(-100), Action: lifecycle.None, Cause: lifecycle.CauseIdle,
		Reason: "idle 100 days, since a commit; stale notice on 2030-02-19",
		Notes:  []string{"/close from ci[bot] on 2029-11-25: refused, only the author and maintainers may use it"},
		Timeline: []Entry{
			entry(-120, "ana", lifecycle.Opened, lifecycle.RoleStage, "starts the idle clock"),
			entry(-110, "ben", lifecycle.Reviewed, lifecycle.RoleActivity, activity),
			entry(-100, "", lifecycle.Committed, lifecycle.RoleActivity, activity),
			entry(-100, "", lifecycle.Committed, lifecycle.RoleActivity, activity),
			entry(-99, "ci[bot]", lifecycle.Commented, lifecycle.RoleRobot, robot),
			entry(-98, "size[bot]", lifecycle.Labeled, lifecycle.RoleRobot, robot),
			entry(-97, "ci[bot]", lifecycle.Commented, lifecycle.RoleRobot, robot),
			refused,
			marked,
		},
		Steps: []lifecycle.Due{{Action: lifecycle.MarkRotten, At: inDays(20)}, {Action: lifecycle.Close, At: inDays(50)}},
	}
}

// longExplanation has two months of conversation, with a command in the middle.
func longExplanation() *Explanation {
	e := sampleExplanation()
	opening, review, fromRobot := e.Timeline[0], e.Timeline[1], e.Timeline[4]
	opening.At = inDays(-200)
	earlier := []Entry{opening}
	for i := range 30 {
		review.At, fromRobot.At = inDays(-190+2*i), inDays(-189+2*i)
		earlier = append(earlier, review, fromRobot)
	}
	earlier[21].Commands = []string{"/remove-lifecycle stale: no effect, it is fresh"}
	e.Timeline = slices.Concat(earlier, e.Timeline[1:])
	return e
}
