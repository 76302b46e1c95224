package report

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func sampleBacktest() *Backtest {
	merged := Closing{Ref: sampleRef(4, "Add a dark theme"), ClosedAt: inDays(-900), Judged: true}
	merged.Regretted, merged.RegrettedInYear, merged.BackAt, merged.MergedAt = true, true, inDays(-850), inDays(-800)
	revisited := Closing{Ref: sampleRef(7, "Slow start on Windows"), ClosedAt: inDays(-500), Judged: true}
	revisited.Regretted, revisited.BackAt = true, inDays(-20)
	abandoned := Closing{Ref: sampleRef(9, "Question about proxies"), ClosedAt: inDays(-700), Judged: true}
	recent := Closing{Ref: sampleRef(11, "Typo in the manual"), ClosedAt: inDays(-30)}
	tally := func(closes ...Closing) (t Tallies) {
		for _, c := range closes {
			t.Add(c)
		}
		return t
	}
	many, few := []Closing{merged, revisited, abandoned, recent}, []Closing{abandoned}
	return &Backtest{
		Version: Version, At: sampleNow, Since: inDays(-2000), Complete: true, Targets: []string{"acme/app"}, Items: 40,
		Outcome: Outcome{
			Policy: "policy.yaml", Waits: []Waits{{"default", "90d", "30d", "30d"}}, ClosedByBots: 2,
			Tallies: tally(many...), Closes: many,
			Curve: []CurvePoint{{90, true, tally(many...)}, {365, false, tally(few...)}},
		},
		Compared: []Outcome{{
			Policy: "gentle.yaml", Waits: []Waits{{"default", "365d", "skip", "60d"}},
			Tallies: tally(few...), Closes: few,
			Curve: []CurvePoint{{90, false, tally(many...)}, {365, true, tally(few...)}},
		}},
		Caveats: []string{"People would have answered some of the warnings."},
	}
}

func sampleOutcomes() *Outcomes {
	return &Outcomes{
		Version: Version, At: sampleNow, Since: inDays(-90), Complete: true,
		Origin:        Origin{Targets: []string{"acme"}, Policy: "policy.yaml"},
		OutcomeCounts: OutcomeCounts{10, 4, 5, 1, 2},
		Protests: []Protest{
			{sampleRef(7, "Slow start on Windows"), inDays(-9), inDays(-8), "ana", false},
			{sampleRef(4, "Add a dark theme"), inDays(-9), inDays(-2), "ben", true},
		},
		ByRepo: []RepoOutcomes{{"acme/app", OutcomeCounts{7, 2, 5, 1, 2}}, {"acme/lib", OutcomeCounts{3, 2, 0, 0, 0}}},
		ByWeek: []WeekOutcomes{
			{inDays(-74), OutcomeCounts{10, 4, 0, 0, 0}}, {inDays(-11), OutcomeCounts{0, 0, 5, 1, 2}},
		},
	}
}

func sampleExplanation() *Explanation {
	const activity, robot = "activity; restarts the idle clock", "a robot is not a sign of life"
	entry := func(at int, actor string, event lifecycle.EventType, role lifecycle.Role, why string) Entry {
		counted := role != lifecycle.RoleRobot
		return Entry{
			At: inDays(at), Actor: actor, Event: event, Counted: counted, Role: role, Why: why, Stage: lifecycle.Fresh,
		}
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
		Steps: []lifecycle.Due{
			{Action: lifecycle.MarkRotten, At: inDays(20)}, {Action: lifecycle.Close, At: inDays(50)},
		},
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
