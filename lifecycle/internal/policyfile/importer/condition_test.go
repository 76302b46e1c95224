package importer

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

func TestConditions(t *testing.T) {
	var env yaml.Node
	if err := yaml.Unmarshal([]byte("{TIDY: 'on', OFF: 'false'}"), &env); err != nil {
		t.Fatal(err)
	}
	c := (*context)(nil).with(env.Content[0], nil)
	for condition, want := range map[string]truth{
		"true":                            yes,
		"false":                           no,
		"always()":                        yes,
		"!cancelled()":                    yes,
		"failure()":                       no,
		"github.repository == 'acme/app'": yes,
		"github.repository != 'acme/app'": maybe,
		"!github.event.repository.fork":   yes,
		"github.event_name == 'workflow_dispatch'":   no,
		"github.event_name != 'pull_request'":        yes,
		"env.TIDY == 'ON'":                           yes,
		"env.TIDY == 'off'":                          no,
		"env.OFF":                                    maybe,
		"vars.TIDY == 'on'":                          maybe,
		"contains(github.ref, 'main')":               maybe,
		"vars.A || github.event_name == 'schedule'":  yes,
		"vars.A && false":                            no,
		"vars.A && (false || true || vars.B)":        maybe,
		"!(false || (true && false))":                yes,
		"(unbalanced":                                maybe,
		strings.Repeat("true && ", 200) + "always()": maybe,
	} {
		if got := c.test(condition); got != want {
			t.Errorf("%s is %s, want %s", condition, truthWords[got], truthWords[want])
		}
	}
}
