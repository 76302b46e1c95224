package importer

import (
	"fmt"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

var noCaller = &source{}

func sampleContext(t *testing.T) *context {
	var document yaml.Node
	source := "{env: {TIDY: 'on', OFF: false}, matrix: {dry: false, days: 30, wait: {Days: 5}}}"
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		t.Fatal(err)
	}
	root := document.Content[0]
	run := &scheduledRun{repo: "acme/app", started: noCaller, crons: []string{"0 1 * * *", "0 2 * * *"}}
	return (&context{run: run, matrix: valuesOf(field(root, "matrix"))}).with(field(root, "env"))
}

func TestConditions(t *testing.T) {
	c := sampleContext(t)
	for want, conditions := range map[truth][]string{
		yes: {
			"true", "always()", "!cancelled()", "!(false || (true && false))", "!github.event.repository.fork",
			"github.event_name != 'pull_request'", "vars.A || github.event_name == 'schedule'",
			"env.TIDY == 'ON'", "env.OFF", "matrix.days >= 30", "matrix.days > 7.5",
			"!inputs.dry", "inputs.dry == false", "inputs.dry != 'false'", "github.event.inputs.dry == ''",
			"github.repository == 'Acme/App'", "'acme' == github.repository_owner", "github.repository != 'acme'",
			"startsWith(github.repository, 'acme/')", "startsWith(github.repository_owner, 'ac')",
			`contains(fromJSON('["acme/web", "acme/app"]'), github.repository)`,
			"github.ref == 'refs/heads/main'", "github.event.schedule == '0 2 * * *'",
			"endsWith(github.event_name, 'ULE')",
		},
		no: {
			"false", "failure()", "vars.A && false", "env.TIDY == 'off'", "matrix.dry", "matrix.days < 30",
			"github.event_name == 'workflow_dispatch'", "inputs.go", "github.event.inputs.go == 'true'",
			"github.event.pull_request.draft", "github.event.schedule == '0 3 * * *'",
			"github.repository != 'acme/app'", "github.repository_owner == 'ac'", "github.repository == 'acme/*'",
			"startsWith(github.repository, 'acme/web')", "github.event.repository.owner.login != 'acme'",
		},
		maybe: {
			"vars.TIDY == 'on'", "contains(github.ref, 'main')", "vars.A && (false || true || vars.B)", "env.UNSET",
			"github.ref == 'refs/heads/next'", "endsWith(github.repository, '/app')", "github.repository == vars.A",
			"(unbalanced", "format()", "fromJSON('')", strings.Repeat("true && ", 300) + "always()",
		},
	} {
		for _, condition := range conditions {
			if got := c.test(condition); got != want {
				t.Errorf("%s is %d, want %d (0 is no, 2 is yes)", condition, got, want)
			}
		}
	}
}

func TestExpressionsInValues(t *testing.T) {
	c := sampleContext(t)
	for source, want := range map[string]string{
		"${{ github.event_name == 'workflow_dispatch' }}":               "false",
		"${{ github.event_name == 'workflow_dispatch' && inputs.dry }}": "false",
		"${{ github.event_name == 'schedule' && 90 || 1 }}":             "90",
		"${{ github.event_name == 'push' && 90 || 'soon' }}":            "soon",
		"${{ inputs.days || 45 }} ${{ github.event.inputs.days }}days":  "45 days",
		"${{ fromJSON(inputs['days'] || '14') }}":                       "14",
		"${{ format('{{{0}}} {1}', matrix.wait.days, env.tidy) }}":      "{5} on",
		"${{ vars.DAYS || 60 }}":                                        "unknown",
		"See ${{ github.repository }}":                                  "unknown",
		"${{ github.event.schedule }}":                                  "unknown",
	} {
		got := c.resolve(&yaml.Node{Kind: yaml.ScalarNode, Value: source})
		if got.unresolved != "" {
			got.text = "unknown"
		}
		if got.text != want {
			t.Errorf("%s is %q, want %q", source, got.text, want)
		}
	}
}

func TestInputsOfACalledWorkflowAreUnknown(t *testing.T) {
	for triggers, want := range map[string]string{
		"{workflow_call: {}}": "never",
		"{workflow_call: {}, schedule: [{cron: '0 1 * * *'}]}": "5d",
	} {
		source := "on: " + triggers + "\n" + workflowOf("days-before-close: '${{ inputs.days || 5 }}'")
		policy, _, _ := mustConvert(t, "stale.yml", source)
		if got := fmt.Sprint(policy.Default.Close.After); got != want {
			t.Errorf("on %s, the wait is %s, want %s", triggers, got, want)
		}
	}
}
