package importer

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestEveryKnownInputHasARowInTheDocs(t *testing.T) {
	// rows holds the first cells of the tables under each heading of the second level.
	rows, heading := map[string]string{}, ""
	for line := range strings.Lines(string(readFile(t, "docs/migrating.md"))) {
		if title, ok := strings.CutPrefix(line, "## From "); ok {
			heading = strings.TrimSpace(title)
		} else if strings.HasPrefix(line, "|") {
			rows[heading] += strings.Split(line, "|")[1]
		}
	}
	known := map[string][]string{actionsStale: slices.AppendSeq(slices.Clone(actionInputs), maps.Keys(formerInputs))}
	for _, app := range apps {
		known[app.name] = app.keys
	}
	for tool, names := range known {
		for _, name := range names {
			if !strings.Contains(rows[tool], "`"+name+"`") {
				t.Errorf("docs/migrating.md has no row for %s under \"From %s\"", name, tool)
			}
		}
	}
}
