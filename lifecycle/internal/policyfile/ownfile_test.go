package policyfile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func staleMessage(text string) string { return "stale:\n  message: |-\n    " + text }

func TestAMessageHoldsAThousandActionsAndArguments(t *testing.T) {
	for piece, parts := range map[string]int{
		"{{.Number}}": 2, "{{- $.Number -}}": 2, "{{/* }} a b */}}": 1, "{{if .Number}}a b{{else}}c{{end}}": 4,
		`{{"}} a \" b"}}`: 2, "{{`}} a b`}}": 2, `{{or (not '}') 1.5}}`: 6, "{{range .Assignees}}{{.}}{{end}}": 5,
		"{{$end := 1}}": 3, "{{with $}}{{end}}": 3,
	} {
		longest := strings.Repeat(piece, 1000/parts) + strings.Repeat("{{/**/}}", 1000%parts) + "Idle."
		if _, err := try(t, staleMessage(longest)); err != nil {
			t.Errorf("1,000 of %s: %v", piece, err)
		}
		_, err := try(t, staleMessage(longest+"{{/**/}}"))
		if err == nil || !strings.Contains(err.Error(), ":2: message: a message holds at most 1,000") {
			t.Errorf("1,001 of %s: got %v", piece, err)
		}
	}
}

// filled repeats a piece until the file is nearly as large as a file may be.
func filled(start, piece, end string) string {
	return start + strings.Repeat(piece, (LargestFile-100-len(start))/len(piece)) + end
}

var hostileFiles = map[string]struct{ text, says string }{
	"actions":       {filled(staleMessage(""), "{{if .Number}}{{end}}", ""), "1,000 actions"},
	"fewer actions": {staleMessage(strings.Repeat("{{if .Number}}{{end}}", 2000)), "1,000 actions"},
	"arguments":     {filled(staleMessage("{{or"), " 1", "}}"), "1,000 actions"},
	"parentheses":   {filled(staleMessage("{{"), "(", ""), "1,000 actions"},
	"fields":        {filled(staleMessage("{{"), ".a", "}}"), "1,000 actions"},
	"text":          {filled(staleMessage(""), "a", ""), "256,000 bytes of messages"},
	"aliased messages": {
		"rules:\n- &r {stale: {message: '" + strings.Repeat("{{.Number}}", 500) + "'}}\n" +
			strings.Repeat("- *r\n", 99),
		"256,000 bytes of messages",
	},
	"aliased lists": {
		"exempt: [&a [[[[[]]]]], &b [" + strings.Repeat("*a,", 999) + "], " + strings.Repeat("*b,", 999) + "]",
		"4,000 keys",
	},
	"an alias in itself":      {"exempt: &a [*a]", "4,000 keys"},
	"keys":                    {filled("{", "a,", "}"), "4,000 keys"},
	"fewer keys":              {"{" + strings.Repeat("a,", mostOwnSigns-1) + "}", "4,000 keys"},
	"dashes":                  {filled("", "- - - - - - - - -\n", ""), "4,000 keys"},
	"dashes at odd line ends": {filled("", "-\u0085", ""), "4,000 keys"},
	"documents":               {filled("", "---\n", ""), "4,000 keys"},
	"a pattern":               {filled("exempt: [{labels: ['", "*a", "']}]"), "20,000 bytes besides"},
}

func ownFileReader(t testing.TB) func(text string) (*policy.Policy, error) {
	top, err := try(t, "repo-file: own.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) (*policy.Policy, error) { return top.ForRepo("acme/app", "own.yaml", text) }
}

func TestARepositorysOwnFileThatWouldBeDearIsRefused(t *testing.T) {
	read := ownFileReader(t)
	for name, c := range hostileFiles {
		if _, err := read(c.text); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.says)
		}
	}
	if _, err := read(filled("stale: 9d\n", "# ---- a long note ----\n", "")[:LargestFile/4]); err != nil {
		t.Errorf("a file of comments: %v", err)
	}
}

func TestARepositorysOwnFileMayUseTheLimitsOfAnyPolicy(t *testing.T) {
	reminders := "reminders:\n"
	for n := range mostReminders {
		reminders += fmt.Sprintf("- {name: r%d, after: 1d, message: a}\n", n)
	}
	rules := "rules: [" + strings.Repeat("{stale: 9d},", mostRules) + "]"
	for _, text := range []string{reminders, rules, staleMessage(strings.Repeat("a", 60000))} {
		if _, err := ownFileReader(t)(text); err != nil {
			t.Errorf("%.30s: %v", text, err)
		}
	}
}

func BenchmarkRefuseOwnFile(b *testing.B) {
	read := ownFileReader(b)
	for name, c := range hostileFiles {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := read(c.text); err == nil {
					b.Fatal("the file was accepted")
				}
			}
		})
	}
}

// BenchmarkDecideUnderOwnFile shows what an item costs under the dearest files that are accepted.
func BenchmarkDecideUnderOwnFile(b *testing.B) {
	opened := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	it := item.Item{Kind: item.Issue, CreatedAt: opened, Assignees: strings.Fields("a b c d e f g h i j")}
	for n := range 5 {
		it.Apply(item.Event{Type: item.Labeled, At: opened, Name: fmt.Sprint("label-", n)})
	}
	loop := "{{range .Assignees}}" + strings.Repeat("{{if eq . .}}{{end}}", 199) + "{{end}}Idle."
	reminders := "stale: never\nreminders:\n"
	for n := range mostReminders {
		reminders += fmt.Sprintf("- {name: r%d, after: 1d, message: a}\n", n)
	}
	for name, text := range map[string]string{
		"empty":     "",
		"a loop":    staleMessage(loop),
		"patterns":  "exempt: [{labels: [" + strings.Repeat("'*X*',", 3990) + "]}]",
		"selectors": "exempt: [" + strings.Repeat("{labels: x*},", 1320) + "]",
		"reminders": reminders,
	} {
		b.Run(name, func(b *testing.B) {
			p, err := ownFileReader(b)(text)
			if err != nil {
				b.Fatal(err)
			}
			now := opened.AddDate(1, 0, 0)
			for b.Loop() {
				step.Decide(p, it, now).Course.Steps(now)
			}
		})
	}
}
