package lifecycle_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func ExampleParsePolicy() {
	policy, err := lifecycle.ParsePolicy("policy.yaml", strings.NewReader("stale: 60d"))
	if err != nil {
		log.Fatal(err)
	}
	policy.Self = "reaper[bot]"

	opened := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	issue := lifecycle.Item{Kind: lifecycle.Issue, Author: lifecycle.Actor{Login: "sample-author"}, CreatedAt: opened}
	issue.Apply(lifecycle.Event{
		Type: lifecycle.Commented, At: opened.AddDate(0, 0, 10), Actor: issue.Author,
		Text: lifecycle.ParseText("It still happens."),
	})

	decision := policy.Decide(issue, opened.AddDate(0, 0, 70))
	fmt.Printf("%s: %s\n", decision.Action, decision.Reason)
	for _, write := range decision.Writes {
		fmt.Println(write.Op, write.Labels)
	}
	// Output:
	// stale: idle 60 days, since a comment by sample-author
	// add-labels [lifecycle/stale]
	// comment []
}
