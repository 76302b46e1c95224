package result

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A Report is the result of a plan, a run or an undo.
type Report struct {
	Version  int       `json:"version"`
	Command  Command   `json:"command"`
	DryRun   bool      `json:"dry_run"`
	At       time.Time `json:"at"`                   // the time that items were decided for
	Finished time.Time `json:"finished_at,omitzero"` // when the last write was over
	Complete bool      `json:"complete"`             // nothing failed, and it was not cut short
	Origin
	Account string `json:"account,omitempty"` // that the reaper acted as
	Mode    Mode   `json:"mode,omitempty"`

	Waits      []Waits             `json:"waits,omitempty"`
	Limit      *int                `json:"limit,omitempty"` // absent when unlimited
	StepLimits map[item.Action]int `json:"step_limits,omitempty"`
	Brake      *int                `json:"brake,omitempty"`
	Braked     bool                `json:"braked,omitempty"`   // the brake held back the steps for idleness
	Forecast   []Week              `json:"forecast,omitempty"` // plans only; the first week includes this plan
	// ClosesBy is set in a digest, which lists only the items that will close by then.
	ClosesBy time.Time `json:"closes_by,omitzero"`
	// Recent, unless it is 0, says that only the items updated in that time were read.
	Recent time.Duration `json:"-"`
	// WayBack is set in a run that wrote. JSON needs none, since undo reads it.
	WayBack WayBack `json:"-"`

	Errors   []Problem `json:"errors"`
	Warnings []string  `json:"warnings,omitempty"`
	API      Usage     `json:"api"`

	// Items is in order of urgency, and then by repository and number.
	Items []*Item `json:"items"`
}

// A WayBack is the command that takes back one run.
type WayBack struct {
	Args         []string // unquoted, from the program's name on
	SavePolicyAs string   // the file that Args name, if the run's policy came from none that lasts
}

// Command tells the reports of a sweep from those of an undo.
type Command string

// The commands that make a [Report]. DryRun tells a plan from a run.
const (
	Sweep Command = "sweep"
	Undo  Command = "undo"
)

// Mode says who labels and closes: the reaper itself, or Prow at its command.
type Mode string

// The modes.
const (
	Direct Mode = "direct"
	Prow   Mode = "prow"
)

// An Item is the decision on one issue or pull request, and what came of it.
type Item struct {
	Ref
	Author string   `json:"author"` // empty for an item that could not be read
	Labels []string `json:"labels"` // before the run
	// Assignees is nil, and left out of JSON, unless they were read.
	Assignees []string `json:"assignees,omitzero"`

	Rule  string     `json:"rule"`
	Stage item.Stage `json:"stage"` // before the run
	// LastActivity is absent for an item that could not be read.
	LastActivity time.Time   `json:"last_activity,omitzero"`
	Action       item.Action `json:"action"`
	Status       Status      `json:"status"`
	Cause        step.Cause  `json:"cause"`
	Reason       string      `json:"reason"`

	// Next is the first step after this run, and ClosesAt the day of closing,
	// if nobody acts and there is a run each day. Both allow for the limit.
	Next     step.Due  `json:"next,omitzero"`
	ClosesAt time.Time `json:"closes_at,omitzero"`

	Writes []Write  `json:"writes,omitempty"` // of a step that broke off, those that were made
	Notes  []string `json:"notes,omitempty"`  // refused commands and the like
	Error  string   `json:"error,omitempty"`  // why it failed
}

// CauseUnread is the cause of an item on which nothing was decided, since it could not be read whole.
const CauseUnread step.Cause = "unread"

// Status is what came of an item's action.
type Status string

// The statuses.
const (
	NoStatus Status = "none"
	Planned  Status = "planned"
	Done     Status = "done"
	Asked    Status = "asked"    // beside Prow, an undo's reopening that Prow has yet to make
	Deferred Status = "deferred" // by the limit, or since the run was cut short
	Changed  Status = "changed"  // since it was listed; left for the next run
	Failed   Status = "failed"
)

