package cli_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/cli"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

var (
	author, bystander = githubtest.User("ana"), githubtest.User("bo")
	maintainer        = githubtest.Member("max")
	daysAgo           = githubtest.DaysAgo

	fileComment = regexp.MustCompile(`^# (\S+\.ya?ml)\n`)
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
)

// A reader follows one task of docs/guide.md, in a folder that holds only the task's files.
type reader struct {
	*testing.T
	hub     *githubtest.Server
	builtin []byte
	task    string   // The task's text.
	blocks  []string // Its blocks of commands.
}

// guideTasks has, for each heading of the guide, a test of what the task says will happen.
var guideTasks = map[string]func(*reader){
	"Start on one repository":     startOnOneRepository,
	"Roll out to an organisation": rollOutToAnOrganisation,
	"Face an old backlog":         faceAnOldBacklog,
	"Ask authors for information": askAuthorsForInformation,
	"See what waits on you":       seeWhatWaitsOnYou,
	"Try a change first":          tryAChangeFirst,
	"A run went wrong":            takeARunBack,
}

func TestGuideWorksAsWritten(t *testing.T) {
	tasks := strings.Split(contentsOf(t, projectRoot+"docs/guide.md"), "\n## ")[1:]
	if len(tasks) != len(guideTasks) {
		t.Fatalf("the guide has %d tasks, and %d are tested", len(tasks), len(guideTasks))
	}
	for _, task := range tasks {
		heading, _, _ := strings.Cut(task, "\n")
		t.Run(heading, func(t *testing.T) {
			follow := guideTasks[heading]
			if follow == nil {
				t.Fatal("this task has no test")
			}
			follow(newReader(t, task))
		})
	}
}

func TestProwAdviceIsAValidPolicy(t *testing.T) {
	advice := contentsOf(t, projectRoot+"docs/prow-advice.yaml")
	r := newReader(t, "```yaml\n"+advice+"```")
	if out := r.enter("reaper check"); !strings.Contains(out, "api-review") {
		t.Errorf("check does not tell of the reminders:\n%s", out)
	}
}

func startOnOneRepository(r *reader) {
	app := r.hub.Repo("acme/app")
	secure := app.Issue(author, daysAgo(400)).Label(maintainer, daysAgo(400), "security")
	for age := range 19 {
		app.Issue(author, daysAgo(float64(200-age)))
	}
	oldest := app.Item(2)

	r.sees(r.follow(0), "A run would work", "5 marked stale")
	if commands := strings.Count(r.blocks[0], "\n"); commands != 3 {
		r.Errorf("the first run takes %d commands, want 3", commands)
	}
	r.sees(r.follow(1), "would be marked stale", "counted")
	r.wantLabels(secure, "security")
	r.wantLabels(app.Item(6), "Stale")
	r.wantLabels(app.Item(7))

	app.Item(3).Comment(bystander, time.Now(), "Still happens.")
	r.runAfter(29)
	r.wantState(oldest, githubtest.Open)
	r.wantLabels(app.Item(3))
	r.runAfter(1)
	r.wantState(oldest, githubtest.Closed)

	r.enter(regexp.MustCompile("`(reaper init --preset [^`]*)`").FindStringSubmatch(r.task)[1])
	r.sees(r.enter("reaper doctor acme/app"), "A run would work")
}

func rollOutToAnOrganisation(r *reader) {
	idle := func(repo string, days float64) *githubtest.Item { return r.hub.Repo(repo).Issue(author, daysAgo(days)) }
	r.hub.Repo("acme/team").File(".github/reaper.yaml", "stale: 30d\n")
	due := []*githubtest.Item{idle("acme/app", 181), idle("acme/lib", 91), idle("acme/team", 31)}
	spared := []*githubtest.Item{idle("acme/app", 179), idle("acme/lib", 89), idle("acme/website", 400)}

	r.sees(r.follow(0), "Goes stale after 180 days idle")
	r.wantInFile("plan.html", "acme/team")
	r.follow(1)
	for _, item := range due {
		r.wantLabels(item, "lifecycle/stale")
	}
	for _, item := range spared {
		r.wantLabels(item)
	}
}

func faceAnOldBacklog(r *reader) {
	app := r.hub.Repo("acme/app")
	answered := func(days float64) *githubtest.Item {
		return app.Issue(author, daysAgo(1000)).Comment(maintainer, daysAgo(days), "Which version do you run?")
	}
	unanswered, popular := app.Issue(author, daysAgo(1000)), answered(999).Upvote(10)
	var due []*githubtest.Item
	for age := range 26 {
		due = append(due, answered(float64(900-age)))
	}

	r.sees(r.follow(0), "Policies side by side", "regretted", "deferred", "the first close")
	r.sees(r.follow(1), "25 marked stale", "rescued")
	r.wantInFile("closing.md", "acme/app#3")
	r.wantLabels(due[24], "lifecycle/stale")
	for _, item := range []*githubtest.Item{unanswered, popular, due[25]} {
		r.wantLabels(item)
	}
}

