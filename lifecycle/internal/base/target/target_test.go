package target

import (
	"fmt"
	"testing"
)

// targetCases maps text to its short form, or to "" if it is refused.
var targetCases = map[string]string{
	"acme": "acme", " Acme/App/ ": "Acme/App", "acme/*": "acme", "acme/app.git": "acme/app",
	"acme/sdk-*": "acme/sdk-*", "acme/.github#12": "acme/.github#12",
	"https://github.com/acme":                            "acme",
	"https://github.com/orgs/acme/repositories":          "acme",
	"https://github.com/acme/app.git":                    "acme/app",
	"https://github.com/acme/app/pulls":                  "acme/app",
	"github.com/acme/app/issues/12#issuecomment-1":       "acme/app#12",
	"http://git.example:8080/acme/app/pull/12/files?w=1": "acme/app#12",
	"": "", "*": "", "*/app": "", "acme#1": "", "acme/app#0": "", "acme/app#x": "",
	"acme/a*#1": "", "a/b/c": "", "acme/a b": "",
	"acme/app#99999999999": "", "https://github.com": "", "https://github.com/acme/app/discussions/3": "",
	"https://github.com/acme/app/issues?q=label:bug": "",
}

func TestParse(t *testing.T) {
	for text, want := range targetCases {
		if got, err := Parse(text); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q is %v, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range targetCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if target, err := Parse(text); err == nil {
			if again, err := Parse(target.String()); err != nil || again != target {
				t.Errorf("%q is %#v, which is read as %#v, %v", text, target, again, err)
			}
		}
	})
}

func TestExclusions(t *testing.T) {
	scope := Scope{Exclude: []string{"acme/sandbox-*", "*/old", "other/*"}}
	for repo, want := range map[string]bool{
		"Acme/Sandbox-1": true, "acme/sandbox": false, "x/old": true, "x/older": false, "other/tool": true,
	} {
		if scope.Excludes(repo) != want {
			t.Errorf("%s: want %v", repo, want)
		}
	}
}

func TestShardsNeverMoveARepository(t *testing.T) {
	got := ""
	for i := range 24 {
		for index := range 3 {
			shard, err := ParseShard(fmt.Sprintf("%d/3", index))
			if err == nil && (Scope{Shard: shard}).Admits("acme/app", fmt.Sprint("R_", i)) {
				got += fmt.Sprint(index)
			}
		}
	}
	if want := "212000122110101002112122"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, text := range []string{"3/3", "1", "-1/2", "0/0", "a/b"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
