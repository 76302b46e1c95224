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

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

const (
	// mostSteps bounds the steps of all files, each run of a matrix counted.
	mostSteps = 100
	// mostInputs is far more than any action has, and bounds the search for misspellings.
	mostInputs = 200
	anyRepo    = "*/*"
	// mostRepos bounds the patterns that the workflows test for.
	mostRepos = 100
)

var errTooManySteps = fmt.Errorf("the bots run more than %d times, which is the most that can be imported", mostSteps)

// actionsOf returns the actions in a workflow that can be imported.
func actionsOf(root *yaml.Node) (used []*tool, _ error) {
	for _, job := range policyfile.Fields(field(root, "jobs")) {
		for _, node := range elements(field(job, "steps")) {
			if action := actionIn(node); action != nil && !slices.Contains(used, action) {
				used = append(used, action)
			}
		}
	}
	if used == nil {
		return nil, fmt.Errorf("no step of this workflow uses %s; "+
			"if it calls another workflow that does, import that file", namesOf(actions))
	}
	return used, nil
}

// hasTrigger reports whether a workflow runs on an event. Its `on` may be a name, a list or a mapping.
func hasTrigger(workflow *yaml.Node, event string) bool {
	on := field(workflow, "on")
	return field(on, event) != nil || text(on) == event || slices.Contains(mapped(elements(on), text), event)
}

// addActionSteps appends the steps of a workflow, as they are in the run's repositories.
func addActionSteps(steps []*oldStep, file *source, run *scheduledRun) ([]*oldStep, error) {
	schedule := elements(field(field(file.root, "on"), "schedule"))
	run.crons = mapped(schedule, func(entry *yaml.Node) string { return text(field(entry, "cron")) })
	run.hasCaller = hasTrigger(file.root, "workflow_call") && run.crons == nil
	if run.crons == nil && !run.hasCaller {
		file.at.warn("this workflow has no schedule, so it may seldom or never have run; the reaper acts in every run")
	}
	warnOfOtherBots(file.root, file.at)
	found, err := findSteps(file, run, len(steps))
	for _, s := range found { // only now, when every step's token is known
		s.readInputs()
		s.obstacle = s.findObstacle()
	}
	if len(run.tested) > mostRepos {
		return nil, fmt.Errorf("it tests for %d repositories or more, which is too many to import", mostRepos)
	}
	return append(steps, found...), err
}

func findSteps(file *source, run *scheduledRun, earlier int) (found []*oldStep, _ error) {
	root, top := file.root, &context{run: run}
	if len(run.crons) == 1 {
		top.cron = run.crons[0]
	}
	top = top.with(field(root, "env"))
	for id, job := range policyfile.Fields(field(root, "jobs")) {
		steps := elements(field(job, "steps"))
		if !slices.ContainsFunc(steps, func(node *yaml.Node) bool { return actionIn(node) != nil }) {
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
				case actionIn(node) == nil:
					continue
				case earlier+len(found) >= mostSteps:
					return nil, errTooManySteps
				case isScalar(with) && !isNull(with):
					return nil, fmt.Errorf("line %d is not an input; its colon needs a plain space after it", with.Line)
				case with != nil && len(with.Content) > 2*mostInputs:
					return nil, fmt.Errorf("the step at line %d has more than %d inputs", node.Line, mostInputs)
				}
				s := &oldStep{
					name: cmp.Or(text(field(node, "name")), text(field(node, "id")), id.Value), tool: actionIn(node),
					workflow: root, job: job, node: node, context: inJob.with(field(node, "env")), repo: run.repo,
					at: file.at.inFile(node.Line),
				}
				s.at.step = earlier + len(found) + 1
				s.readToken()
				found = append(found, s)
			}
		}
	}
	return found, nil
}

var (
	// helperAction finds the actions that only prepare a job.
	helperAction = regexp.MustCompile(
		`(?i)^actions/(?:checkout|cache|setup-.*|.*-artifact)$|/harden-runner$|app-token`)
	itemCommand = regexp.MustCompile(`\bgh (?:issue|pr|api)\b`)
)

// warnOfOtherBots names whatever else in the workflow may work on issues and pull requests.
func warnOfOtherBots(root *yaml.Node, file location) {
	for _, job := range policyfile.Fields(field(root, "jobs")) {
		for _, node := range append([]*yaml.Node{job}, elements(field(job, "steps"))...) {
			name := cmp.Or(actionOf(node), itemCommand.FindString(text(field(node, "run"))))
			if name != "" && actionIn(node) == nil && !helperAction.MatchString(name) {
				file.inFile(node.Line).warn("%s is not imported; keep it in a workflow if you still need it",
					file.excerpt(name))
			}
		}
	}
}

func actionOf(step *yaml.Node) string {
	action, _, _ := strings.Cut(strings.TrimSpace(text(field(step, "uses"))), "@")
	return action
}

