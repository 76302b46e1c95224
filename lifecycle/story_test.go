package lifecycle_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// TestStories plays each file of each archive in testdata. testdata/README.md gives their language.
func TestStories(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no stories: %v", err)
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				s := newStory(t)
				for line := range strings.Lines(string(file.Data)) {
					s.line = strings.TrimSpace(line)
					if s.line != "" && s.line[0] != '#' {
						s.play()
					}
				}
			})
		}
	}
}

const day = 24 * time.Hour

var dayZero = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func storyPolicy(tb testing.TB, text string) *policy.Policy {
	tb.Helper()
	builtin, err := os.ReadFile("../policy.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	p, err := policyfile.Parse("story", strings.NewReader(text), builtin)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// A story is one item, and the tracker that holds it.
type story struct {
	memory.Tracker
	t      *testing.T
	line   string
	now    time.Time
	policy *policy.Policy
	item   *item.Item

	last     *result.Report // of the latest run
	lastRun  *result.Report // of the latest that wrote, for undo
	kept     *result.Report // for undo, in place of that
	only     undo.Filter
	comments []string
	writes   []string // of the latest run
	diesIn   int      // writes; 0 for never
}

func newStory(t *testing.T) *story {
	s := &story{t: t, now: dayZero, policy: storyPolicy(t, "")}
	s.Self, s.Now = actor("reaper[bot]"), func() time.Time { return s.now }
	return s
}

func actor(name string) item.Actor {
	if name == "ghost" {
		return item.Actor{}
	}
	login, app := strings.CutSuffix(name, "[bot]")
	standing, _, _ := strings.Cut(name, "-")
	return item.Actor{
		Login: login, App: app, Member: strings.HasPrefix(name, "maint") || standing == "reader",
		Role: map[string]item.Role{"reader": item.Reader, "private": item.Triager}[standing],
	}
}

func (s *story) Write(ctx context.Context, it item.Item, writes []step.Write) ([]step.Write, error) {
	var made []step.Write
	for _, w := range writes {
		if w.Op == step.OpComment {
			s.comments = append(s.comments, w.Body)
		}
		description := strings.Join(slices.Concat([]string{string(w.Op)}, w.Labels, w.Assignees), " ")
		if w.Completed {
			description += " completed"
		}
		s.writes, made = append(s.writes, description), append(made, w)
		if _, err := s.Tracker.Write(ctx, it, []step.Write{w}); err != nil || len(s.writes) == s.diesIn {
			return made, tracker.ErrStop
		}
	}
	return made, nil
}

func (s *story) expect(ok bool, got any) {
	s.t.Helper()
	if !ok {
		s.t.Fatalf("%s\ngot: %v", s.line, got)
	}
}

var dayLine = regexp.MustCompile(`^day (\d+)([+-]\w+)? +(\S+) +(.*)$`)

func (s *story) play() {
	if parts := dayLine.FindStringSubmatch(s.line); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		offset, _ := time.ParseDuration(parts[2])
		s.now = dayZero.Add(time.Duration(days)*day + offset)
		if parts[3] == "run" || parts[3] == "undo" {
			s.run(parts[3], parts[4])
		} else {
			s.act(actor(parts[3]), parts[4])
		}
		return
	}
	keyword, rest, _ := strings.Cut(s.line, " ")
	rest = unescape(strings.TrimSpace(rest))
	switch keyword {
	case "policy":
		s.policy = storyPolicy(s.t, rest)
	case "preset":
		text, err := policyfile.Preset(rest, nil)
		s.expect(err == nil, err)
		s.policy = storyPolicy(s.t, string(text))
	case "token":
		s.Self = actor(rest)
	case "labels":
		got := strings.Join(slices.Sorted(slices.Values(s.item.Labels)), ", ")
		s.expect(got == rest, got)
	case "assignees":
		s.expect(strings.Join(s.item.Assignees, ", ") == rest, s.item.Assignees)
	case "hidden":
		hidden := slices.DeleteFunc(slices.Clone(s.item.Events), func(e item.Event) bool { return !e.Hidden })
		s.expect(strconv.Itoa(len(hidden)) == rest, len(hidden))
	case "only":
		actions, names, _ := strings.Cut(rest, "/")
		s.only = undo.Filter{Names: append([]string(nil), strings.Fields(names)...)}
		for _, action := range strings.Fields(actions) {
			s.only.Actions = append(s.only.Actions, item.Action(action))
		}
	case "keep":
		s.kept = s.lastRun
	case "writes":
		s.expect(strings.Join(s.writes, "; ") == rest, strings.Join(s.writes, "; "))
	case "comments":
		s.expect(strconv.Itoa(len(s.comments)) == rest, s.comments)
	case "said", "unsaid":
		last := s.comments[len(s.comments)-1]
		s.expect(strings.Contains(last, rest) == (keyword == "said"), last)
	case "noted":
		notes := strings.Join(s.last.Items[0].Notes, "\n")
		s.expect(strings.Contains(notes, rest) && (rest == "") == (notes == ""), notes)
	case "next":
		got := "nothing"
		if next := s.last.Items[0].Next; next.Action != "" {
			got = fmt.Sprintf("%s on day %g", next.Action, next.At.Sub(dayZero).Hours()/24)
		}
		s.expect(got == rest, got)
	case "closes":
		got := fmt.Sprint("on day ", s.last.Items[0].ClosesAt.Sub(dayZero).Hours()/24)
		s.expect(got == rest, got)
	default:
		s.t.Fatalf("cannot read %q", s.line)
	}
}

var unescape = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace

var outcome = regexp.MustCompile(`^-> (\w+)(?: \(([\w-]+)\))?(?:: (.*))?$`)

var undoWindow = regexp.MustCompile(`^since (\d+)(?: until (\d+))? +(.*)$`)

func dayOrNow(number string) func(time.Time) time.Time {
	return func(now time.Time) time.Time {
		if days, err := strconv.Atoi(number); err == nil {
			return dayZero.AddDate(0, 0, days)
		}
		return now
	}
}

func (s *story) run(command, expectation string) {
	s.writes, s.diesIn = nil, 0
	window := undoWindow.FindStringSubmatch(expectation)
	if window != nil {
		expectation = window[3]
	}
	if count, dies := strings.CutPrefix(expectation, "dies after write "); dies {
		s.diesIn, _ = strconv.Atoi(count)
	}
	once := func() *result.Report {
		sweeper := sweep.Sweep{Policy: s.policy, Now: s.Now}
		sweeper.Scope.Targets = []target.Target{{Owner: "acme", Name: "app", Number: 1}}
		plan := sweeper.Plan(s.t.Context(), s)
		if window != nil {
			plan = sweeper.PlanUndoSince(s.t.Context(), s, dayOrNow(window[1]), dayOrNow(window[2]), s.only)
		} else if command == "undo" {
			undoing, err := sweep.NewUndoing(s.only, cmp.Or(s.kept, s.lastRun))
			s.expect(err == nil, err)
			plan = sweeper.PlanUndo(s.t.Context(), s, undoing)
		}
		plan.Apply(s.t.Context(), s)
		return plan.Report
	}
	s.last = once()
	if command == "run" && len(s.writes) > 0 {
		s.lastRun = s.last
	}
	if s.diesIn > 0 {
		s.expect(len(s.writes) == s.diesIn, s.writes)
		return
	}
	got := &result.Item{Action: item.None, Cause: step.CauseClosed} // it is not listed
	if len(s.last.Items) > 0 {
		got = s.last.Items[0]
	}
	if action, deferred := strings.CutPrefix(expectation, "defers "); deferred {
		s.expect(string(got.Action) == action && got.Status == result.Deferred, got)
		return
	}
	want := outcome.FindStringSubmatch(expectation)
	s.expect(want != nil && string(got.Action) == want[1] && (want[2] == "" || string(got.Cause) == want[2]) &&
		strings.Contains(got.Reason, want[3]), fmt.Sprintf("%s (%s): %s", got.Action, got.Cause, got.Reason))
	s.expect(got.Action == item.None || got.Status == result.Done || got.Status == result.Asked, got.Status)
	written := len(s.writes)
	once()
	s.expect(len(s.writes) == written, "a second run wrote "+strings.Join(s.writes[written:], "; "))
}

var verbs = map[string]item.EventType{
	"says": item.Commented, "spams": item.Commented, "reviews": item.Reviewed,
	"approves": item.Approved, "replies": item.Replied, "pushes": item.Committed,
	"force-pushes": item.ForcePushed, "retitles": item.Retitled, "edits": item.Edited,
	"drafts": item.MadeDraft, "readies": item.MadeReady, "labels": item.Labeled,
	"unlabels": item.Unlabeled, "milestones": item.Milestoned, "assigns": item.Assigned,
	"closes": item.WasClosed, "reopens": item.Reopened, "locks": item.WasLocked,
	"unlocks": item.Unlocked, "asks-changes": item.Reviewed, "demilestones": item.Demilestoned,
	"unassigns": item.Unassigned, "merges": item.Merged, "auto-merges": item.AutoMergeEnabled,
	"transfers": item.Transferred, "links-fix": item.FixLinked, "merges-fix": item.FixMerged,
	"remarks": item.Replied, "requests-review": item.ReviewRequested, "rebases": item.ForcePushed,
	"adds-blocker": item.Related, "closes-blockers": item.Unblocked, "retypes": item.Retyped,
	"marks-duplicate": item.MarkedDuplicate, "queues": item.Queued,
}

func (s *story) act(who item.Actor, deed string) {
	verb, object, _ := strings.Cut(deed, " ")
	object = unescape(object)
	e := item.Event{Type: verbs[verb], At: s.now, Actor: who, Spam: verb == "spams"}
	e.AsksChanges, e.OpensThread = verb == "asks-changes", verb == "remarks"
	switch verb {
	case "opens":
		kind, description, _ := strings.Cut(object, " ")
		s.item = &item.Item{
			ID: "1", Repo: "acme/app", Number: 1, Kind: item.Kind(kind), Author: who, CreatedAt: s.now,
			Description: item.ParseText(description),
		}
		s.Items = []*item.Item{s.item}
		if s.item.Kind == item.PullRequest {
			s.item.Head = "3f2a1bc9e0d4aaaaaaaa"
		}
		return
	case "deletes": // a label from the repository, which leaves no event
		s.item.Labels = slices.DeleteFunc(s.item.Labels, func(label string) bool { return label == object })
		return
	case "hides": // the reaper's last comment that is still shown
		for i, e := range slices.Backward(s.item.Events) {
			if e.ID != "" && !e.Hidden {
				s.item.Events[i].Hidden, s.item.Events[i].Spam = true, object == "it as spam"
				break
			}
		}
		return
	case "leaves": // the branch of a pull request that it has closed
		s.item.BranchID = "branch"
		return
	case "upvotes":
		s.item.Upvotes, _ = strconv.Atoi(object)
		return
	case "renames": // which leaves no event either
		s.item.Labels = append(s.item.Labels, strings.TrimPrefix(object, "a label to "))
		return
	case "says", "spams", "reviews", "approves", "asks-changes", "replies", "remarks":
		e.Text, e.URL = item.ParseText(object), "https://example.com/1#"+strconv.Itoa(len(s.item.Events)+1)
		if e.Text.Marker != nil {
			e.ID = "said-" + strconv.Itoa(len(s.item.Events))
		}
	case "adds-blocker":
		s.item.OpenBlockers++
	case "rebases":
		s.redateCommits()
		fallthrough
	case "pushes", "force-pushes":
		e.Before = s.item.Head
		if object != "the same commit" {
			s.item.Head = fmt.Sprintf("%012d", len(s.item.Events))
		}
		e.After = s.item.Head
		if dated, ok := strings.CutPrefix(object, "a commit of day "); ok {
			days, _ := strconv.Atoi(dated)
			e.At = dayZero.Add(time.Duration(days) * day)
		}
		if verb == "pushes" {
			e.Actor = item.Actor{}
		}
	default:
		s.expect(e.Type != "", "an unknown verb")
		e.Name = object
		s.item.AutoMerge = s.item.AutoMerge || e.Type == item.AutoMergeEnabled
		s.item.LinkedPR = s.item.LinkedPR || e.Type == item.FixLinked
	}
	s.item.Apply(e)
}

// redateCommits gives each commit today's date, as a rebase does.
func (s *story) redateCommits() {
	for i, e := range s.item.Events {
		if e.Type == item.Committed {
			s.item.Events[i].At, s.item.Events[i].Written = s.now, cmp.Or(e.Written, e.At)
		}
	}
	slices.SortStableFunc(s.item.Events, func(a, b item.Event) int { return a.At.Compare(b.At) })
}