// A Write is one change that a step makes.
type Write struct {
	Op        step.Op  `json:"op"`
	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
	Body      string   `json:"body,omitempty"` // of a comment, in a plan
}

// Totals counts a report's items.
type Totals struct {
	Stages   map[item.Stage]int
	Actions  map[item.Action]int // done or, in a dry run, planned
	Statuses map[Status]int
}

// Totals counts the items by stage, action and status.
func (r *Report) Totals() Totals {
	t := Totals{map[item.Stage]int{}, map[item.Action]int{}, map[Status]int{}}
	for _, it := range r.Items {
		t.Stages[it.Stage]++
		t.Statuses[it.Status]++
		if it.Status == Planned || it.Status == Done {
			t.Actions[it.Action]++
		}
	}
	return t
}

// Actions lists the actions in the order in which a run takes them.
var Actions = []item.Action{
	item.Revive, item.Freeze, item.Reopen, item.Restore,
	item.Close, item.MarkRotten, item.MarkStale, item.Remind, item.Lock,
}

// A Week counts the steps that fall in it if nobody acts.
type Week struct {
	Start  time.Time `json:"start"`
	Stale  int       `json:"stale"`
	Rotten int       `json:"rotten"`
	Close  int       `json:"close"`
	Remind int       `json:"remind"`
	Lock   int       `json:"lock"`
}

// HasSteps reports whether the sweep found something to do, whatever came of it.
func (r *Report) HasSteps() bool {
	return slices.ContainsFunc(r.Items, func(it *Item) bool { return it.Action != item.None })
}

// Waits are those of one rule, as a policy writes them: "90d", "never" or, for Rotten, "skip".
type Waits struct {
	Rule   string `json:"rule"`
	Stale  string `json:"stale"`
	Rotten string `json:"rotten"`
	Close  string `json:"close"`
}

// Skipped is the wait of a stage that a rule leaves out.
const Skipped = "skip"

// WaitsOf returns a policy's default waits, and then those of each rule that has others.
func WaitsOf(p *policy.Policy) []Waits {
	of := func(name string, r policy.Rule) Waits {
		w := Waits{name, r.Stale.After.String(), r.Rotten.After.String(), r.Close.After.String()}
		if r.SkipRotten {
			w.Rotten = Skipped
		}
		return w
	}
	all := []Waits{of("default", p.Default)}
	for _, rule := range p.Rules {
		if w := of(rule.Name, rule); w != of(rule.Name, p.Default) {
			all = append(all, w)
		}
	}
	return all
}

// ClosingTime is zero for an item that is closed by now, or never will be.
func (r *Report) ClosingTime(it *Item) time.Time {
	switch {
	case it.Action == item.Close && it.Status == Planned:
		return r.At
	case it.Action == item.Close && it.Status == Done:
		return time.Time{}
	}
	return it.ClosesAt
}

// ClosingItems returns the items that are on their way to being closed, soonest first.
func (r *Report) ClosingItems() []*Item {
	items := slices.DeleteFunc(slices.Clone(r.Items), func(i *Item) bool { return r.ClosingTime(i).IsZero() })
	slices.SortStableFunc(items, func(a, b *Item) int { return r.ClosingTime(a).Compare(r.ClosingTime(b)) })
	return items
}

// KeepClosingWithin makes a plan into a digest. That lists only the items that
// will close if nobody acts, up to the end of the day that is that far away, by repository and then soonest first.
func (r *Report) KeepClosingWithin(d time.Duration) {
	r.ClosesBy, r.Forecast = r.At.Add(d).Truncate(when.Day).Add(when.Day-time.Second), nil
	onLaterDay := func(i *Item) bool { return r.ClosingTime(i).Truncate(when.Day).After(r.ClosesBy) }
	r.Items = slices.DeleteFunc(r.ClosingItems(), onLaterDay)
	slices.SortStableFunc(r.Items, func(a, b *Item) int { return CompareNames(a.Repo, b.Repo) })
	for _, it := range r.Items {
		it.ClosesAt, it.Assignees = r.ClosingTime(it), append([]string{}, it.Assignees...)
	}
}

