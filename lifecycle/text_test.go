package lifecycle

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func gist(t Text) string {
	text, _ := t.MarshalText()
	return string(text)
}

const frozen = string(cmdFreeze)

var textCases = map[string]string{
	"/lifecycle frozen":                                   frozen,
	"  /LifeCycle \t Frozen  \r\n\r\nThanks":              frozen,
	"old Mac\r/lifecycle\u00a0frozen\r":                   frozen,
	"> Still needed?\n/lifecycle frozen":                  frozen,
	"- a list\n/lifecycle frozen":                         frozen,
	"/lifecycle frozen\n---\nfooter":                      frozen,
	"text\n    /lifecycle frozen":                         frozen,
	"> ```\n/lifecycle frozen":                            frozen,
	"<!-- template -->\n/lifecycle frozen":                frozen,
	"<details>\n/lifecycle frozen\n</details>":            frozen,
	"<code>x</code>\n/lifecycle frozen":                   frozen,
	"```\n<!--\n```\n/lifecycle frozen":                   frozen,
	"/kind bug\n/lifecycle frozen":                        frozen,
	"/lifecycle rotten /remove-lifecycle stale\n/close":   "/lifecycle rotten\n/remove-lifecycle stale\n/close",
	"> /lifecycle frozen":                                 "",
	"- /lifecycle frozen":                                 "",
	"Try `/lifecycle frozen`.":                            "",
	"please /close":                                       "",
	"```\n/lifecycle frozen\n```":                         "",
	"~~~sh\n/lifecycle frozen":                            "",
	"- item\n  ```\n  /close\n  ```":                      "",
	"Say:\n\n    /lifecycle frozen":                       "",
	"Say:\n\n\t/lifecycle frozen":                         "",
	"a `span\n/lifecycle frozen\nof code`":                "",
	"<!--\n\n/lifecycle frozen\n\n-->":                    "",
	"text <!-- a\n/lifecycle frozen\nb -->":               "",
	"<details>\n<!--\n\n/close\n\n-->\n</details>":        "",
	"<pre>\n/close\n</pre>":                               "",
	"<CODE>\n/close\n</CODE>":                             "",
	"/usr/bin/env is missing":                             "",
	"/lifecycle freeze":                                   "? /lifecycle freeze",
	"/lifecycle frozen stale":                             "? /lifecycle frozen stale",
	"/kind bug /lifecycle frozen":                         "? /kind bug /lifecycle…",
	"/close\n/reopen\n/close":                             "/reopen\n/close",
	"/lifecyle frozen":                                    "? /lifecyle frozen",
	"/close this as it is old":                            "? /close this as…",
	"x\n\n<!-- reaper:v1 step=close -->\r\n\r\n":          "<!-- reaper:v1 step=close -->",
	"<!-- reaper:v1 step=close -->\n\nEdited by a person": "<!-- reaper:v1 step=close -->",
	"> <!-- reaper:v1 step=close -->":                     "",
	"```\n<!-- reaper:v1 step=close -->\n```":             "",
	"    <!-- reaper:v1 step=close -->":                   "",
	"see <!-- reaper:v1 step=close -->":                   "",
	"<!-- reaper:v2 step=close -->":                       "",
}

func TestParseText(t *testing.T) {
	for markdown, want := range textCases {
		if got := gist(ParseText(markdown)); got != want {
			t.Errorf("%q says %q, want %q", markdown, got, want)
		}
	}
}

func FuzzParseText(f *testing.F) {
	for markdown := range textCases {
		f.Add(markdown)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		text := ParseText(markdown)
		var stored Text
		if err := stored.UnmarshalText([]byte(gist(text))); err != nil || !reflect.DeepEqual(stored, text) {
			t.Errorf("%q is stored as %q and comes back as %q, %v", markdown, gist(text), gist(stored), err)
		}
		quoted := "> " + strings.ReplaceAll(lineEnds.Replace(markdown), "\n", "\n> ")
		if !ParseText(quoted).IsZero() {
			t.Errorf("%q says something though it is quoted", quoted)
		}
		if m := ParseText(comment(marker{step: stepClose}, markdown).Body).marker; m == nil || m.step != stepClose {
			t.Errorf("the message %q swallows the marker", markdown)
		}
	})
}

func releasedMarkers(tb testing.TB) []string {
	sample, err := os.ReadFile("testdata/marker-v1.txt")
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(sample)), "\n")
}

func TestReleasedMarkersAreRead(t *testing.T) {
	want := []marker{
		{stepStale, promise{Wait(30 * day), Wait(60 * day)}, ""},
		{stepStale, promise{Wait(36 * time.Hour), Never}, "3f2a1bc9e0d4"},
		{stepRotten, promise{Never, Never}, ""},
		{step: stepClose}, {step: stepRevive}, {step: stepReply},
	}
	var got []marker
	for _, line := range releasedMarkers(t) {
		m := parseMarker(line)
		if m == nil || m.String() != line {
			t.Fatalf("%s is read as %v", line, m)
		}
		got = append(got, *m)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParseMarker(f *testing.F) {
	for _, line := range releasedMarkers(f) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if m := parseMarker(line); m != nil {
			if again := parseMarker(m.String()); again == nil || *again != *m {
				t.Errorf("%q is read as %v, and that as %v", line, m, again)
			}
		}
	})
}

// BenchmarkParseText takes comments of GitHub's greatest length, made to be hard on a Markdown parser.
func BenchmarkParseText(b *testing.B) {
	for name, piece := range map[string]string{"prose": "A few words. ", "quotes": ">", "lists": "- ", "backticks": "`` ` ", "comments": "a <!-- ", "commands": "/close\n"} {
		markdown := strings.Repeat(piece, 65000/len(piece)) + "\n/close"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ParseText(markdown)
			}
		})
	}
}
