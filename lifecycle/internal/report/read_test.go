package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// Users keep their reports, so testdata/report-v1.json is never to be changed.
// It holds every field of version 1.
func TestVersion1OpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/report-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := readOne("report-v1.json", strings.NewReader(string(saved)))
	if err != nil {
		t.Fatal(err)
	}
	var want, got any
	if err := json.Unmarshal(saved, &want); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(render(t, r, JSON, Style{})), &got); err != nil {
		t.Fatal(err)
	}
	addedSince := cmp.FilterPath(func(p cmp.Path) bool {
		_, key := p.Last().(cmp.MapIndex)
		inSaved, _ := p.Last().Values()
		return key && !inSaved.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(want, got, addedSince); diff != "" {
		t.Errorf("(-saved +read)\n%s", diff)
	}
}

func TestReadTakesWhatShellsSave(t *testing.T) {
	want := cutShortRun()
	want.Items[0].Title = "漢字 🎉"
	saved := strings.ReplaceAll(render(t, want, JSON, Style{}), "\n", "\r\n")
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8":    unicode.UTF8,
		"BOM":      unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		encoded, err := enc.NewEncoder().String(saved)
		if err != nil {
			t.Fatal(err)
		}
		got, err := readOne(name, strings.NewReader(encoded))
		if diff := cmp.Diff(want, got, asSaved); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestReadNeedsOnlyTheBasicFields(t *testing.T) {
	r, err := readOne("run.json", strings.NewReader(`{"version": 1, "dry_run": true, "at": "2030-03-01T03:00:00Z",
		"complete": true,
		"items": [{"repo": "acme/app", "number": 12, "action": "stale", "status": "planned", "added_later": 1}],
		"errors": [], "api": {"requests": 9, "points": 14}}`))
	if err != nil || r.Command != result.Sweep || !r.DryRun || r.Items[0].Number != 12 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestReadAllTakesALog(t *testing.T) {
	want := []*result.Report{sampleRun(), cutShortRun(), sampleUndo()}
	const logLines = "time=2030-03-01T03:00:00Z level=INFO msg=\"next sweep\" at={soon}\n[pod/reaper] started\n"
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(render(t, want[2], JSON, Style{})), "", "  "); err != nil {
		t.Fatal(err)
	}
	log := logLines + render(t, want[0], JSON, Style{}) + `{"level":"info","msg":"done"}` + "\n" +
		strings.Replace(render(t, want[1], JSON, Style{}), "\n", "\n"+logLines, 2) + indented.String() + logLines
	got, err := (&reading{sizeLimit: sizeLimit, whole: true}).all(strings.NewReader(log))
	if diff := cmp.Diff(want, got, asSaved); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestReadRefuses(t *testing.T) {
	whole := render(t, sampleRun(), JSON, Style{})
	const head = `{"version":1,"dry_run":false,"at":"2030-03-01T03:00:00Z",`
	for _, c := range []struct{ file, want string }{
		{" \n", "the file is empty"},
		{render(t, sampleRun(), Text, Style{}), "not a JSON report"},
		{render(t, sampleRun(), HTML, Style{}), "not a JSON report"},
		{render(t, sampleBacktest(), JSON, Style{}), "a backtest"},
		{render(t, sampleExplanation(), JSON, Style{}), "an explanation"},
		{`{"format":"reaper-snapshot","version":2,"items":[]}`, "a snapshot"},
		{`{"version":2,"items":{}}`, "written by a newer reaper"},
		{`{"version":"1.0.0"}`, "some other JSON"},
		{`[]`, "some other JSON"},
		{head + `"items":null}`, "some other JSON"},
		{head + `"items":[null]}`, "the report is damaged: item 1 lacks"},
		{head + `"items":[{"number":[]}]}`, "the report is damaged"},
		{head + `"items":[{"number":"12"}]}`, `the field "number" was saved as text, in quotes, but must be a n`},
		{strings.Replace(whole, `"version":1`, `"version":"1"`, 1), `the field "version" was saved as text`},
		{strings.Replace(whole, `false`, `"false"`, 1), `the field "dry_run" was saved as text`},
		{whole + whole[:len(whole)/2], "after 1 whole report: the file is cut off"},
		{strings.SplitN(whole, "\n", 2)[1] + whole, "the file is cut off: it starts within a report"},
		{strings.Replace(whole, `"done"`, `"Done"`, 1), `the report is damaged: item 1 has the unknown status "Done"`},
		{runStart + strings.Replace(doneJSON, "stale", "stale ", 1) + "]}", "the report is damaged: item 1 has the un"},
		{strings.Replace(runStart, "T03", " 03", 1) + "]}", `the time "2030-03-01 03:00:00Z" must be written like`},
		{head + `items}`, "the report is damaged"},
	} {
		_, err := ReadAll("run.json", strings.NewReader(c.file))
		if err == nil || !strings.HasPrefix(err.Error(), "run.json: "+c.want) {
			t.Errorf("%.40q: got %v, want %q", c.file, err, c.want)
		}
	}
	for end := 1; end < len(whole)-1; end++ {
		_, err := readOne("run.json", strings.NewReader(whole[:end]))
		if err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Fatalf("cut at byte %d: got %v", end, err)
		}
	}
	_, err := (&reading{sizeLimit: 1 << 20, whole: true}).all(strings.NewReader(whole + strings.Repeat(" ", 1<<20)))
	if err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("over the limit: got %v", err)
	}
}

const (
	runStart = `{"version":1,"dry_run":false,"at":"2030-03-01T03:00:00Z","items":[`
	idleJSON = `{"repo":"a/b","number":1}`
	doneJSON = `{"repo":"a/b","number":2,"action":"stale","status":"done","title":"A title"}`
)

func TestReadKeepsOnlyWhatAnUndoNeeds(t *testing.T) {
	idle, busy := runStart+idleJSON+"]}\n", runStart+idleJSON+","+doneJSON+"]}\n"
	got, err := ReadAll("serve.log", strings.NewReader(idle+idle+busy+idle+idle))
	if err != nil || len(got) != 2 || len(got[0].Items) != 1 || got[1].Items != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
	if it := got[0].Items[0]; it.Number != 2 || it.Title != "" {
		t.Errorf("got %+v", it)
	}
	_, err = (&reading{sizeLimit: sizeLimit, stepsLeft: 2}).all(strings.NewReader(busy + busy + busy))
	if err == nil || !strings.Contains(err.Error(), "steps, the limit") {
		t.Errorf("over the limit: got %v", err)
	}
}

func TestReadTakesKeysInAnyOrderAndOnAnyLine(t *testing.T) {
	const saved = `{"items":[` + doneJSON + `],"version":1,"dry_run":false,"at":"2030-03-01T03:00:00Z"}`
	for _, after := range []string{"{", "[", ",", `":`, "}"} {
		for _, broken := range []string{after + "\n", "\n" + after} {
			text := strings.ReplaceAll(saved, after, strings.Replace(broken, "\n\"", "\"\n", 1))
			if got, err := ReadAll("run.json", strings.NewReader(text)); err != nil || got[0].Items[0].Number != 2 {
				t.Errorf("%s: got %v", text, err)
			}
		}
	}
}

// BenchmarkRead reports the memory that is still in use once a file is read.
func BenchmarkRead(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for name, file := range map[string]string{
			"idle items": runStart + strings.Repeat(idleJSON+",", n) + doneJSON + "]}",
			"steps":      runStart + strings.Repeat(doneJSON+",", n) + doneJSON + "]}",
			"idle runs":  strings.Repeat(runStart+"]}\n", n),
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				var reports []*result.Report
				before := heapInUse()
				for b.Loop() {
					reports, _ = ReadAll("run.json", strings.NewReader(file))
				}
				b.ReportMetric((heapInUse()-before)/1e6, "MB-kept")
				if len(reports) != 1 {
					b.Fatalf("got %d reports", len(reports))
				}
			})
		}
	}
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// readOne keeps all that the report says.
func readOne(name string, r io.Reader) (*result.Report, error) {
	reports, err := (&reading{sizeLimit: sizeLimit, whole: true}).all(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports[0], nil
}

// asSaved compares reports by what JSON holds of them.
var asSaved = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(result.WayBack{})}
