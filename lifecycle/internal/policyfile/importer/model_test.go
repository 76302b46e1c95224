package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// This file runs one item through actions/stale and through a policy, daily.

const (
	lastDay = 200
	// notAtAll is the day of what has not happened by lastDay.
	notAtAll = lastDay + 1
)

var opened = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

func onDay(n int) time.Time { return opened.AddDate(0, 0, n) }

// A fate is the days on which an item is first given a label, and closed.
type fate struct{ marked, closed int }

// A modelStep is a step of actions/stale, with the inputs that hold for one kind.
type modelStep struct {
	stale, close int
	label        string

	only, anyOf, exempt, removeWhenStale []string
	milestones, assignees, types         []string // exempt ones

	allMilestones, allAssignees, onlyAssigned, exemptDraft, keepsLabel bool

	start int // the day after which an item must have been opened; zero for any
}

func (s *modelStep) covers(it *item.Item, labels map[string]int) bool {
	has := func(label string) bool { _, ok := labels[label]; return ok }
	return !slices.ContainsFunc(s.only, func(label string) bool { return !has(label) }) &&
		(len(s.anyOf) == 0 || slices.ContainsFunc(s.anyOf, has)) &&
		!slices.ContainsFunc(s.exempt, has) &&
		(it.Milestone == "" || !s.allMilestones && !slices.Contains(s.milestones, it.Milestone)) &&
		!slices.ContainsFunc(it.Assignees, func(login string) bool {
			return s.allAssignees || slices.Contains(s.assignees, login)
		}) &&
		(!s.onlyAssigned || len(it.Assignees) > 0) &&
		!slices.Contains(s.types, it.Type) && (!s.exemptDraft || !it.Draft) && s.start <= 0
}

// underAction follows the action's own order of checks. As in the reaper, one
// step's writes are no activity for another, unless that selects by the label.
func underAction(steps []modelStep, it item.Item, commentOn int) fate {
	f := fate{notAtAll, notAtAll}
	labelledOn := map[string]int{}
	for _, label := range it.Labels {
		labelledOn[label] = 0
	}
	active := 0
	for today := range lastDay + 1 {
		if today == commentOn {
			active = today
		}
		for _, s := range steps {
			if !s.covers(&it, labelledOn) {
				continue
			}
			idleSince := active
			for _, label := range s.only {
				idleSince = max(idleSince, labelledOn[label])
			}
			present := filter(s.anyOf, func(label string) bool { _, ok := labelledOn[label]; return ok })
			if present != nil {
				first := slices.MinFunc(present, func(a, b string) int { return labelledOn[a] - labelledOn[b] })
				idleSince = max(idleSince, labelledOn[first])
			}
			markedOn, marked := labelledOn[s.label]
			switch {
			case !marked && s.stale >= 0 && today-idleSince >= s.stale:
				labelledOn[s.label], f.marked = today, min(f.marked, today)
				maps.DeleteFunc(labelledOn, func(label string, _ int) bool {
					return slices.Contains(s.removeWhenStale, label)
				})
			case !marked, active > markedOn && s.keepsLabel:
			case active > markedOn:
				delete(labelledOn, s.label)
			case s.close >= 0 && today-markedOn >= s.close:
				f.closed = today
				return f
			}
		}
	}
	return f
}

// underPolicy also lets a person set labels, each on the day of its event.
func underPolicy(p *policy.Policy, it item.Item, commentOn int, labelled ...item.Event) fate {
	f := fate{notAtAll, notAtAll}
	p.Self = "reaper[bot]"
	it.Labels = slices.Clone(it.Labels)
	for today := range lastDay + 1 {
		record := func(e item.Event) {
			e.At, e.Actor = onDay(today), cmp.Or(e.Actor, item.Actor{Login: "reaper", App: true})
			it.Events = append(it.Events, e)
		}
		if today == commentOn {
			record(item.Event{Type: item.Commented, Actor: item.Actor{Login: "ana"}})
		}
		for _, e := range filter(labelled, func(e item.Event) bool { return e.At.Equal(onDay(today)) }) {
			e.Actor.Login, it.Labels = "bo", append(it.Labels, e.Name)
			record(e)
		}
		decision := step.Decide(p, it, onDay(today))
		for _, write := range decision.Writes {
			switch write.Op {
			case step.OpClose:
				f.closed = today
				return f
			case step.OpComment:
				record(item.Event{Type: item.Commented, Text: item.ParseText(write.Body)})
			case step.OpAddLabels:
				if decision.Action == item.MarkStale {
					f.marked = min(f.marked, today)
				}
				for _, label := range write.Labels {
					it.Labels = append(it.Labels, label)
					record(item.Event{Type: item.Labeled, Name: label})
				}
			default:
				it.Labels = without(it.Labels, write.Labels)
				for _, label := range write.Labels {
					record(item.Event{Type: item.Unlabeled, Name: label})
				}
			}
		}
	}
	return f
}

// inputsFor spells a step's inputs. What the kinds share is given once, and the rest for each.
func inputsFor(issues, pulls modelStep) string {
	spell := func(s modelStep) map[string]string {
		list := func(names []string) string { return "'" + strings.Join(names, ", ") + "'" }
		return map[string]string{
			"days-before-%-stale": fmt.Sprint(s.stale), "days-before-%-close": fmt.Sprintf("'%d'", s.close),
			"only-%-labels": list(s.only), "any-of-%-labels": list(s.anyOf),
			"exempt-%-milestones": list(s.milestones), "exempt-all-%-milestones": fmt.Sprint(s.allMilestones),
			"exempt-%-assignees": list(s.assignees), "exempt-all-%-assignees": fmt.Sprint(s.allAssignees),
			"remove-%-stale-when-updated": fmt.Sprint(!s.keepsLabel),
		}
	}
	inputs := []string{
		"stale-issue-message: Quiet, stale-pr-message: Quiet, close-issue-message: Closed, close-pr-message: Closed",
		fmt.Sprintf("stale-issue-label: %s, stale-pr-label: %s", issues.label, pulls.label),
		fmt.Sprintf("exempt-issue-labels: '%s', exempt-pr-labels: '%s'",
			strings.Join(issues.exempt, ","), strings.Join(pulls.exempt, ",")),
		fmt.Sprintf("exempt-issue-types: '%s', exempt-draft-pr: %t",
			strings.Join(issues.types, ","), pulls.exemptDraft),
		fmt.Sprintf("include-only-assigned: %t, labels-to-remove-when-stale: '%s'",
			issues.onlyAssigned, strings.Join(issues.removeWhenStale, ",")),
	}
	if issues.start != 0 {
		inputs = append(inputs, "start-date: "+onDay(issues.start).Format(time.DateOnly))
	}
	forIssues, forPulls := spell(issues), spell(pulls)
	for _, name := range slices.Sorted(maps.Keys(forIssues)) {
		if forIssues[name] == forPulls[name] {
			inputs = append(inputs, strings.Replace(name, "-%", "", 1)+": "+forIssues[name])
		} else {
			inputs = append(inputs, strings.Replace(name, "%", "issue", 1)+": "+forIssues[name],
				strings.Replace(name, "%", "pr", 1)+": "+forPulls[name])
		}
	}
	return strings.Join(inputs, ", ")
}
