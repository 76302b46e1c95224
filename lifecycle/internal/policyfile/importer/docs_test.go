package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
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

// The Kubernetes robot has no file to import, so the manual has one to add to the preset.
func TestTheAdviceKeepsWhatTheKubernetesRobotKeeps(t *testing.T) {
	preset, err := policyfile.Preset("kubernetes", readFile(t, "policy.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var keys, advice map[string]any
	err = errors.Join(yaml.Unmarshal(preset, &keys), yaml.Unmarshal(readFile(t, "docs/prow-advice.yaml"), &advice))
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := advice["rules"].([]any)
	keys["rules"], keys["exclude"] = append(rules, keys["rules"].([]any)...), advice["exclude"]
	text, err := yaml.Marshal(keys)
	if err != nil {
		t.Fatal(err)
	}
	p := check(t, text, nil)
	if got := fmt.Sprint(p.Exclude); got != "[kubernetes-sigs/kind kubernetes/steering]" {
		t.Errorf("it leaves out %s", got)
	}
	for _, c := range []struct {
		repo string
		kind item.Kind
		want string
	}{
		{"kubernetes/kubectl", item.Issue, "90d 30d never"},
		{"kubernetes/kubectl", item.PullRequest, "90d 30d 30d"},
		{"kubernetes-sigs/agent-sandbox", item.Issue, "90d 30d 30d"},
		{"kubernetes-sigs/agent-sandbox", item.PullRequest, "30d skip 15d"},
	} {
		it := &policy.Subject{Item: item.Item{Repo: c.repo, Kind: c.kind}}
		rule := p.Default
		if i := slices.IndexFunc(p.Rules, func(r policy.Rule) bool { return it.Fits(&r.Match) }); i >= 0 {
			rule = p.Rules[i]
		}
		rotten := rule.Rotten.After.String()
		if rule.SkipRotten {
			rotten = "skip"
		}
		if got := fmt.Sprintf("%s %s %s", rule.Stale.After, rotten, rule.Close.After); got != c.want {
			t.Errorf("%s of %s wait %s, want %s", plural(c.kind), c.repo, got, c.want)
		}
	}
}
