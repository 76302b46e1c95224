package lifecycle

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTheCopyOfTheBuiltInPolicyIsTheSame(t *testing.T) {
	top, err := os.ReadFile("../policy.yaml")
	if err != nil || !bytes.Equal(top, builtin) {
		t.Errorf("copy policy.yaml to lifecycle/builtin.yaml; they differ (%v)", err)
	}
}

const everyField = `
repos: [acme]
exclude: [acme/old]
maintainers: [sample]
reopen-on-comment: [author]
mode: prow
hide-old-notices: true
rules: [{name: quick, match: {kind: pr}, stale: 9d}]
exempt: [{draft: true}]
ignore: [{pinned: true}]
reminders: [{name: ask, after: 5d, message: Hello.}]
repo-file: reaper.yaml
per-repo: {acme/app: {stale: 7d}}
`

func TestAParsedPolicyShowsEveryFieldAndTheRulesSeeEachChange(t *testing.T) {
	top, err := ParsePolicy("sample", strings.NewReader(everyField))
	if err != nil {
		t.Fatal(err)
	}
	top.Self = "reaper[bot]"
	p, err := top.ForRepo("acme/app", "", "")
	if err != nil || p.Default.Stale.After.String() != "7d" {
		t.Fatalf("got %+v, %v; want the layer's wait", p, err)
	}
	p.parsed, p.ForRepo = nil, top.ForRepo
	onlyForSweeps := []string{"Repos", "Exclude", "Limit", "PerRepo", "RepoFile", "ForRepo", "Layers"}
	for field, value := range reflect.ValueOf(*p).Fields() {
		switch inner := reflect.ValueOf(*p.unwrap()).FieldByName(field.Name); {
		case !field.IsExported():
		case value.IsZero():
			t.Errorf("%s is not set", field.Name)
		case !slices.Contains(onlyForSweeps, field.Name) && !reflect.DeepEqual(inner.Interface(), value.Interface()):
			t.Errorf("the rules do not see %s", field.Name)
		}
	}
}

func TestParsePolicyNamesTheLineOfAMistake(t *testing.T) {
	p, err := ParsePolicy("sample.yaml", strings.NewReader("stale: 9d\nrotton: 9d"))
	if p != nil || err == nil || !strings.HasPrefix(err.Error(), "sample.yaml:2:") {
		t.Errorf("got %v, %v", p, err)
	}
}