func askAuthorsForInformation(r *reader) {
	asked := func() *githubtest.Item {
		return r.hub.Repo("acme/app").Issue(author, daysAgo(3)).Label(maintainer, daysAgo(0.5), "needs-info")
	}
	silent, answered, joined := asked(), asked(), asked()
	exempt := asked().Label(maintainer, daysAgo(0.5), "security")
	r.sees(r.follow(0), "closes 14 days after the notice")
	if notices := silent.Notices(); len(notices) != 1 || !strings.Contains(notices[0].Body, "author's answer") {
		r.Errorf("the notices are %v, want one that waits for the author", notices)
	}

	r.hub.Age(4)
	answered.Comment(author, time.Now(), "Version 2.")
	silent.Comment(bystander, time.Now(), "Me too.")
	joined.Comment(maintainer, time.Now(), "And which system?")
	r.runAfter(9) // 14 March
	r.wantLabels(answered)
	r.wantState(silent, githubtest.Open)
	r.runAfter(1)
	r.wantState(silent, githubtest.Closed)
	r.runAfter(3) // 18 March
	r.wantLabels(joined, "needs-info")
	r.wantState(joined, githubtest.Open)

	silent.Comment(author, time.Now(), "Sorry, version 2.")
	r.runAfter(1)
	r.wantState(joined, githubtest.Closed)
	r.wantState(silent, githubtest.Open)
	r.wantState(answered, githubtest.Open)
	r.wantState(exempt, githubtest.Open)
	r.wantLabels(exempt, "needs-info", "security")
}

func seeWhatWaitsOnYou(r *reader) {
	app := r.hub.Repo("acme/app")
	app.Issue(author, daysAgo(20))
	app.Issue(author, daysAgo(20)).Comment(maintainer, daysAgo(19), "Which version do you run?")
	out := r.follow(0)
	r.sees(strings.ToLower(out), "unanswered")
	if !strings.Contains(out, "acme/app#1") || strings.Contains(out, "acme/app#2") {
		r.Errorf("the inbox should list #1, and not #2, which waits on its author:\n%s", out)
	}
}

func tryAChangeFirst(r *reader) {
	for _, label := range []string{"roadmap", "design"} {
		r.hub.Repo("acme/app").Issue(author, daysAgo(100)).Label(maintainer, daysAgo(100), label)
	}
	r.sees(r.follow(0), "spared", "sooner", "Closing for now, @sample-author.")
	if out := r.follow(1); !strings.Contains(out, "Spared (1)\n  acme/app#2") {
		r.Errorf("the team's file should spare #2 alone:\n%s", out)
	}
}

func takeARunBack(r *reader) {
	item := r.hub.Repo("acme/app").Issue(author, daysAgo(10))
	r.follow(0)
	r.wantLabels(item, "lifecycle/stale")
	r.sees(r.follow(1), "would be revived")
	r.wantLabels(item)
	if comments := item.Comments(); len(comments) != 1 || comments[0].Hidden == "" {
		r.Errorf("the comments are %v, want one hidden notice", comments)
	}
	r.runAfter(8)
	r.wantLabels(item)
}

func newReader(t *testing.T, task string) *reader {
	r := &reader{T: t, hub: githubtest.New(t), task: task, builtin: []byte(contentsOf(t, projectRoot+"policy.yaml"))}
	t.Chdir(t.TempDir())
	for name, value := range map[string]string{
		"GITHUB_TOKEN": githubtest.Token, "GITHUB_GRAPHQL_URL": r.hub.Start(), "REAPER_WRITE_INTERVAL": "0",
		"GITHUB_ACTIONS": "", "GITHUB_REPOSITORY": "",
	} {
		t.Setenv(name, value)
	}
	for _, block := range fencedBlock.FindAllStringSubmatch(task, -1) {
		if block[1] == "sh" {
			r.blocks = append(r.blocks, block[2])
			continue
		}
		name := "policy.yaml"
		if found := fileComment.FindStringSubmatch(block[2]); found != nil {
			name = found[1]
		}
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(block[2]), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// follow enters the task's nth block of commands, and returns what they print.
func (r *reader) follow(n int) (out string) {
	r.Helper()
	for line := range strings.Lines(r.blocks[n]) {
		out += r.enter(strings.TrimSpace(line))
	}
	return out
}

// enter runs one command line, which must succeed, and returns its standard output.
func (r *reader) enter(line string) string {
	r.Helper()
	command, file, redirected := strings.Cut(line, " > ")
	if !redirected {
		file = "stdout"
	}
	stdout, stderr := os.Stdout, os.Stderr
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()
	os.Stdout, os.Stderr = r.create(file), r.create("stderr")
	args := strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]
	if status := cli.Main(r.Context(), args, r.builtin, "", ""); status != 0 {
		r.Fatalf("%s: exit status %d\n%s%s", line, status, contentsOf(r.T, file), contentsOf(r.T, "stderr"))
	}
	return contentsOf(r.T, file)
}

func (r *reader) create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = file.Close() })
	return file
}

// runAfter makes the daily run that many days later. It is a few minutes late, so that a whole wait has passed.
func (r *reader) runAfter(days float64) {
	r.Helper()
	r.hub.Age(days + 0.01)
	r.enter("reaper run acme/app")
}

// sees checks that the task quotes each phrase, and that the commands printed it.
func (r *reader) sees(out string, phrases ...string) {
	r.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.task, "`"+phrase+"`") {
			r.Errorf("the guide does not quote %q", phrase)
		}
		if !strings.Contains(strings.Join(strings.Fields(out), " "), phrase) {
			r.Errorf("%q is not in:\n%s", phrase, out)
		}
	}
}

func (r *reader) wantInFile(name, part string) {
	r.Helper()
	if !strings.Contains(contentsOf(r.T, name), part) {
		r.Errorf("%s lacks %q", name, part)
	}
}

func (r *reader) wantLabels(item *githubtest.Item, want ...string) {
	r.Helper()
	if got := item.Labels(); !slices.Equal(got, want) {
		r.Errorf("%s has the labels %q, want %q", item, got, want)
	}
}

func (r *reader) wantState(item *githubtest.Item, want githubtest.State) {
	r.Helper()
	if got := item.State(); got != want {
		r.Errorf("%s is %s, want %s", item, got, want)
	}
}
