package report

import (
	"encoding/json"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const hostile = "::error::x ##[add-mask]y | <script>alert(1)</script> \"><img src=//evil.invalid> " +
	"[z](http://evil.invalid) www.evil.invalid @maint #123 GH-4 " +
	"\x1b[2J\x7f\u009b\u202e\u2066\r\n::warning::w\n\n# heading \\| `"

// poison sets every string that can be reached from v, but for those of the spared types.
func poison(v reflect.Value, text string, spare ...reflect.Type) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && !slices.Contains(spare, v.Type()) {
			v.SetString(text)
		}
	case reflect.Pointer:
		poison(v.Elem(), text, spare...)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				poison(field, text, spare...)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), text, spare...)
		}
	default:
	}
}

// eachPoisoned renders every sample that has the format, with text in all of its fields.
func eachPoisoned(t *testing.T, text string, f Format, check func(out string)) {
	t.Helper()
	for _, spare := range [][]reflect.Type{nil, {reflect.TypeFor[result.Status](), reflect.TypeFor[result.Command]()}} {
		failedBacktest := sampleBacktest()
		failedBacktest.Errors = []result.Problem{{}}
		results := []result.Result{
			shortPlan(), longPlan(), cutShortRun(), sampleUndo(), failedBacktest, sampleDigest(), sampleOutcomes(),
			inboxOf(1, 2),
		}
		if f == Text || f == JSON {
			results = append(results, longExplanation())
		}
		for _, r := range results {
			poison(reflect.ValueOf(r), text, spare...)
			if run, ok := r.(*result.Report); ok {
				run.WayBack.Args = nil // A command is code, and may be wide. It has a test of its own.
			}
			if in, ok := r.(*result.Inbox); ok {
				in.ByRepo[text] = in.Counts
			}
			check(render(t, r, f, Style{}))
		}
		org := orgPlan()
		poison(reflect.ValueOf(org), text, spare...)
		org.Items[0].Repo += "2" // for the table by repository
		check(render(t, org, f, Style{}))
	}
}

// harmful matches what a terminal or a workflow log would act on.
var harmful = regexp.MustCompile(
	`(?m)^[\s\p{Z}]*::|##\[|[\x00-\x09\x0b-\x1f\x7f-\x{9f}\x{2028}-\x{202e}\x{2066}-\x{2069}]`)

func TestNoFormatCanHarmATerminalOrALog(t *testing.T) {
	for _, f := range allFormats {
		eachPoisoned(t, hostile, f, func(out string) {
			if found := harmful.FindString(out); found != "" {
				t.Errorf("%s holds %q", f, found)
			}
			if !strings.Contains(out, "add-mask") {
				t.Errorf("%s lost the text", f)
			}
		})
	}
}

func TestTextFitsItsColumns(t *testing.T) {
	for _, unit := range []string{"x", "word ", "漢字", "👩‍👩‍👧 ", "e\u0301", ":: ", ":", "#", "##[", hostile} {
		eachPoisoned(t, strings.Repeat(unit, max(3, 300/len(unit))), Text, func(out string) {
			for line := range strings.SplitSeq(out, "\n") {
				if uniseg.StringWidth(line) > columns || harmful.MatchString(line) || !utf8.ValidString(line) {
					t.Fatalf("of %q came %q, %d columns wide", unit, line, uniseg.StringWidth(line))
				}
			}
		})
	}
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	eachPoisoned(t, hostile, HTML, func(out string) {
		if strings.Count(out, "<script") != 1 || strings.Contains(out, "<img") || strings.Contains(out, "href=") {
			t.Errorf("markup came alive:\n%s", out)
		}
	})
}

// asGitHub renders Markdown with GitHub's extensions, and lets raw HTML through.
func asGitHub(t *testing.T, source string) string {
	t.Helper()
	var out strings.Builder
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	if err := converter.Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	ownTags = regexp.MustCompile(`</?(h2|h3|p|ul|li|strong|br|table|thead|tbody|tr|th|td)( style="[^"]*")?>`)
	// alive matches any other tag, and what GitHub would go on to link.
	alive = regexp.MustCompile(`<|@\w|#\d|GH-\d|://|www\.|:\w+:\s|[0-9a-f]{40}`)
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	eachPoisoned(t, hostile, Markdown, func(out string) {
		if found := alive.FindString(ownTags.ReplaceAllString(asGitHub(t, out), "")); found != "" {
			t.Errorf("%q came alive in:\n%s", found, out)
		}
	})
}

func TestTheUndoCommandStaysText(t *testing.T) {
	r := sampleRun()
	r.WayBack.Args = append(r.WayBack.Args, "\n```\n"+hostile)
	for _, f := range allFormats {
		if out := render(t, r, f, Style{}); harmful.MatchString(out) || f == HTML && strings.Contains(out, "<img") {
			t.Errorf("%s came alive:\n%s", f, out)
		}
	}
	code := regexp.MustCompile(`<pre><code class="language-sh">[^<]*</code></pre>`)
	if page := asGitHub(t, render(t, r, Markdown, Style{})); !strings.Contains(code.FindString(page), "# heading") {
		t.Errorf("the block of code ends early:\n%s", page)
	}
}

func TestLiteralShowsItsTextWhole(t *testing.T) {
	for _, text := range []string{
		hostile, "a | b", `a \| b\`, "- item", "1. item", "+ x", "---", "===", "> quote", "# heading",
		"```", "[x]: y", "[ ] task",
		"*a* _b_ ~~c~~ $d$", "![i](u)", "&amp; &#64;x", "ana@mail.example", "<!-- c -->",
		":tada: now", "acme/app#1", "@acme/team",
		strings.Repeat("3f2a1bc9e0", 4),
	} {
		for around, want := range map[string]string{
			"- %\n": "<li>%</li>", "|h|i|\n|-|-|\n| % | end |\n": "<td>%</td>\n<td>end</td>",
		} {
			page := asGitHub(t, strings.Replace(around, "%", literal(text), 1))
			shown := html.UnescapeString(strings.ReplaceAll(page, "\u200b", ""))
			if !strings.Contains(shown, strings.Replace(want, "%", inert.Line(text), 1)) ||
				alive.MatchString(ownTags.ReplaceAllString(page, "")) {
				t.Errorf("%q became %s", text, page)
			}
		}
	}
}

func TestJSONGivesTextBackExactly(t *testing.T) {
	for _, text := range []string{hostile, `\##[`, "###[[", `\u005b`, "🏴\U000e0067\U000e007f", "]}\n"} {
		want, got := cutShortRun(), new(result.Report)
		poison(reflect.ValueOf(want), text)
		out := render(t, want, JSON, Style{})
		if err := json.Unmarshal([]byte(out), got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, asSaved); diff != "" || harmful.MatchString(out) {
			t.Errorf("%q (-want +got):\n%s\n%s", text, diff, out)
		}
	}
}
