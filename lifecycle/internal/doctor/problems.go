package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// mostLines bounds the lines of one kind, since an organisation can have the same fault many times over.
const mostLines = 10

// A cause gives the problems whose message holds its phrase to a check.
type cause struct {
	phrase, check string
	remedy        string // empty if the message has its own
}

// causes are tried in order. The last takes all that is left.
var causes = []cause{
	{"; it is left alone", layers, ""}, // first, since it may quote a repository's own file
	{"refused the credentials", Token, ""},
	{"--graphql-url", Token, ""},
	{"is not installed", Token, ""},
	{"SAML", Token, "authorise the token for the organisation"},
	{"no answer from GitHub", Token, "check --graphql-url and the network"},
	{"doesn't exist on type", fields, "upgrade the server, or take that key out of the policy"},
	{"this server is too old for that", fields, "upgrade the server, or take that key out of the policy"},
	{"may not read issues", issues, ""},
	{"pull requests; give it", pulls, ""},
	{"may not read commits", commits, ""},
	{"may not read", Targets, ""},
	{budgetWarning, points, ""},
	{"rate limit", points, "wait for the limit to end, or sign in as a GitHub App, which gets more points"},
	{"excludes every target", Targets, "name another"},
	{"--timeout", Targets, "allow more time, or name fewer targets"},
	{"Could not resolve", Targets, "check the name, and that the token can see it"},
	{"", Targets, "check the name and try again, or leave it out of the targets"},
}

// failures gives one line to the problems that have the same message.
func failures(problems []result.Problem) (results []Result) {
	var messages []string
	targets := map[string][]string{}
	for _, p := range problems {
		if targets[p.Message] == nil {
			messages = append(messages, p.Message)
		}
		targets[p.Message] = append(targets[p.Message], p.Target)
	}
	for _, message := range messages {
		c := causes[slices.IndexFunc(causes, func(c cause) bool { return strings.Contains(message, c.phrase) })]
		text := strings.TrimPrefix(firstOf(targets[message])+": "+message, ": ")
		if c.remedy != "" {
			text = strings.TrimSuffix(text, ".") + "; " + c.remedy
		}
		results = append(results, Result{Failed, c.check, text})
	}
	return capped(results)
}

// capped keeps the first lines of each check, and counts the rest.
func capped(results []Result) (kept []Result) {
	counts := map[string]int{}
	for _, r := range results {
		counts[r.Check]++
	}
	shown := map[string]int{}
	for _, r := range results {
		shown[r.Check]++
		switch n := shown[r.Check]; {
		case n <= mostLines:
			kept = append(kept, r)
		case n == mostLines+1:
			kept = append(kept, resultf(r.Status, r.Check, "and %d more", counts[r.Check]-mostLines))
		}
	}
	return kept
}

func firstOf(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
}

// surveyWarnings sorts what a sweep warns of before it lists.
func surveyWarnings(warnings []string) (results []Result) {
	for _, warning := range warnings {
		switch {
		case strings.Contains(warning, budgetWarning): // it has stopped the plan, and is among the failures
		case strings.HasPrefix(warning, "this machine's clock"):
			results = append(results, Result{Warning, clock, warning})
		default:
			results = append(results, Result{Warning, names, warning})
		}
	}
	return results
}