// An Explanation is one item's history, what counted in it, and what comes when.
type Explanation struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Origin
	Ref

	Layers       []string    `json:"layers,omitempty"` // of the policy, in the order in which they applied
	Rule         string      `json:"rule"`
	Matches      string      `json:"matches,omitempty"` // the rule's selector in words, if it has one
	Stage        item.Stage  `json:"stage"`
	LastActivity time.Time   `json:"last_activity"`
	Action       item.Action `json:"action"` // due now
	Cause        step.Cause  `json:"cause"`
	Reason       string      `json:"reason"` // names the selector that spares it, if one does
	Notes        []string    `json:"notes,omitempty"`
	Move         Move        `json:"move,omitzero"` // absent for a closed item

	Timeline []Entry `json:"timeline"`
	// Steps is every step to come if nobody acts, Action included. It does not allow for the limit.
	Steps []step.Due `json:"steps"`
	// Comment is what the first of those steps posts, if anything.
	Comment string `json:"comment,omitempty"`
}

// A Move says whose move it is, and why. If it is the author's, it also says who asked, when, how and where.
type Move struct {
	WaitingOn policy.Party `json:"waiting_on,omitempty"` // absent if a snapshot cannot tell
	Reason    string       `json:"reason"`

	By  string         `json:"asked_by,omitempty"`
	At  time.Time      `json:"asked_at,omitzero"`
	How policy.AskKind `json:"how,omitempty"`
	URL string         `json:"url,omitempty"` // of the comment or the review
}

// An Entry is one event of a timeline.
type Entry struct {
	At       time.Time      `json:"at"`
	Actor    string         `json:"actor,omitempty"` // absent for a commit, whose pusher is unknown
	Event    item.EventType `json:"event"`
	Name     string         `json:"name,omitempty"` // the label, milestone or assignee
	Counted  bool           `json:"counted"`        // it moved the clock, a wait or the stage
	Role     replay.Role    `json:"role"`
	Why      string         `json:"why"`
	Commands []string       `json:"commands,omitempty"` // each with what came of it
	Stage    item.Stage     `json:"stage"`              // once it had happened
}

// A Diff lists the items whose fate differs between an old policy and a new one, which is that of its Origin.
type Diff struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Complete bool      `json:"complete"`
	Origin
	From     string `json:"from"`                // the old policy's file
	RepoFile string `json:"repo_file,omitempty"` // what the new side has as the repository's own file

	Compared int            `json:"compared"` // how many items
	Changes  map[Change]int `json:"changes"`

	Errors   []Problem `json:"errors"`
	Warnings []string  `json:"warnings,omitempty"`
	API      Usage     `json:"api"`

	Comments []CommentChange `json:"comments"`
	// Items is worst first, and then by the day of closing.
	Items []ChangedItem `json:"items"`
}

// A Change is how an item's fate differs.
type Change string

// The changes.
const (
	WillClose Change = "will-close"
	Sooner    Change = "sooner"
	Later     Change = "later"
	Spared    Change = "spared"
	Other     Change = "other"
)

// Changes lists them worst first.
var Changes = []Change{WillClose, Sooner, Later, Spared, Other}

// A ChangedItem is an item with its fate under each policy.
type ChangedItem struct {
	Ref
	Change Change `json:"change"`
	Why    string `json:"why"` // the part of the policy that makes the difference
	Before Fate   `json:"before"`
	After  Fate   `json:"after"`
}

// A Fate is what a plan with no limit says of an item.
type Fate struct {
	Rule     string      `json:"rule"` // empty if the policy does not sweep its repository
	Action   item.Action `json:"action"`
	Next     step.Due    `json:"next,omitzero"`
	ClosesAt time.Time   `json:"closes_at,omitzero"`
}

// A CommentChange is a sample comment under each policy. It is empty under one that never posts it.
type CommentChange struct {
	About  string `json:"about"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// An Example is one of the comments that a policy posts, without its marker.
type Example struct{ About, Text string }
