package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

const (
	actionsStale = "actions/stale"
	// mostSteps bounds the uses of the action in one workflow, each run of a matrix counted.
	mostSteps = 100
	// mostInputs is far more than the action has, and bounds the search for misspellings.
	mostInputs = 200
	// currentVersion is assumed where a branch or a bare hash names none.
	currentVersion = 10
	anyRepo        = "*/*"
	// mostRepos bounds the patterns that one workflow tests for.
	mostRepos = 100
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

func findSteps(root *yaml.Node, run *scheduledRun, warnings *warningList) (found []*staleStep, _ error) {
	top := &context{run: run}
	if len(run.crons) == 1 {
		top.cron = run.crons[0]
	}
	top = top.with(field(root, "env"))
	for id, job := range policyfile.Fields(field(root, "jobs")) {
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
	for _, job := range policyfile.Fields(field(root, "jobs")) {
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

// A workflow may test which repository it is in. Each test names a pattern,
// such as "acme/app" or "acme/*", and the workflow is read once for each
// pattern. That reading stands for the repositories that fit no narrower one.

// A scheduledRun is what is known of the run for which a workflow is being read.
type scheduledRun struct {
	repo      string   // a pattern
	tested    []string // the patterns that the workflow has tested for so far
	crons     []string
	hasCaller bool // it runs only for another workflow, which sets its inputs
}

var repoPattern = regexp.MustCompile(`^(?:[\w-]+\*?|\*)/(?:[\w.-]+\*?|\*)$`)

// isIn reports whether the repository or its owner has a name, or else starts with it.
func (r *scheduledRun) isIn(property, name string, prefix bool) truth {
	pattern := strings.ToLower(name)
	if prefix {
		pattern += "*"
	}
	if property == "github.repository_owner" || prefix && !strings.Contains(name, "/") {
		pattern += "/*"
	}
	if hasWildcard(name) || !repoPattern.MatchString(pattern) || strings.HasSuffix(pattern, ".git") {
		return no // no repository has such a name
	}
	if len(r.tested) <= mostRepos && !slices.Contains(r.tested, pattern) {
		r.tested = append(r.tested, pattern)
	}
	return truthOf(glob.Match(pattern, r.repo))
}

// A repoGroup is the repositories in which the original does the same.
type repoGroup struct {
	repos    []string // nil for all that are in no other group
	oldRules []oldRule
}

// groupRepos puts each pattern before the wider ones that it fits. The last group is for any repository.
func groupRepos(byRepo map[string][]oldRule) (groups []repoGroup) {
	patterns := slices.SortedFunc(maps.Keys(byRepo), func(a, b string) int {
		// A name without a wildcard has the index -1, which is the largest as a uint.
		return cmp.Or(cmp.Compare(uint(strings.Index(b, "*")), uint(strings.Index(a, "*"))), cmp.Compare(a, b))
	})
	for i, pattern := range patterns {
		oldRules, later, last := byRepo[pattern], patterns[i+1:], len(groups)-1
		wider := slices.IndexFunc(later, func(other string) bool { return glob.Match(other, pattern) })
		switch {
		case wider >= 0 && reflect.DeepEqual(oldRules, byRepo[later[wider]]):
		case wider >= 0 && last >= 0 && reflect.DeepEqual(oldRules, groups[last].oldRules):
			groups[last].repos = append(groups[last].repos, pattern)
		default:
			groups = append(groups, repoGroup{withoutName([]string{pattern}, anyRepo), oldRules})
		}
	}
	return groups
}