// A workflow may test which repository it is in. Each test names a pattern,
// such as "acme/app" or "acme/*", and the workflow is read once for each
// pattern. That reading stands for the repositories that fit no narrower one.
// A test is ==, !=, startsWith, or contains on a list from fromJSON. It may stand in an `if:`, or in an
// input: `github.repository == 'acme/app' && 365 || 30` gives each side its own wait.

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
	if glob.IsPattern(name) || !repoPattern.MatchString(pattern) || strings.HasSuffix(pattern, ".git") {
		return no // no repository has such a name
	}
	if len(r.tested) <= mostRepos && !slices.Contains(r.tested, pattern) {
		r.tested = append(r.tested, pattern)
	}
	return truthOf(glob.Match(pattern, r.repo))
}

// A repoGroup is the repositories in which the original does the same.
type repoGroup struct {
	repos []string // nil for all that are in no other group
	rules []oldRule
}

// groupRepos puts each pattern before the wider ones that it fits. The last group is for any repository.
func (from *original) groupRepos(d duty) (groups []repoGroup) {
	patterns := slices.SortedFunc(slices.Values(from.repos), func(a, b string) int {
		// A name without a wildcard has the index -1, which is the largest as a uint.
		return cmp.Or(cmp.Compare(uint(strings.Index(b, "*")), uint(strings.Index(a, "*"))), cmp.Compare(a, b))
	})
	rulesIn := map[string][]oldRule{}
	for _, s := range filter(from.live, func(s *oldStep) bool { return s.tool.duty == d }) {
		rulesIn[s.repo] = append(rulesIn[s.repo], s.rules...)
	}
	for i, pattern := range patterns {
		rules, later, last := rulesIn[pattern], patterns[i+1:], len(groups)-1
		wider := slices.IndexFunc(later, func(other string) bool { return glob.Match(other, pattern) })
		switch {
		case wider >= 0 && reflect.DeepEqual(rules, rulesIn[later[wider]]):
		case wider >= 0 && last >= 0 && reflect.DeepEqual(rules, groups[last].rules):
			groups[last].repos = append(groups[last].repos, pattern)
		default:
			groups = append(groups, repoGroup{withoutExact([]string{pattern}, anyRepo), rules})
		}
	}
	return groups
}

// A matrixRun holds the values of one run of a job, by their names in lower case.
type matrixRun map[string]*yaml.Node

// matrixRuns returns the runs of a job, each of which makes its own steps, and false if they are too many.
// A job whose matrix is missing or computed has one run, in which no value is known.
func matrixRuns(matrix *yaml.Node) ([]matrixRun, bool) {
	const mostRuns = 256 // GitHub's own limit
	runs, axes := []matrixRun{{}}, map[string]bool{}
	for key, values := range policyfile.Fields(matrix) {
		if values.Kind != yaml.SequenceNode {
			return []matrixRun{{}}, true
		}
		if key.Value == "include" || key.Value == "exclude" {
			continue
		}
		if len(runs)*len(values.Content) > mostRuns || len(axes) > mostRuns {
			return nil, false
		}
		name := strings.ToLower(key.Value)
		var product []matrixRun
		for _, run := range runs {
			for _, value := range values.Content {
				run[name] = value
				product = append(product, maps.Clone(run))
			}
		}
		runs, axes[name] = product, true
	}
	for _, entry := range elements(field(matrix, "exclude")) {
		runs = slices.DeleteFunc(runs, func(run matrixRun) bool { return run.agrees(entry, axes) })
	}
	includes := elements(field(matrix, "include"))
	if len(includes) > mostRuns {
		return nil, false
	}
	if len(axes) == 0 && len(includes) > 0 {
		runs = nil
	}
	combinations := len(runs)
	for _, entry := range includes {
		extended := filter(runs[:combinations], func(run matrixRun) bool { return run.agrees(entry, axes) })
		for _, run := range extended {
			run.add(entry)
		}
		if extended == nil {
			runs = append(runs, matrixRun{}.add(entry))
		}
	}
	return runs, true
}

// agrees reports whether an entry of include or exclude has the run's value for each axis that it names.
func (run matrixRun) agrees(entry *yaml.Node, axes map[string]bool) bool {
	for key, value := range policyfile.Fields(entry) {
		if name := strings.ToLower(key.Value); axes[name] && !fitsValue(value, run[name]) {
			return false
		}
	}
	return true
}

// fitsValue lets a mapping name only some of a value's keys.
func fitsValue(pattern, value *yaml.Node) bool {
	for key, part := range policyfile.Fields(pattern) {
		if !fitsValue(part, field(value, key.Value)) {
			return false
		}
	}
	return text(pattern) == text(value)
}

func (run matrixRun) add(entry *yaml.Node) matrixRun {
	for key, value := range policyfile.Fields(entry) {
		run[strings.ToLower(key.Value)] = value
	}
	return run
}

// lookUp returns the value at a path in lower case, such as "policy.days", or nil.
func (run matrixRun) lookUp(path string) *yaml.Node {
	names := strings.Split(path, ".")
	node := run[names[0]]
	for _, name := range names[1:] {
		node = matrixRun{}.add(node)[name]
	}
	return node
}
