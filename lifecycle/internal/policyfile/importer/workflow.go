package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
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

// follow finds the files that a workflow calls, and its actions along with theirs.
func (s *source) follow(all []*source) {
	if s.calls != nil {
		return
	}
	s.calls = map[*yaml.Node]*source{}
	for _, job := range policyfile.Fields(field(s.root, "jobs")) {
		used := mapped(elements(field(job, "steps")), actionIn)
		if callee := first(all, func(other *source) bool { return other.isCalled(actionOf(job), s) }); callee != nil {
			callee.follow(all)
			s.calls[job], callee.hasCaller, used = callee, true, callee.tools
		}
		s.tools = filter(actions, func(t *tool) bool { return slices.Contains(s.tools, t) || slices.Contains(used, t) })
	}
}

// isCalled reports whether a job's `uses` means this file. Only a file that was asked for by name stands for
// another repository's, since a namesake in the folder may differ.
func (s *source) isCalled(uses string, by *source) bool {
	beside := (strings.HasPrefix(uses, "./") || strings.HasPrefix(uses, "$/")) &&
		filepath.Dir(s.Path) == filepath.Dir(by.Path)
	return strings.HasSuffix(uses, "/"+filepath.Base(s.Path)) && (beside || !s.Found) && s != by &&
		s.runsOn("workflow_call")
}

// runsOn reports whether a workflow has a trigger. Its `on` may be a name, a list or a mapping.
func (s *source) runsOn(event string) bool {
	on := field(s.root, "on")
	return field(on, event) != nil || text(on) == event || slices.Contains(mapped(elements(on), text), event)
}

func (s *source) needsCaller() bool { return s.runsOn("workflow_call") && !s.runsOn("schedule") }

// calling returns the context of a workflow that a job calls. It has the inputs, but none of the caller's variables.
func (c *context) calling(callee *source, job *yaml.Node) *context {
	inputs, given := map[string]operand{}, valuesOf(field(job, "with"))
	for name, declared := range valuesOf(field(field(field(callee.root, "on"), "workflow_call"), "inputs")) {
		v := c.resolve(cmp.Or(given[name], field(declared, "default"), &yaml.Node{Kind: yaml.ScalarNode}))
		switch in, kind := fromText(v.text), text(field(declared, "type")); {
		case v.unresolved != "", given[name] == nil && expression.MatchString(text(field(declared, "default"))),
			kind == "number" && (math.IsNaN(in.number) || v.text == "" && given[name] != nil):
			inputs[name] = unknown
		case kind == "number":
			inputs[name] = fromNumber(in.number)
		case kind == "boolean":
			inputs[name] = fromTruth(truthOf(v.text == "true"))
		default:
			inputs[name] = in
		}
	}
	return &context{run: c.run, cron: c.cron, inputs: inputs}
}

// grants reports whether a job's own token has a permission to write. If the file does not say, it may have.
func (s *source) grants(job *yaml.Node, permission string) truth {
	granted := cmp.Or(field(job, "permissions"), field(s.root, "permissions"))
	if isNull(granted) {
		return maybe
	}
	return truthOf(text(granted) == "write-all" || text(field(granted, permission)) == "write")
}

var (
	// helperAction finds the actions that only prepare a job, build or scan.
	helperAction = regexp.MustCompile(`(?i)^(?:actions/(?:checkout|cache)|docker/|ossf/|github/codeql-)` +
		`|/(?:setup-|harden-runner)|-artifact$|app-token`)
	itemCommand = regexp.MustCompile(`\bgh (?:issue|pr|api)\b`)
)

// warnOfOtherBots names whatever else the workflow runs that may work on issues and pull requests.
func (s *source) warnOfOtherBots() {
	if s.searched {
		return
	}
	s.searched = true
	hasSecrets := s.mentions("secrets")
	for _, job := range policyfile.Fields(field(s.root, "jobs")) {
		writes := max(s.grants(job, "issues"), s.grants(job, "pull-requests"))
		for _, node := range append([]*yaml.Node{job}, elements(field(job, "steps"))...) {
			at, script := s.at.inFile(node.Line), text(field(node, "run"))
			switch name := at.excerpt(cmp.Or(actionOf(node), itemCommand.FindString(script))); {
			case s.calls[node] != nil:
				s.calls[node].warnOfOtherBots()
			case writes == no && !hasSecrets, actionIn(node) != nil, helperAction.MatchString(name):
			case name != "" && node == job:
				at.warn("the call of %s is not imported; if it marks, closes or locks, "+
					"save that file under its name and give it an --import too", name)
			case name != "", script != "" && writes == yes && s.tools == nil:
				at.warn("%s is not imported; keep it in a workflow if you still need it", cmp.Or(name, "a script"))
			}
		}
	}
}

func actionOf(step *yaml.Node) string {
	action, _, _ := strings.Cut(strings.TrimSpace(text(field(step, "uses"))), "@")
	return action
}

