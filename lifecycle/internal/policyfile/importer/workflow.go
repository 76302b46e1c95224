package importer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	// mostSteps bounds the uses of the action in one workflow, each run of a matrix counted.
	mostSteps = 100
	// mostInputs is far more than the action has, and bounds the search for misspellings.
	mostInputs = 200
	// currentVersion is assumed where a branch or a bare hash names none.
	currentVersion = 10
)

var errTooManySteps = fmt.Errorf("it runs %s more than %d times, which is the most that can be imported", actionsStale, mostSteps)

// A use is one run of the action, with what surrounds it in the workflow.
type use struct {
	name                string
	workflow, job, step *yaml.Node
	context             *context
}

func readWorkflow(root *yaml.Node, notes *notebook) (original, error) {
	triggers := field(root, "on")
	run := &scheduledRun{tested: []string{anyRepo}}
	for _, entry := range elements(field(triggers, "schedule")) {
		run.crons = append(run.crons, text(field(entry, "cron")))
	}
	run.hasCaller = field(triggers, "workflow_call") != nil && run.crons == nil

	from := original{tool: actionsStale, passes: map[string][]pass{}}
	var steps []*step
	for i := 0; i < len(run.tested); i++ { // reading adds to the list
		if len(run.tested) > mostRepos {
			return from, fmt.Errorf("it tests for %d repositories or more, which is too many to import", mostRepos)
		}
		run.repo = run.tested[i]
		uses, err := findUses(root, run)
		if err != nil {
			return from, err
		}
		from.passes[run.repo] = nil
		steps = append(steps, readSteps(uses, notes)...)
	}
	warnOfOtherBots(root, notes)

	live := filter(steps, func(s *step) bool { return s.obstacle == nil && !s.debugOnly() })
	if live == nil {
		live = filter(steps, func(s *step) bool { return s.obstacle == nil })
		from.dryRun = live != nil
	}
	done := map[int]bool{}
	for _, s := range live {
		from.passes[s.repo], done[s.at.step] = append(from.passes[s.repo], s.passes()...), true
	}
	// A step that runs in no repository is explained by the one in which it got furthest.
	debugOnly := &obstacle{passed: math.MaxInt, format: "it is %s, and limit: 0 would stop the others too", detail: "debug-only"}
	slices.SortStableFunc(steps, func(a, b *step) int {
		return cmp.Compare(cmp.Or(b.obstacle, debugOnly).passed, cmp.Or(a.obstacle, debugOnly).passed)
	})
	for _, s := range steps {
		if why := cmp.Or(s.obstacle, debugOnly); !done[s.at.step] {
			notes.warn(s.at.on(why.line), "this step is left out: "+why.format, notes.excerpt(why.detail))
			done[s.at.step] = true
		}
	}
	return from, nil
}

func findUses(root *yaml.Node, run *scheduledRun) ([]use, error) {
	var uses []use
	top := &context{run: run}
	if len(run.crons) == 1 {
		top.cron = run.crons[0]
	}
	top = top.with(field(root, "env"))
	for id, job := range fields(field(root, "jobs")) {
		steps := elements(field(job, "steps"))
		if !slices.ContainsFunc(steps, usesAction) {
			continue
		}
		matrix, ok := matrixRuns(field(field(job, "strategy"), "matrix"))
		if !ok {
			return nil, errTooManySteps
		}
		for _, top.matrix = range matrix {
			inJob := top.with(field(job, "env"))
			for _, node := range steps {
				if script := text(field(node, "run")); strings.Contains(script, "GITHUB_ENV") {
					inJob.scripts += strings.ToLower(script)
				}
				switch with := field(node, "with"); {
				case !usesAction(node):
					continue
				case len(uses) == mostSteps:
					return nil, errTooManySteps
				case isScalar(with) && !isNull(with):
					return nil, fmt.Errorf("line %d is not an input; its colon needs a plain space after it", with.Line)
				case with != nil && len(with.Content) > 2*mostInputs:
					return nil, fmt.Errorf("the step at line %d has more than %d inputs", node.Line, mostInputs)
				}
				name := cmp.Or(text(field(node, "name")), text(field(node, "id")), id.Value)
				uses = append(uses, use{name, root, job, node, inJob.with(field(node, "env"))})
			}
		}
	}
	if uses == nil {
		return nil, fmt.Errorf("no step of this workflow uses %s; "+
			"if it calls another workflow that does, import that file", actionsStale)
	}
	return uses, nil
}

var (
	// helperAction finds the actions that only prepare a job.
	helperAction = regexp.MustCompile(
		`(?i)^actions/(?:stale|checkout|cache|setup-.*|.*-artifact)$|/harden-runner$|app-token`)
	itemCommand = regexp.MustCompile(`\bgh (?:issue|pr|api)\b`)
)

// warnOfOtherBots names whatever else in the workflow may work on issues and pull requests.
func warnOfOtherBots(root *yaml.Node, notes *notebook) {
	for _, job := range fields(field(root, "jobs")) {
		for _, node := range append([]*yaml.Node{job}, elements(field(job, "steps"))...) {
			name := cmp.Or(actionOf(node), itemCommand.FindString(text(field(node, "run"))))
			if name != "" && !helperAction.MatchString(name) {
				notes.warn(place{line: node.Line}, "%s is not imported; keep it in a workflow if you still need it",
					notes.excerpt(name))
			}
		}
	}
}

func actionOf(step *yaml.Node) string {
	action, _, _ := strings.Cut(strings.TrimSpace(text(field(step, "uses"))), "@")
	return action
}

func usesAction(step *yaml.Node) bool { return strings.EqualFold(actionOf(step), string(actionsStale)) }

var (
	versionTag     = regexp.MustCompile(`@(?:releases/)?[vV]?(\d{1,2})(?:\.\d+)*$`)
	versionComment = regexp.MustCompile(`\bv(\d{1,2})\b`)
)

// version returns the action's major version: that of its tag, or of the comment beside a pinned hash.
func (u *use) version() int {
	uses := field(u.step, "uses")
	found := versionTag.FindStringSubmatch(uses.Value)
	if found == nil {
		found = versionComment.FindStringSubmatch(uses.LineComment)
	}
	if found == nil {
		return currentVersion
	}
	major, _ := strconv.Atoi(found[1]) // two digits at most
	return major
}

// mayWrite reports whether the job's own token can have a permission.
func (u *use) mayWrite(permission string) bool {
	granted := cmp.Or(field(u.job, "permissions"), field(u.workflow, "permissions"))
	return isNull(granted) || text(granted) == "write-all" || text(field(granted, permission)) == "write"
}

var runsAfterSkip = regexp.MustCompile(`(?i)\b(?:always|cancelled|failure)\(`)

// conditions returns each `if:` that must hold for the step to run, its own last.
// A job is skipped with any job that it needs.
func (u *use) conditions() []*yaml.Node {
	conditions, jobs := []*yaml.Node{field(u.step, "if")}, []*yaml.Node{u.job}
	for i := 0; i < len(jobs); i++ {
		condition, needs := field(jobs[i], "if"), field(jobs[i], "needs")
		conditions = append(conditions, condition)
		for _, id := range append([]*yaml.Node{needs}, elements(needs)...) {
			needed := field(field(u.workflow, "jobs"), text(id))
			if needed != nil && !slices.Contains(jobs, needed) && !runsAfterSkip.MatchString(text(condition)) {
				jobs = append(jobs, needed)
			}
		}
	}
	slices.Reverse(conditions)
	return slices.DeleteFunc(conditions, isNull)
}
