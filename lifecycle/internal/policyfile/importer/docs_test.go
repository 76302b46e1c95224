package importer

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryKnownInputIsInTheDocs(t *testing.T) {
	sections := strings.Split(string(readFile(t, "docs/migrating.md")), "\n## From ")
	thread := regexp.MustCompile(`\b(?:issue|pr|discussion)\b`)
	for _, tool := range slices.Concat(actions, apps) {
		names := tool.keys
		for version := 0; tool.inputs != nil && version <= tool.latest; version++ {
			names = union(names, tool.inputs(version), []string{tool.token})
		}
		section := strings.Join(filter(sections, func(section string) bool {
			heading, _, _ := strings.Cut(section, "\n")
			return strings.Contains(heading, tool.name)
		}), "")
		for _, name := range names {
			if tool.duty == locking {
				name = thread.ReplaceAllString(name, "K")
			}
			if !strings.Contains(section, "`"+name+"`") {
				t.Errorf("docs/migrating.md does not name %s under \"From %s\"", name, tool.name)
			}
		}
	}
}
