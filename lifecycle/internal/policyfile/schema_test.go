package policyfile

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const schemaFile = projectRoot + "docs/policy.schema.json"

func schema(t *testing.T, pointer string) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.NewCompiler().Compile(schemaFile + pointer)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func validate(t *testing.T, s *jsonschema.Schema, text string) error {
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(value) // dates become text, as an editor sees them
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s.Validate(value)
}

var update = flag.Bool("update", false, "write the selector's keys into the schema")

// The schema's keys of a selector are written from the table of selectors: go test -run Schema -update.
func TestTheSchemaHasTheTablesSelectors(t *testing.T) {
	var lines []string
	for _, key := range policy.SelectorKeys() {
		var s policy.Selector
		var takes string
		switch field := key.Field(&s).(type) {
		case *[]string:
			takes, *field = `"$ref": "#/$defs/names"`, []string{"a", "b"}
		case **bool:
			takes, *field = `"type": "boolean"`, new(true)
		case *int:
			takes, *field = `"type": "integer", "minimum": 0`, 5
		case *time.Time:
			takes, *field = `"$ref": "#/$defs/date"`, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		case *item.Kind:
			takes, *field = `"enum": ["issue", "pr"]`, item.Issue
		case *policy.Party:
			takes, *field = `"enum": ["author", "maintainers"]`, policy.TheAuthor
		case *policy.Opener:
			takes, *field = `"enum": ["maintainers", "others"]`, policy.AMaintainer
		case *policy.State:
			takes, *field = `"enum": ["open", "closed"]`, policy.Open
		}
		example := "Example: " + s.String() + "."
		lines = append(lines, fmt.Sprintf(`        %q: {%s, "description": %q}`, key.Name, takes, example))
	}
	got := contents(t, schemaFile)
	block := regexp.MustCompile(`(?s)        "kind": .*?\n      }`)
	want := block.ReplaceAllLiteralString(got, strings.Join(lines, ",\n")+"\n      }")
	if *update {
		if err := os.WriteFile(schemaFile, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("the schema's selector is out of date; run this test with -update")
	}
}

var parserOnlyFaults = regexp.MustCompile("is not an owner|is not a path|at least 1d|names no label")

// Each key must take the same values in both, from a range that holds every word and form of value.
func TestTheSchemaHasTheParsersKeysAndValues(t *testing.T) {
	values := strings.Fields(`5 0 -1 true null [] {} 90d 2w 0d 3m 3mo 1y never skip unlimited direct prow issue pr
		anyone author maintainers assignees others open closed command
		comment review push edit triage completed not-planned 2020-01-01 [author] [push] [5] [{}] word`)
	for pointer, context := range map[string]string{
		"":                                "%",
		"#/properties/commands/anyOf/0":   "commands: %",
		"#/properties/limit/anyOf/1":      "limit: %",
		"#/properties/needs-info/anyOf/2": "needs-info: %",
		"#/$defs/layer":                   "per-repo: {acme/app: %}",
		"#/$defs/lock/anyOf/1":            "lock: %",
		"#/$defs/rule":                    "rules: [%]",
		"#/$defs/selector":                "exempt: [%]",
		"#/$defs/stale/anyOf/1":           "stale: %",
		"#/$defs/rotten/anyOf/1":          "rotten: %",
		"#/$defs/close/anyOf/1":           "close: %",
		"#/$defs/revive/anyOf/1":          "revive: %",
	} {
		s := schema(t, pointer)
		_, refusal := try(t, strings.Replace(context, "%", "{zzzzzzzz: 1}", 1)) // it lists every key of the level
		_, listed, _ := strings.Cut(fmt.Sprint(refusal), "expected one of ")
		names := strings.Split(listed, ", ")
		if pointer == "#/$defs/layer" { // a layer also knows the keys of the top, only to refuse them
			names = slices.Sorted(maps.Keys((&file{policy: &policy.Policy{}}).layerKeys()))
		}
		if got := slices.Sorted(maps.Keys(s.Properties)); !slices.Equal(got, names) {
			t.Errorf("%s has %v, and the parser %v", pointer, got, names)
		}
		for _, name := range names {
			for _, value := range values {
				mapping := "{" + name + ": " + value + "}"
				_, parsed := try(t, strings.Replace(context, "%", mapping, 1))
				// Where text is wanted, the parser takes any scalar as text. An editor may as well ask for quotes.
				asText := parsed == nil && validate(t, s, "{"+name+`: "`+value+`"}`) == nil
				parserOnly := parsed != nil && parserOnlyFaults.MatchString(parsed.Error())
				if valid := validate(t, s, mapping); (valid == nil) != (parsed == nil) && !asText && !parserOnly {
					t.Errorf("%s %s: the parser says %v, and the schema %v", pointer, mapping, parsed, valid)
				}
			}
		}
	}
}

func TestTheSchemaAgreesOnWholePolicies(t *testing.T) {
	s := schema(t, "")
	valid := append(documentedPolicies(t), "", contents(t, "testdata/policy-v1.yaml"))
	for _, name := range PresetNames {
		valid = append(valid, preset(t, name))
	}
	for _, text := range valid {
		if err := validate(t, s, text); err != nil {
			t.Errorf("%v, in:\n%s", err, text)
		}
	}
	for _, file := range refusals(t) {
		if text := string(file.Data); !strings.HasSuffix(text, "# parser only\n") && validate(t, s, text) == nil {
			t.Errorf("the schema takes:\n%s", text)
		}
	}
}
