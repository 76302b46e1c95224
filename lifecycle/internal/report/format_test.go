package report

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

var update = flag.Bool("update", false, "rewrite the files under testdata/golden")

var allFormats = []Format{Text, JSON, Markdown, HTML}

func render(t testing.TB, r result.Result, f Format, s Style) string {
	t.Helper()
	var out strings.Builder
	if err := Render(&out, r, f, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// embedded matches the style, the script and their hashes, which a golden file need not repeat.
var embedded = regexp.MustCompile(`(?s)<style>.*</script>|sha256-.*?&#39;`)

func TestGolden(t *testing.T) {
	extensions := map[Format]string{Text: ".txt", JSON: ".json", Markdown: ".md", HTML: ".html"}
	for _, c := range []struct {
		name    string
		result  result.Result
		formats []Format
	}{
		{"plan", shortPlan(), allFormats},
		{"plan-long", longPlan(), []Format{Text, Markdown}},
		{"plan-org", orgPlan(), []Format{Text, Markdown}},
		{"digest", sampleDigest(), allFormats},
		{"outcomes", sampleOutcomes(), allFormats},
		{"empty", emptyPlan(), allFormats},
		{"run", sampleRun(), []Format{Text}},
		{"run-cut-short", cutShortRun(), []Format{Text, Markdown, HTML}},
		{"undo", sampleUndo(), []Format{Text, Markdown}},
		{"backtest", sampleBacktest(), allFormats},
		{"explain-long", longExplanation(), []Format{Text}},
		{"explain", sampleExplanation(), []Format{Text, JSON}},
	} {
		for _, f := range c.formats {
			t.Run(c.name+extensions[f], func(t *testing.T) {
				got := embedded.ReplaceAllString(render(t, c.result, f, Style{}), "…")
				path := filepath.Join("testdata", "golden", c.name+extensions[f])
				if *update {
					if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				want, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(string(want), got); diff != "" {
					t.Errorf("(-want +got; -update accepts it)\n%s", diff)
				}
			})
		}
	}
}

func TestParseFormat(t *testing.T) {
	for _, want := range allFormats {
		if got, err := ParseFormat(strings.ToUpper(string(want))); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := ParseFormat("xml"); err == nil || !strings.Contains(err.Error(), "text, json, markdown or html") {
		t.Errorf("xml: got %v, want the formats named", err)
	}
}

func TestOtherFormatsAreRefused(t *testing.T) {
	for r, f := range map[result.Result]Format{shortPlan(): "xml", sampleBacktest(): "", sampleExplanation(): HTML} {
		var out strings.Builder
		if err := Render(&out, r, f, Style{}); err == nil || out.Len() > 0 {
			t.Errorf("%T as %q: got %v and %d bytes, want only an error", r, f, err, out.Len())
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReturned(t *testing.T) {
	for _, r := range []result.Result{emptyPlan(), bigPlan(200), sampleBacktest(), sampleDigest(), sampleOutcomes()} {
		for _, f := range allFormats {
			if err := Render(fullDisk{}, r, f, Style{}); !errors.Is(err, errFull) {
				t.Errorf("%T as %s: got %v", r, f, err)
			}
		}
	}
}

func BenchmarkRender(b *testing.B) {
	r := bigPlan(10_000)
	for _, f := range allFormats {
		b.Run(string(f), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Render(io.Discard, r, f, Style{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
