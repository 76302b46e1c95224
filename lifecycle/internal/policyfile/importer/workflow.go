package importer

import (
	"cmp"
	"fmt"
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
	uses, err := findUses(root)
	if err != nil {
		return original{}, err
	}
	var steps []*step
	for i, u := range uses {
		steps = append(steps, newStep(u, i+1, notes))
	}
	for _, s := range steps {
		s.readInputs() // only now, when every step's token is known
	}
	steps = slices.DeleteFunc(steps, func(s *step) bool { return !s.runs() })

	live := slices.DeleteFunc(slices.Clone(steps), (*step).debugOnly)
	from := original{tool: actionsStale, dryRun: len(live) == 0 && len(steps) > 0}
	for _, s := range steps {
		if from.dryRun || slices.Contains(live, s) {
			from.passes = append(from.passes, s.passes()...)
		} else {
			notes.warn(s.at, "this step is left out: it is debug-only, and limit: 0 would stop the others too")
		}
	}
	return from, nil
}

func findUses(root *yaml.Node) ([]use, error) {
	var uses []use
	top := (*context)(nil).with(field(root, "env"), nil)
	for id, job := range fields(field(root, "jobs")) {
		steps := elements(field(job, "steps"))
		if !slices.ContainsFunc(steps, usesAction) {
			continue
		}
		runs, ok := matrixRuns(field(field(job, "strategy"), "matrix"))
		if !ok {
			return nil, errTooManySteps
		}
		for _, run := range runs {
			inJob := top.with(field(job, "env"), run)
			var scripts []string
			for _, node := range steps {
				if script := text(field(node, "run")); strings.Contains(script, "GITHUB_ENV") {
					scripts = append(scripts, script)
				}
				if !usesAction(node) {
					continue
				}
				if len(uses) == mostSteps {
					return nil, errTooManySteps
				}
				if with := field(node, "with"); with != nil && len(with.Content) > 2*mostInputs {
					return nil, fmt.Errorf("the step at line %d has more than %d inputs", node.Line, mostInputs)
				}
				inStep := inJob.with(field(node, "env"), run)
				inStep.scripts = scripts
				uses = append(uses, use{cmp.Or(text(field(node, "name")), text(field(node, "id")), id.Value), root, job, node, inStep})
			}
		}
	}
	if uses == nil {
		return nil, fmt.Errorf("no step of this workflow uses %s; if it calls another workflow that does, import that file", actionsStale)
	}
	return uses, nil
}

func usesAction(step *yaml.Node) bool {
	action, _, _ := strings.Cut(strings.TrimSpace(text(field(step, "uses"))), "@")
	return strings.EqualFold(action, string(actionsStale))
}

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
