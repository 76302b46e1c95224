package diff

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

var opened = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func now() time.Time { return opened.AddDate(0, 0, 10) }

func sweepUnder(t testing.TB, text string) sweep.Sweep {
	builtin, err := os.ReadFile("../../../../policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatal(err)
	}
	return sweep.Sweep{Policy: p, Now: now}
}

// compare has one issue for each label.
func compare(t testing.TB, c Comparison, labels ...string) *result.Diff {
	source := &memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: now}
	for i, label := range labels {
		source.Items = append(source.Items, &item.Item{
			ID: fmt.Sprint(i), Repo: "sample/app", Number: i + 1, Kind: item.Issue, Labels: []string{label},
			CreatedAt: opened, UpdatedAt: opened,
		})
	}
	d, err := c.Run(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestWhereAnExemptionEndsTheRuleThatTakesOverIsNamed(t *testing.T) {
	const rules = "rules: [{name: bugs, match: {labels: [bug]}, stale: 20d}]\n"
	for key, want := range map[string]string{
		"exempt": `no longer exempt: items labelled "bug"; rule "bugs" now applies`,
		"ignore": `no longer ignored: items labelled "bug"; rule "bugs" now applies`,
	} {
		c := Comparison{Old: sweepUnder(t, rules+key+": [{labels: [bug]}]"), New: sweepUnder(t, rules)}
		if got := compare(t, c, "bug").Items[0].Why; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// BenchmarkDiff changes a wait that every rule inherits, and compares 50 items and the comments.
func BenchmarkDiff(b *testing.B) {
	for _, rules := range []int{100, 1000} {
		text, labels := "rules:\n", []string{}
		for i := range rules {
			text += fmt.Sprintf("- {name: r%d, match: {labels: [area-%[1]d]}, stale: %dd}\n", i, 30+i%50)
			if i%(rules/50) == 0 {
				labels = append(labels, fmt.Sprint("area-", i))
			}
		}
		c := Comparison{Old: sweepUnder(b, text), New: sweepUnder(b, text+"close: 20d"), Comments: true}
		b.Run(fmt.Sprint(rules, " rules"), func(b *testing.B) {
			for b.Loop() {
				compare(b, c, labels...)
			}
		})
	}
}
