package demo

import (
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// sampleRepo is the made-up repository of the demo.
const sampleRepo = "sample/app"

var (
	reporter   = item.Actor{Login: "sample-reporter"}
	passerby   = item.Actor{Login: "sample-user"}
	maintainer = item.Actor{Login: "sample-maintainer", Member: true}
	robot      = item.Actor{Login: "sample-ci", App: true}
)

// A remark is a comment that someone makes in the demo.
type remark struct {
	Day    int
	Number int
	Actor  item.Actor
	Says   string
}

// The first items each show one part of the lifecycle.
var (
	followedItems = []struct {
		kind  item.Kind
		title string
	}{
		{item.Issue, "Typo in a log message"},
		{item.Issue, "Crash when the disk is full"},
		{item.Issue, "Roadmap: plugin API"},
		{item.PullRequest, "Try a faster parser"},
		{item.Issue, "Dark mode for the settings page"},
	}
	sampleRemarks = []remark{
		{85, 4, robot, "Build passed."},
		{97, 2, reporter, "Still happens on the latest release."},
		{104, 3, maintainer, "/lifecycle frozen"},
		{140, 4, robot, "This needs a rebase."},
		{156, 5, passerby, "/reopen"},
	}
)

const day = 24 * time.Hour

// sampleDays is how long the demo's story runs.
const sampleDays = 160

func sampleItem(number int, kind item.Kind, title string, opened time.Time) *item.Item {
	return &item.Item{
		ID: fmt.Sprint(number), Repo: sampleRepo, Number: number, Kind: kind, Title: title,
		URL:    fmt.Sprintf("https://example.com/%s/%d", sampleRepo, number),
		Author: reporter, CreatedAt: opened, UpdatedAt: opened,
	}
}

// backlogItem makes up an item, to give the demo's report a backlog to show.
func backlogItem(number int, opened time.Time) *item.Item {
	faults := []string{
		"Slow start-up in", "Unclear error from", "Flaky test for", "Document", "Add retries to",
		"Memory growth in", "Tidy up",
	}
	parts := []string{
		"the importer", "the scheduler", "the web console", "the cache",
		"search", "the installer", "sign-in", "exports",
	}
	kind := item.Issue
	if number%4 == 0 {
		kind = item.PullRequest
	}
	title := faults[number%len(faults)] + " " + parts[number%len(parts)]
	return sampleItem(number, kind, title, opened)
}
