package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	actionsStale = "actions/stale"
	// mostSteps bounds the uses of the action in one workflow, each run of a matrix counted.
	mostSteps = 100
	// mostInputs is far more than the action has, and bounds the search for misspellings.
	mostInputs = 200
	// currentVersion is assumed where a branch or a bare hash names none.
	currentVersion = 10
)

var errTooManySteps = fmt.Errorf("it runs %s more than %d times, which is the most that can be imported",
	actionsStale, mostSteps)

func readWorkflow(from *original, root *yaml.Node) error {
	triggers := field(root, "on")
	run := &scheduledRun{tested: []string{anyRepo}}
	for _, entry := range elements(field(triggers, "schedule")) {
		run.crons = append(run.crons, text(field(entry, "cron")))
	}
	run.hasCaller = field(triggers, "workflow_call") != nil && run.crons == nil

	var steps []*staleStep
	for i := 0; i < len(run.tested); i++ { // reading adds to the list
		if len(run.tested) > mostRepos {
			return fmt.Errorf("it tests for %d repositories or more, which is too many to import", mostRepos)
		}
		run.repo = run.tested[i]
		found, err := findSteps(root, run, from.warnings)
		if err != nil {
			return err
		}
		for _, s := range found { // only now, when every step's token is known
			s.readInputs()
			s.obstacle = s.findObstacle()
		}
		from.oldRules[run.repo], steps = nil, append(steps, found...)
	}
	warnOfOtherBots(root, from.warnings)

	live := filter(steps, func(s *staleStep) bool { return s.obstacle == obstacle{} })
	if live == nil {
		live = filter(steps, func(s *staleStep) bool { return s.obstacle == debugOnly })
		from.dryRun = live != nil
	}
	done := map[int]bool{}
	for _, s := range live {
		from.oldRules[s.repo], done[s.at.step] = append(from.oldRules[s.repo], s.oldRules()...), true
	}
	// A step that runs in no repository is explained by the one in which it got furthest.
	slices.SortStableFunc(steps, func(a, b *staleStep) int { return cmp.Compare(b.obstacle.passed, a.obstacle.passed) })
	for _, s := range steps {
		if why := s.obstacle; !done[s.at.step] {
			s.at.on(why.line).warn("this step is left out: "+why.format, s.at.excerpt(why.detail))
			done[s.at.step] = true
		}
	}
	return nil
}

func findSteps(root *yaml.Node, run *scheduledRun, warnings *warningList) ([]*staleStep, error) {
	var found []*staleStep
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
				case len(found) == mostSteps:
					return nil, errTooManySteps
				case isScalar(with) && !isNull(with):
					return nil, fmt.Errorf("line %d is not an input; its colon needs a plain space after it", with.Line)
				case with != nil && len(with.Content) > 2*mostInputs:
					return nil, fmt.Errorf("the step at line %d has more than %d inputs", node.Line, mostInputs)
				}
				s := &staleStep{
					name:     cmp.Or(text(field(node, "name")), text(field(node, "id")), id.Value),
					workflow: root, job: job, node: node, context: inJob.with(field(node, "env")), repo: run.repo,
					at: location{warningList: warnings, line: node.Line, step: len(found) + 1},
				}
				s.readToken()
				found = append(found, s)
			}
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no step of this workflow uses %s; "+
			"if it calls another workflow that does, import that file", actionsStale)
	}
	return found, nil
}

var (
	// helperAction finds the actions that only prepare a job.
	helperAction = regexp.MustCompile(
		`(?i)^actions/(?:stale|checkout|cache|setup-.*|.*-artifact)$|/harden-runner$|app-token`)
	itemCommand = regexp.MustCompile(`\bgh (?:issue|pr|api)\b`)
)

// warnOfOtherBots names whatever else in the workflow may work on issues and pull requests.
func warnOfOtherBots(root *yaml.Node, warnings *warningList) {
	for _, job := range fields(field(root, "jobs")) {
		for _, node := range append([]*yaml.Node{job}, elements(field(job, "steps"))...) {
			name := cmp.Or(actionOf(node), itemCommand.FindString(text(field(node, "run"))))
			if name != "" && !helperAction.MatchString(name) {
				warnings.atLine(node.Line).warn("%s is not imported; keep it in a workflow if you still need it",
					warnings.excerpt(name))
			}
		}
	}
}

func actionOf(step *yaml.Node) string {
	action, _, _ := strings.Cut(strings.TrimSpace(text(field(step, "uses"))), "@")
	return action
}

func usesAction(step *yaml.Node) bool { return strings.EqualFold(actionOf(step), actionsStale) }
