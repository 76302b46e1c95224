package policyfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	projectRoot = "../../../"
	day         = when.Wait(24 * time.Hour)
)

func contents(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func try(tb testing.TB, text string) (*policy.Policy, error) {
	return Parse("policy.yaml", strings.NewReader(text), []byte(contents(tb, projectRoot+"policy.yaml")))
}

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := try(t, text)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	return p
}

var sameMessage = cmp.Comparer(func(a, b *policy.Message) bool { return a.String() == b.String() })

func TestAnEmptyFileIsTheBuiltInPolicy(t *testing.T) {
	want := &policy.Policy{
		Limit: 100, Bots: builtinBots, Reapers: builtinReapers,
		Save: policy.Audience{Anyone: true}, Advance: policy.Audience{Author: true, Maintainers: true},
		Default: policy.Rule{
			Name: "default", Freeze: true, ReviveBy: policy.ByAnyone,
			Stale:    policy.Step{After: 90 * day, Label: "lifecycle/stale"},
			Rotten:   policy.Step{After: 30 * day, Label: "lifecycle/rotten"},
			Close:    policy.Step{After: 30 * day},
			Activity: []item.Activity{"comment", "review", "push", "edit", "triage"},
		},
	}
	for _, text := range []string{"", "\n# nothing\n", "---\n", "{}", "exempt:\n  # - kind: pr\nrules:\n"} {
		if diff := cmp.Diff(want, parse(t, text), sameMessage); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestAReleasedPolicyKeepsItsMeaning(t *testing.T) {
	got := strings.Join(Describe(parse(t, contents(t, "testdata/policy-v1.yaml"))), "\n") + "\n"
	if diff := cmp.Diff(contents(t, "testdata/policy-v1.txt"), got); diff != "" {
		t.Error(diff)
	}
}

func TestRulesInheritFieldByFieldFromKeysThatFollow(t *testing.T) {
	p := parse(t, "rules: [{stale: 5d, rotten: 2d}, {rotten: {label: old}}]\nrotten: skip\nstale: {label: quiet}")
	first, second := p.Rules[0], p.Rules[1]
	if first.Stale.Label != "quiet" || first.Stale.After != 5*day || first.SkipRotten ||
		!second.SkipRotten || second.Stale.After != 90*day || second.Name != "rule-2" {
		t.Errorf("got %+v", p.Rules)
	}
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	clean := "stale: {after: 2w, message: \"Très calme\"}\nclose:\n  message: |\n    Two\n    lines.\n" +
		"freeze: false\nexempt:\n  - {kind: pr, labels: [a]}\n  - {kind: pr, labels: [b]}\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":                   "\ufeff# ours\n" + clean,
		"UTF-16 little-endian":  utf16(unicode.LittleEndian),
		"UTF-16 big-endian":     utf16(unicode.BigEndian),
		"blank lines":           "\n \n" + strings.Replace(clean, "freeze", "\n\nfreeze", 1) + "\n\n",
		"tabs after the colons": strings.ReplaceAll(clean, ": ", ":\t"),
		"document markers":      "---\n" + clean + "---\n",
		"other letter case": strings.NewReplacer("stale", "Stale", "2w", "2W", "false", "No",
			"kind: pr", "KIND: PR").Replace(clean),
		"no brackets": strings.NewReplacer("[a]", "a", "[b]", `"b"`).Replace(clean),
		"anchors": strings.NewReplacer("{kind: pr, labels: [a]}", "&pr {kind: pr, labels: [a]}",
			"{kind: pr, labels: [b]}", "{<<: *pr, labels: [b]}").Replace(clean),
	} {
		if diff := cmp.Diff(parse(t, clean), parse(t, text), sameMessage); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func refusals(t *testing.T) []txtar.File {
	archive, err := txtar.ParseFile("testdata/refused.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestAWrongPolicyIsRefusedWithItsLineAndCause(t *testing.T) {
	for _, file := range refusals(t) {
		_, err := try(t, string(file.Data))
		if err == nil || !strings.HasPrefix(err.Error(), "policy.yaml:"+file.Name) {
			t.Errorf("got %v, want policy.yaml:%s", err, file.Name)
		}
	}
}

func TestWhatIsNotAPolicyIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 15; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		"#" + strings.Repeat("x", LargestFile): "over 1 MiB",
		bomb:                                   "aliases expand to over 2 MiB",
		"a: &a [*a]":                           "over 32 levels",
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "over 32 levels",
		"limit: 5\n# caf\xe9\n":                           ":2: the file's encoding is not UTF-8",
		"s\x00t\x00a\x00l\x00e\x00":                       ":1: the file's encoding is not UTF-8",
		"stale:\n\u00a0\u00a0after: 5d\n":                 ":2: this line has a no-break space",
		"ghp_0123456789":                                  "found plain text",
	} {
		if _, err := try(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(contents(f, "testdata/policy-v1.yaml"))
	builtin := []byte(contents(f, projectRoot+"policy.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("policy.yaml", strings.NewReader(text), builtin)
		if err == nil {
			Describe(p)
			Warnings(p)
		} else if !errors.As(err, new(*Error)) {
			t.Errorf("%v does not name the file", err)
		}
	})
}

func preset(t *testing.T, name string) string {
	text, err := Preset(name, []byte(contents(t, projectRoot+"policy.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPresetsWriteDirectlyAndShowTheWayToProw(t *testing.T) {
	for _, name := range PresetNames {
		text := preset(t, name)
		p := parse(t, text)
		if warnings := Warnings(p); p.Prow || len(warnings) > 0 {
			t.Errorf("%s: Prow is %v, with warnings %v", name, p.Prow, warnings)
		}
		if strings.Contains(text, "Delete the key needs-info") {
			text = strings.Replace(text, "\nneeds-info:", "\n#", 1)
		}
		if !parse(t, strings.Replace(text, "\n# mode: prow", "\nmode: prow", 1)).Prow {
			t.Errorf("%s has no line to turn Prow on", name)
		}
	}
	if _, err := Preset("kubernets", nil); err == nil || !strings.Contains(err.Error(), `did you mean "kubernetes"`) {
		t.Errorf("got %v", err)
	}
}

var examplePolicy = regexp.MustCompile("(?ms)^```yaml\n(# policy.yaml\n.*?)^```")

func documentedPolicies(t *testing.T) (examples []string) {
	pages, _ := filepath.Glob(projectRoot + "docs/*.md")
	topKeys := (&file{policy: &policy.Policy{}}).policyKeys()
	for _, page := range append(pages, projectRoot+"README.md") {
		text := contents(t, page)
		for _, found := range examplePolicy.FindAllStringSubmatch(text, -1) {
			examples = append(examples, found[1])
		}
		for _, block := range bytes.Split([]byte(text), []byte("```yaml\n"))[1:] {
			if key, _, _ := strings.Cut(string(block), ":"); topKeys[key] != nil {
				t.Errorf("%s: the example that starts with %q lacks its first line, # policy.yaml", page, key)
			}
		}
	}
	if len(examples) == 0 {
		t.Fatal("the docs hold no example")
	}
	return examples
}

func TestEveryExampleInTheDocsIsValid(t *testing.T) {
	for _, example := range documentedPolicies(t) {
		if warnings := Warnings(parse(t, example)); len(warnings) > 0 {
			t.Errorf("%v, in:\n%s", warnings, example)
		}
	}
}
