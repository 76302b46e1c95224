package importer

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A matrixRun holds the values of one run of a job, by their names in lower case.
type matrixRun map[string]*yaml.Node

// matrixRuns returns the runs of a job, and false if they are too many. A job
// whose matrix is missing or computed has one run, in which no value is known.
func matrixRuns(matrix *yaml.Node) ([]matrixRun, bool) {
	const mostRuns = 256 // GitHub's own limit
	runs, axes := []matrixRun{{}}, map[string]bool{}
	for key, values := range fields(matrix) {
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
		runs, axes[name] = multiply(runs, name, values.Content), true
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

func multiply(runs []matrixRun, name string, values []*yaml.Node) []matrixRun {
	var product []matrixRun
	for _, run := range runs {
		for _, value := range values {
			next := maps.Clone(run)
			next[name] = value
			product = append(product, next)
		}
	}
	return product
}

// agrees reports whether an entry of include or exclude has the run's value for each axis that it names.
func (run matrixRun) agrees(entry *yaml.Node, axes map[string]bool) bool {
	for key, value := range fields(entry) {
		if name := strings.ToLower(key.Value); axes[name] && !fitsValue(value, run[name]) {
			return false
		}
	}
	return true
}

// fitsValue lets a mapping name only some of a value's keys.
func fitsValue(pattern, value *yaml.Node) bool {
	for key, part := range fields(pattern) {
		if !fitsValue(part, field(value, key.Value)) {
			return false
		}
	}
	return text(pattern) == text(value)
}

func (run matrixRun) add(entry *yaml.Node) matrixRun {
	for key, value := range fields(entry) {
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