// addWorkflow adds the steps of a workflow, as they are in the run's repositories.
func (r *scheduledRun) addWorkflow(file *source) error {
	schedule := elements(field(field(file.root, "on"), "schedule"))
	r.started, r.crons = file, mapped(schedule, func(entry *yaml.Node) string { return text(field(entry, "cron")) })
	top, earlier := &context{run: r}, len(r.steps)
	switch {
	case len(r.crons) == 1:
		top.cron = r.crons[0]
	case file.needsCaller():
		file.at.alert("this workflow is imported as if it ran everywhere; " +
			"give its caller an --import too, for its condition and its inputs")
	case r.crons == nil:
		file.at.alert("this workflow has no schedule, so it may seldom or never have run; the reaper acts in every run")
	}
	file.warnOfOtherBots()
	err := r.addJobs(file, top, nil)
	for _, s := range r.steps[earlier:] { // only now, when every step's token is known
		s.readInputs()
		s.obstacle = s.findObstacle()
	}
	if len(r.tested) > mostRepos {
		return fmt.Errorf("it tests for %d repositories or more, which is too many to import", mostRepos)
	}
	return err
}

// A jobRun is one run of a job, in one run of the job that has called its workflow.
type jobRun struct {
	file    *source
	job     *yaml.Node
	context *context
	caller  *jobRun // nil in the workflow that the schedule starts
}

func (r *scheduledRun) addJobs(file *source, top *context, caller *jobRun) (err error) {
	top = top.with(field(file.root, "env"))
	for id, job := range policyfile.Fields(field(file.root, "jobs")) {
		callee, used := file.calls[job], mapped(elements(field(job, "steps")), actionIn)
		if cmp.Or(used...) == nil && (callee == nil || callee.tools == nil) {
			continue
		}
		matrix, ok := matrixRuns(field(field(job, "strategy"), "matrix"))
		if r.jobs += len(matrix); !ok || r.jobs > 5*mostSteps { // calls may go in a circle that has no step
			return errTooManySteps
		}
		for _, top.matrix = range matrix {
			run := jobRun{file, job, top.with(field(job, "env")), caller}
			if err = r.addSteps(run, id.Value); callee != nil { // a job that calls has no steps
				err = r.addJobs(callee, run.context.calling(callee, job), &run)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *scheduledRun) addSteps(run jobRun, jobID string) error {
	for _, node := range elements(field(run.job, "steps")) {
		if script := text(field(node, "run")); strings.Contains(script, "GITHUB_ENV") {
			run.context.scripts += strings.ToLower(script)
		}
		at := run.file.at.inFile(node.Line)
		switch with := field(node, "with"); {
		case actionIn(node) == nil:
			continue
		case len(r.steps) >= mostSteps:
			return errTooManySteps
		case isScalar(with) && !isNull(with):
			return fmt.Errorf("%s is not an input; its colon needs a plain space after it",
				at.onLine(with.Line).seenFrom(r.started.at))
		case with != nil && len(with.Content) > 2*mostInputs:
			return fmt.Errorf("the step at %s has more than %d inputs", at.seenFrom(r.started.at), mostInputs)
		}
		s := &oldStep{
			name: cmp.Or(text(field(node, "name")), text(field(node, "id")), jobID), tool: actionIn(node),
			jobRun: run, started: r.started, node: node, repo: r.repo, at: at,
		}
		s.context, s.at.step = run.context.with(field(node, "env")), len(r.steps)+1
		s.readToken()
		r.steps = append(r.steps, s)
	}
	return nil
}

// A workflow may test which repository it is in. Each test names a pattern,
// such as "acme/app" or "acme/*", and the workflow is read once for each
// pattern. That reading stands for the repositories that fit no narrower one.
// A test is ==, !=, startsWith, or contains on a list from fromJSON. It may stand in an `if:`, or in an
// input: `github.repository == 'acme/app' && 365 || 30` gives each side its own wait.

// A scheduledRun is what is known of the run for which a workflow is being read.
type scheduledRun struct {
	repo    string   // a pattern
	tested  []string // the patterns that the workflow has tested for so far
	started *source  // the workflow that the schedule starts
	crons   []string
	steps   []*oldStep // found so far for this pattern, in all files
	jobs    int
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
		switch {
		case values.Kind != yaml.SequenceNode:
			return []matrixRun{{}}, true
		case (key.Value == "include" || key.Value == "exclude") && len(values.Content) <= mostRuns:
			continue
		case len(runs)*len(values.Content) > mostRuns || len(axes) > mostRuns:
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
	if len(axes) == 0 && len(includes) > 0 {
		runs = nil
	}
	combinations := len(runs)
	for _, entry := range includes {
		extended := filter(runs[:combinations], func(run matrixRun) bool { return run.agrees(entry, axes) })
		for _, run := range extended {
			maps.Copy(run, valuesOf(entry))
		}
		if extended == nil {
			runs = append(runs, valuesOf(entry))
		}
	}
	return runs, true
}

// agrees reports whether an entry of include or exclude has the run's value for each axis that it names.
func (run matrixRun) agrees(entry *yaml.Node, axes map[string]bool) bool {
	for name, value := range valuesOf(entry) {
		if axes[name] && !fitsValue(value, run[name]) {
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

// valuesOf returns the values of a mapping, by their keys in lower case.
func valuesOf(mapping *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for key, value := range policyfile.Fields(mapping) {
		values[strings.ToLower(key.Value)] = value
	}
	return values
}

// lookUp returns the value at a path in lower case, such as "policy.days", or nil.
func (run matrixRun) lookUp(path string) (node *yaml.Node) {
	for name := range strings.SplitSeq(path, ".") {
		node, run = run[name], valuesOf(run[name])
	}
	return node
}
