package report

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestJSONHasOneItemALine(t *testing.T) {
	r := longPlan()
	lines := strings.Split(strings.TrimSpace(render(t, r, JSON, Style{})), "\n")
	if len(lines) != len(r.Items)+2 {
		t.Fatalf("%d lines for %d items", len(lines), len(r.Items))
	}
	for i, want := range r.Items {
		var got result.Item
		if err := json.Unmarshal([]byte(strings.TrimSuffix(lines[i+1], ",")), &got); err != nil || got.Ref != want.Ref {
			t.Errorf("item %d: got %v, %v", i, got.Ref, err)
		}
	}
}

func TestJSONHasNoNull(t *testing.T) {
	for _, r := range []result.Result{
		&result.Report{}, &result.Backtest{Compared: []result.Outcome{{}}}, &result.Explanation{}, &result.Outcomes{},
	} {
		if out := render(t, r, JSON, Style{}); strings.Contains(out, "null") || !json.Valid([]byte(out)) {
			t.Errorf("%T: %s", r, out)
		}
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// A heapGauge records the most memory that was live at a sample of its writes.
type heapGauge struct {
	writes int
	peak   uint64
}

func (g *heapGauge) Write(p []byte) (int, error) {
	if g.writes%500 == 0 {
		g.peak = max(g.peak, liveHeap())
	}
	g.writes++
	return len(p), nil
}

func TestJSONKeepsNoSecondCopy(t *testing.T) {
	r := bigPlan(20_000) // some 10 MB of JSON
	before := liveHeap()
	var gauge heapGauge
	if err := Render(&gauge, r, JSON, Style{}); err != nil {
		t.Fatal(err)
	}
	if gauge.peak > before+1<<20 {
		t.Errorf("live memory grew from %d to %d bytes", before, gauge.peak)
	}
	runtime.KeepAlive(r)
}
