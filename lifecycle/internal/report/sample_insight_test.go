package report

import (
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func sampleBacktest() *result.Backtest {
	merged := result.Closing{Ref: sampleRef(4, "Add a dark theme"), ClosedAt: inDays(-900), Judged: true}
	merged.Regretted, merged.RegrettedInYear, merged.BackAt, merged.MergedAt = true, true, inDays(-850), inDays(-800)
	revisited := result.Closing{Ref: sampleRef(7, "Slow start on Windows"), ClosedAt: inDays(-500), Judged: true}
	revisited.Regretted, revisited.BackAt = true, inDays(-20)
	abandoned := result.Closing{Ref: sampleRef(9, "Question about proxies"), ClosedAt: inDays(-700), Judged: true}
	recent := result.Closing{Ref: sampleRef(11, "Typo in the manual"), ClosedAt: inDays(-30)}
	tally := func(closes ...result.Closing) (t result.Tallies) {
		for _, c := range closes {
			t.Add(c)
		}
		return t
	}
	many, few := []result.Closing{merged, revisited, abandoned, recent}, []result.Closing{abandoned}
	return &result.Backtest{
		Version: result.Version, At: sampleNow, Since: inDays(-2000), Complete: true,
		Targets: []string{"acme/app"}, Items: 40,
		Outcome: result.Outcome{
			Policy:       "policy.yaml",
			Waits:        []result.Waits{{Rule: "default", Stale: "90d", Rotten: "30d", Close: "30d"}},
			ClosedByBots: 2,
			Tallies:      tally(many...), Closes: many,
			Curve: []result.CurvePoint{
				{StaleDays: 90, Current: true, Tallies: tally(many...)},
				{StaleDays: 365, Tallies: tally(few...)},
			},
		},
		Compared: []result.Outcome{{
			Policy:  "gentle.yaml",
			Waits:   []result.Waits{{Rule: "default", Stale: "365d", Rotten: "skip", Close: "60d"}},
			Tallies: tally(few...), Closes: few,
			Spared: []*result.Exemption{{Selector: `items labelled "bug"`, Tallies: tally(many[:2]...)}},
			Curve: []result.CurvePoint{
				{StaleDays: 90, Tallies: tally(many...)},
				{StaleDays: 365, Current: true, Tallies: tally(few...)},
			},
		}},
		Caveats: []string{"People would have answered some of the warnings."},
	}
}

func sampleOutcomes() *result.Outcomes {
	var items []result.ItemOutcome
	for _, number := range []int{4, 7, 8, 9, 10, 11, 12, 1, 2, 3} {
		it := result.ItemOutcome{Ref: sampleRef(number, fmt.Sprint("Sample item ", number)), MarkedAt: inDays(-70)}
		switch {
		case number == 3:
		case number < 3 || number > 10:
			it.RescuedAt = inDays(-69)
		case number == 10:
			it.ClosedAt, it.ReopenedAt = inDays(-9), inDays(-7)
		default:
			it.ClosedAt = inDays(-9)
		}
		if number <= 3 {
			it.Repo = "acme/lib"
		}
		items = append(items, it)
	}
	return &result.Outcomes{
		Items:   items,
		Version: result.Version, At: sampleNow, Since: inDays(-90), Complete: true,
		Origin:        result.Origin{Targets: []string{"acme"}, Policy: "policy.yaml"},
		OutcomeCounts: result.OutcomeCounts{Marked: 10, Rescued: 4, Closed: 5, Reopened: 1, Protested: 2},
		Protests: []result.Protest{
			{
				Ref:      sampleRef(7, "Slow start on Windows"),
				ClosedAt: inDays(-9), CommentedAt: inDays(-8), By: "ana", People: []string{"ana", "carol"},
			},
			{
				Ref:      sampleRef(4, "Add a dark theme"),
				ClosedAt: inDays(-9), CommentedAt: inDays(-2), By: "ben", People: []string{"ben"}, Answered: true,
			},
		},
		ByRepo: []result.RepoOutcomes{
			{
				Repo:          "acme/app",
				OutcomeCounts: result.OutcomeCounts{Marked: 7, Rescued: 2, Closed: 5, Reopened: 1, Protested: 2},
			},
			{Repo: "acme/lib", OutcomeCounts: result.OutcomeCounts{Marked: 3, Rescued: 2}},
		},
		ByWeek: []result.WeekOutcomes{
			{Start: inDays(-74), OutcomeCounts: result.OutcomeCounts{Marked: 10, Rescued: 4}},
			{Start: inDays(-11), OutcomeCounts: result.OutcomeCounts{Closed: 5, Reopened: 1, Protested: 2}},
		},
	}
}

func sampleExplanation() *result.Explanation {
	const activity, robot = "activity; restarts the idle clock", "a robot is not a sign of life"
	entry := func(at int, actor string, event item.EventType, role replay.Role, why string) result.Entry {
		counted := role != replay.RoleRobot
		return result.Entry{
			At: inDays(at), Actor: actor, Event: event, Counted: counted, Role: role, Why: why, Stage: item.Fresh,
		}
	}
	refused := entry(-96, "ci[bot]", item.Commented, replay.RoleRobot, robot)
	refused.Commands = []string{"/close: refused, only the author and maintainers may use it"}
	marked := entry(-10, "reaper[bot]", item.Labeled, replay.RoleStage, "sets the stage")
	marked.Name, marked.Stage = "lifecycle/stale", item.Stale
	return &result.Explanation{
		Version: result.Version, At: sampleNow,
		Origin: result.Origin{Targets: []string{"acme/app#4"}, Policy: "policy.yaml"},
		Ref:    sampleRef(4, "Add a dark theme"), Rule: "pulls", Matches: "pull requests", Stage: item.Stale,
		LastActivity: inDays(-100), Action: item.None, Cause: step.CauseIdle,
		Reason: "idle 100 days, since a commit; stale notice on 2030-02-19",
		Notes:  []string{"/close from ci[bot] on 2029-11-25: refused, only the author and maintainers may use it"},
		Timeline: []result.Entry{
			entry(-120, "ana", item.Opened, replay.RoleStage, "starts the idle clock"),
			entry(-110, "ben", item.Reviewed, replay.RoleActivity, activity),
			entry(-100, "", item.Committed, replay.RoleActivity, activity),
			entry(-100, "", item.Committed, replay.RoleActivity, activity),
			entry(-99, "ci[bot]", item.Commented, replay.RoleRobot, robot),
			entry(-98, "size[bot]", item.Labeled, replay.RoleRobot, robot),
			entry(-97, "ci[bot]", item.Commented, replay.RoleRobot, robot),
			refused,
			marked,
		},
		Steps: []step.Due{
			{Action: item.MarkRotten, At: inDays(20)}, {Action: item.Close, At: inDays(50)},
		},
		Comment: "Still quiet.\n\nIt closes on 2030-04-20.\n\n<!-- reaper:v1 step=rotten -->",
	}
}

// longExplanation has two months of conversation, with a command in the middle.
func longExplanation() *result.Explanation {
	e := sampleExplanation()
	opening, review, fromRobot := e.Timeline[0], e.Timeline[1], e.Timeline[4]
	opening.At = inDays(-200)
	earlier := []result.Entry{opening}
	for i := range 30 {
		review.At, fromRobot.At = inDays(-190+2*i), inDays(-189+2*i)
		earlier = append(earlier, review, fromRobot)
	}
	earlier[21].Commands = []string{"/remove-lifecycle stale: no effect, it is fresh"}
	e.Timeline = slices.Concat(earlier, e.Timeline[1:])
	for day := 14; day > 0; day-- {
		e.Steps = slices.Insert(e.Steps, 0, step.Due{Action: item.Remind, At: inDays(day)})
	}
	return e
}
