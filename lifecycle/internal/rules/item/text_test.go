package item

import (
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark/text"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
)

// gist leaves out the flags, which have a test of their own.
func gist(t Text) string {
	t.LooseReopen, t.Approves, t.OnlyCommands = false, false, false
	return stored(t)
}

func stored(t Text) string {
	text, _ := t.MarshalText()
	return string(text)
}

const frozen = string(CmdFreeze)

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
	"a \\`\n/lifecycle frozen\nb `":                       frozen,
	"a `` ` \n/lifecycle frozen\nb ```":                   frozen,
	"a `<code>`\n/lifecycle frozen":                       frozen,
	"a <!-- open\n/lifecycle frozen\n\n-->":               frozen,
	"a <code>\n\n/close\n\n</code>":                       "",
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

func TestWhatATextSaysBesidesOurCommands(t *testing.T) {
	for markdown, want := range map[string]string{
		"/assign @bo\r\n\r\n/retest":  "+ only commands",
		"/lgtm cancel":                "+ only commands",
		"Good.\n /Approve ":           "+ approves",
		"/retest\nIt is a flake.":     "",
		"/usr/bin/env":                "",
		"    /retest":                 "",
		"<!--\n/lgtm\n-->":            "",
		"`/REOPEN`":                   "+ reopens",
		"Hi.\n/reopen!":               "+ reopens\n? /reopen!",
		"`/reopen` is the command":    "",
		"```\n`/reopen`\n/reopen it":  "",
		"Say\n\n    `/reopen`":        "",
		"Hi.\n/reopen-later is a bug": "",
	} {
		if got := stored(ParseText(markdown)); got != want {
			t.Errorf("%q says %q, want %q", markdown, got, want)
		}
	}
}

func TestNestingPastTheLimitIsPlainText(t *testing.T) {
	source := strings.Repeat("- ", 100) + "x"
	depth := 0
	for node := markdownParser.Parse(text.NewReader([]byte(source))); node != nil; node = node.FirstChild() {
		depth++
	}
	if depth > deepestNesting+3 {
		t.Errorf("it is parsed %d levels deep", depth)
	}
}

func FuzzParseText(f *testing.F) {
	for markdown := range textCases {
		f.Add(markdown)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		text := ParseText(markdown)
		text.Question = Question{} // a snapshot keeps it beside the text
		var read Text
		if err := read.UnmarshalText([]byte(stored(text))); err != nil || !reflect.DeepEqual(read, text) {
			t.Errorf("%q is stored as %q and comes back as %q, %v", markdown, stored(text), stored(read), err)
		}
		quoted := "> " + strings.ReplaceAll(UnixLines(markdown), "\n", "\n> ")
		if !ParseText(quoted).IsZero() {
			t.Errorf("%q says something though it is quoted", quoted)
		}
		if m := ParseText(markdown + "\n\n" + Marker{Step: Close}.String()).Marker; m == nil || m.Step != Close {
			t.Errorf("the message %q swallows the marker", markdown)
		}
	})
}

func releasedMarkers(tb testing.TB) []string {
	sample, err := os.ReadFile("../../../testdata/marker-v1.txt")
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(sample)), "\n")
}

func TestReleasedMarkersAreRead(t *testing.T) {
	want := []Marker{
		{Step: MarkStale, Promise: Promise{when.Wait(30 * when.Day), when.Wait(60 * when.Day)}},
		{Step: MarkStale, Promise: Promise{when.Wait(36 * time.Hour), when.Never}, Head: "3f2a1bc9e0d4"},
		{Step: MarkRotten, Promise: Promise{when.Never, when.Never}},
		{Step: Close}, {Step: Revive}, {Step: Reply},
		{Step: Close, Ways: Ways{
			true, TheAuthor | Maintainers, KindsOf(Comments, Pushes), TheAuthor, Anyone, Anyone, TheAuthor,
		}},
		{Step: Remind, Name: "ask", Hides: "2,1", Ways: Ways{Recorded: true}},
		{
			Step: MarkStale, Promise: Promise{when.Wait(14 * when.Day), when.Wait(14 * when.Day)},
			Label: "needs info?", Ways: Ways{Recorded: true, Heard: TheAuthor},
		},
	}
	var got []Marker
	for _, line := range releasedMarkers(t) {
		m := ParseMarker(line)
		if m == nil || m.String() != line {
			t.Fatalf("%s is read as %v", line, m)
		}
		got = append(got, *m)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAWholeLineIsAMarker(t *testing.T) {
	for _, line := range []string{"<!-- reaper:v1 step=stale", "<!-- reaper:v1 step=stale --> and more"} {
		if m := ParseMarker(line); m != nil {
			t.Errorf("%s is read as %v", line, m)
		}
	}
}

func FuzzParseMarker(f *testing.F) {
	for _, line := range releasedMarkers(f) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if m := ParseMarker(line); m != nil {
			if again := ParseMarker(m.String()); again == nil || *again != *m {
				t.Errorf("%q is read as %v, and that as %v", line, m, again)
			}
		}
	})
}

// BenchmarkParseText takes comments that are hard on a Markdown parser, at a quarter
// of GitHub's greatest length and at all of it. The speed should be the same at both.
func BenchmarkParseText(b *testing.B) {
	for name, halves := range map[string][2]string{
		"prose": {"A few words. ", "More. "}, "quotes": {">", "\n>"}, "lists": {"- ", "x\n\n\n"},
		"blank lines": {"1. ", "\n"}, "long lines": {"- > ", " "}, "rules": {"* ", "* x"}, "items": {"- a\n", "\n"},
		"backticks": {"`` ` ", "\\`` "}, "comments": {"a <!-- ", "a <? "}, "tags": {`a <a b="`, "<code><pre>"},
		"commands": {"/close\n", "/closed\n"}, "fences": {"```\n", "<!--\n"}, "headings": {"a\n", "=\n"},
	} {
		for _, half := range []int{8000, 32000} {
			fill := func(piece string) string { return strings.Repeat(piece, half/len(piece)) }
			markdown := fill(halves[0]) + "x" + fill(halves[1]) + "\n/close"
			b.Run(name+" "+strconv.Itoa(2*half), func(b *testing.B) {
				b.SetBytes(int64(len(markdown)))
				for b.Loop() {
					ParseText(markdown)
				}
			})
		}
	}
}
