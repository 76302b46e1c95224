package importer

import (
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// The times are those of `new Date` in Node, in the zone UTC. An empty one is a text that it refuses.
func TestStartDateIsReadAsTheActionDid(t *testing.T) {
	for want, forms := range map[string][]string{
		"2024-01-31T00:00:00Z": {
			"2024-01-31", "2024/01/31", "2024.1.31", "2024-1-31", "31 Jan 2024", "January 31, 2024", "31-JAN-24",
			"1/31/2024", "01-31-24", "Wednesday, Jan. 31 2024", "2024 Jan 31", "2024-01-31Z", "2024-01-30T24:00",
		},
		"2024-01-02T00:00:00Z": {"01/02/2024", "1.2.2024"},
		"2024-01-01T00:00:00Z": {"2024", "2024-01", "January 2024"},
		"2024-03-01T00:00:00Z": {"2024-02-30"},
		"2024-01-31T15:30:00Z": {
			"2024-01-31T15:30:00.000Z", "2024-01-31 17:30 +02:00", "2024-01-31T10:00:00-0530", "1/31/2024 3:30 PM",
			"Wed, 31 Jan 2024 10:30:00 EST", "Wed Jan 31 2024 16:30:00 GMT+0100 (Central European Time)",
			"Wed Jan 31 15:30:00 UTC 2024", "31 Jan 2024 7:30 am GMT-8", "1 Feb 2024 GMT+0830",
		},
		"": {
			"31/01/2024", "31.01.2024", "January 31st, 2024", "20240131", "2024-13-01", "2024-01-32", "soon",
			"2024-01-31T25:00", "2024-1-31T10:00", "31 Jan 2024 10:00 CET", "2024-01-31 13:00 pm",
			"2024-01-31T10:00+02",
		},
	} {
		for _, form := range forms {
			p, text, warnings := mustConvert(t, "stale.yml", workflowOf("start-date: '"+form+"'"))
			got := ""
			if len(p.Ignore) == 1 && !p.Ignore[0].CreatedBefore.IsZero() {
				got = p.Ignore[0].CreatedBefore.Format(time.RFC3339)
			}
			if got != want || strings.Contains(strings.Join(warnings, "\n"), "start-date") != (want == "") {
				t.Errorf("%q is %q, want %q, in\n%s", form, got, want, text)
			}
		}
	}
}

func TestAStartDateBeforeAnyItemSparesNone(t *testing.T) {
	p, text, _ := mustConvert(t, "stale.yml", workflowOf("start-date: 1900-01-01"))
	it := item.Item{Kind: item.Issue, CreatedAt: opened}
	if underPolicy(p, it, notAtAll) != (fate{60, 67}) {
		t.Errorf("got\n%s", text)
	}
}
