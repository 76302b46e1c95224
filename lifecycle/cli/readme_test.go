package cli_test

import (
	"regexp"
	"strings"
	"testing"
)

// blockWith returns the first block of code on a page that holds part.
func blockWith(t *testing.T, page, part string) string {
	t.Helper()
	for _, block := range fencedBlock.FindAllStringSubmatch(contentsOf(t, projectRoot+page), -1) {
		if strings.Contains(block[2], part) {
			return block[2]
		}
	}
	t.Fatalf("no block of %s has %q", page, part)
	return ""
}

func TestReadmeStartsWithAConsideratePlan(t *testing.T) {
	commands, found := strings.CutPrefix(
		regexp.MustCompile(` +#.*`).ReplaceAllString(blockWith(t, "README.md", "reaper init"), ""),
		"export GITHUB_TOKEN=$(gh auth token)\n")
	if !found {
		t.Fatalf("the token does not come from gh:\n%s", commands)
	}
	r := newReader(t, "```sh\n"+commands+"```")
	r.hub.Repo("acme/app").Issue(author, daysAgo(1000)).Comment(maintainer, daysAgo(999), "Which version do you run?")
	r.hub.Repo("acme/app").Issue(author, daysAgo(1000))

	if out := r.follow(0); !strings.Contains(out, "Would be marked stale (1)") {
		t.Errorf("the plan does not mark just the issue that a maintainer has asked about:\n%s", out)
	}
	for _, request := range r.hub.Requests() {
		if request.Writes() {
			t.Error("the first commands wrote")
		}
	}
}

func TestInitPrintsTheReadmesWorkflow(t *testing.T) {
	want := blockWith(t, "README.md", "cron:")
	// The owner of a copy changes the name in the source, and may leave the manual's sample.
	name := regexp.MustCompile(`uses: \S+\n +with:`)
	got := newReader(t, "").enter("reaper init --workflow")
	if name.ReplaceAllString(got, "") != name.ReplaceAllString(want, "") {
		t.Errorf("init prints:\n%s\nThe README has:\n%s", got, want)
	}
	if lines := strings.Count(got, "\n"); lines > 15 {
		t.Errorf("the workflow has %d lines, want at most 15", lines)
	}
}
