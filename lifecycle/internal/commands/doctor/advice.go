package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// These checks find where the policy may not do what its owner means.

func (e *Examination) checkNames() []Result {
	if len(e.repos) == 0 {
		return one(Skipped, names, "there is no repository to compare the policy with")
	}
	labels := slices.Collect(maps.Keys(e.seen.labels))
	central := slices.Concat(spelling.SelectedLabels(e.seen.top), spelling.WrittenLabels(e.seen.top))
	var ofLayers []Result // What the layers name is compared with the repositories that they are for.
	for _, repo := range e.repos {
		labels = append(labels, repo.Labels...)
		if p := e.seen.policies[repo.Name]; p != nil {
			ofLayers = append(ofLayers, labelWarnings(p, central, repo.Labels, repo.Name)...)
		}
	}
	return slices.Concat(labelWarnings(e.sweep.Policy, nil, labels, e.inspected()), e.repoWarnings(),
		capped(ofLayers), one(OK, names, "none in the policy looks misspelt"))
}

// labelWarnings compares the policy's labels, less those that are checked elsewhere, with the labels of a place.
func labelWarnings(p *policy.Policy, checked, labels []string, place string) (warnings []Result) {
	unmatched := func(named []string) []string {
		isChecked := func(label string) bool { return slices.Contains(checked, label) }
		return slices.DeleteFunc(spelling.Unmatched(named, labels), isChecked)
	}
	written := spelling.WrittenLabels(p)
	for _, label := range unmatched(spelling.SelectedLabels(p)) {
		// A run creates the labels that it puts on.
		if !glob.Listed(written, label) && !strings.EqualFold(label, policy.FrozenLabel) {
			warnings = append(warnings, resultf(Warning, names,
				"the policy's label %q matches none in %s%s", label, place, spelling.Hint(label, labels)))
		}
	}
	for _, label := range unmatched(written) {
		if hint := spelling.Hint(label, labels); hint != "" {
			warnings = append(warnings, resultf(Warning, names,
				"the policy's label %q would be a new one%s", label, hint))
		}
	}
	return warnings
}

func (e *Examination) repoWarnings() (warnings []Result) {
	repos, targets := e.repoNames(), e.sweep.Scope.Targets
	for _, s := range spelling.Selectors(e.sweep.Policy) {
		for _, pattern := range s.Repos {
			if !slices.ContainsFunc(repos, func(repo string) bool { return glob.Repo(pattern, repo) }) {
				warning := fmt.Sprintf("the policy's repository %q matches none with open items here", pattern)
				warnings = append(warnings, Result{Warning, names, warning + spelling.Hint(pattern, repos)})
			}
		}
	}
	// Where an owner's repositories are listed, the sweep itself checks exclude against all of them.
	for _, entry := range e.sweep.Scope.Exclude {
		owner, _, _ := strings.Cut(entry, "/")
		accounted := slices.ContainsFunc(targets, func(t target.Target) bool {
			return glob.Repo(entry, t.Repo()) || t.IsPattern() && glob.Match(owner, t.Owner)
		})
		if hint := spelling.Hint(entry, repos); !accounted && hint != "" {
			warnings = append(warnings, resultf(Warning, names,
				"exclude: %s matches none of the targets%s", entry, hint))
		}
	}
	return warnings
}

func (o *observer) notePolicy(repo string, file tracker.RepoFile) {
	o.policies[repo] = o.top
	if o.top.ForRepo == nil || file.Err != nil {
		return
	}
	var name string
	if file.Exists {
		name, o.files = o.top.RepoFile, o.files+1
	}
	if p, err := o.top.ForRepo(repo, name, file.Text); err == nil && len(p.Layers) > len(o.top.Layers) {
		o.policies[repo] = p
	}
}

func (e *Examination) checkLayers() (results []Result) {
	central, layered := policyfile.AllWarnings(e.sweep.Policy), 0
	for _, repo := range slices.Sorted(maps.Keys(e.seen.policies)) {
		if e.seen.policies[repo] == e.seen.top {
			continue
		}
		layered++
		for _, warning := range policyfile.AllWarnings(e.seen.policies[repo]) {
			if !slices.Contains(central, warning) {
				results = append(results, Result{Warning, layers, repo + ": " + warning})
			}
		}
	}
	text := fmt.Sprintf("all are valid; they apply to %d of %s", layered, plural(len(e.seen.policies), "repository"))
	if e.seen.top.RepoFile != "" {
		text += fmt.Sprintf("; %s was found in %d", e.seen.top.RepoFile, e.seen.files)
	}
	return append(capped(results), Result{OK, layers, text})
}

var robotName = regexp.MustCompile(
	`(?i)bot\d*$|(^|[-_])((ro)?bot|ci|automation|jenkins|bors|codecov|coveralls|claassistant)([-_]|$)`)

// An account is what one login was seen to do.
type account struct {
	item.Actor        // Member is set if GitHub ever called it one
	spoke      bool   // so GitHub has said whether it is a member
	noticed    bool   // it posted a notice with the reaper's marker
	marked     bool   // it put on a stale or rotten label, or asked Prow to
	triaged    string // what it did to another's item that takes a role in the repository
}

var fieldsSet = map[item.EventType]string{item.Labeled: "labels", item.Milestoned: "milestones"}

func (o *observer) noteAccounts(it *item.Item) {
	for _, e := range it.Events {
		if e.Actor.Login == "" {
			continue
		}
		a := o.accounts[e.Actor.String()]
		if a == nil {
			a = &account{Actor: e.Actor}
			o.accounts[e.Actor.String()] = a
		}
		a.Member = a.Member || e.Actor.Member
		if e.TakesRole(it.Author) {
			a.triaged = cmp.Or(fieldsSet[e.Type], a.triaged)
		}
		switch e.Type {
		case item.Commented, item.Reviewed, item.Approved, item.Replied:
			said := e.Text
			a.spoke = true
			a.noticed = a.noticed || said.Marker != nil
			a.marked = a.marked || o.top.Prow && slices.ContainsFunc(said.Commands, item.Command.Marks)
		case item.Labeled:
			a.marked = a.marked || !o.top.Prow && o.top.Marks(e.Name)
		default:
		}
	}
}

func (a *account) in(list ...string) bool {
	return glob.Listed(list, a.Login) || glob.Listed(list, a.Login+"[bot]")
}

// warning returns "" if the policy treats the account as what it seems to be.
func (a *account) warning(p *policy.Policy) string {
	knownRobot := a.App || a.in(p.Bots...)
	robot := knownRobot || robotName.MatchString(a.Login)
	switch {
	case a.in(p.Reapers...):
	case a.noticed, a.marked && robot:
		return "marks items as stale, like an earlier reaper; list it under reapers to carry on from its work"
	case robot && !knownRobot:
		return "looks like a robot, and what it does keeps items fresh; if it is one, list it under bots"
	case !robot && a.triaged != "" && a.spoke && !p.IsMaintainer(a.Actor):
		return "sets " + a.triaged + ", but GitHub shows this token no membership; " +
			"if it is a maintainer, list it under maintainers"
	}
	return ""
}

func (e *Examination) checkAccounts() (results []Result) {
	all := e.seen.accounts
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if warning := all[name].warning(e.sweep.Policy); warning != "" && !all[name].in(e.seen.survey.Self) {
			results = append(results, Result{Warning, accounts, name + " " + warning})
		}
	}
	const sound = "none looks like an unlisted robot, maintainer or earlier reaper"
	return append(capped(results), Result{OK, accounts, sound})
}

// A candidate is an item on its way to a close.
type candidate struct {
	read.Support
	labels           []string
	approved, unread bool
}

// reasonsToSpare are what an owner seldom means to close, each with the entry of exempt that spares it.
var reasonsToSpare = []struct {
	says, entry string
	fits        func(*candidate) bool
}{
	{"pinned", "pinned: true", func(c *candidate) bool { return c.Pinned }},
	{"with ten or more 👍", "upvotes: 10", func(c *candidate) bool { return c.Upvotes >= 10 }},
	{"with security in a label", `labels: ["*security*"]`, func(c *candidate) bool {
		return slices.ContainsFunc(c.labels, func(label string) bool { return glob.Match("*security*", label) })
	}},
	{"approved", "approved: true", func(c *candidate) bool { return c.approved }},
}

// readCandidates reads after the plan, so that the plan costs just what a run's would.
func (e *Examination) readCandidates(ctx context.Context) error {
	e.candidates = map[tracker.Key]*candidate{}
	var keys, reviewed []tracker.Key
	for _, it := range e.plan.Report.Items {
		if key, listed := e.seen.keys[it.Name()]; listed && !it.ClosesAt.IsZero() {
			keys, e.candidates[key] = append(keys, key), &candidate{labels: it.Labels, unread: true}
		}
	}
	if need, left := read.SupportCost(len(keys)), e.client.Usage().PointsLeft; left != nil && need > *left {
		return fmt.Errorf("that takes %d points, and %d are left this hour", need, *left)
	}
	err := e.client.ReadSupport(ctx, keys, func(key tracker.Key, s read.Support) {
		e.candidates[key].Support, e.candidates[key].unread = s, s.MayBeApproved
		if s.MayBeApproved {
			reviewed = append(reviewed, key)
		}
	})
	if err != nil {
		return err
	}
	var mu sync.Mutex
	e.client.AlsoRead(policy.FactReviews)
	return e.client.Read(ctx, reviewed, tracker.Reserve{}, func(key tracker.Key, it item.Item, err error) {
		mu.Lock()
		defer mu.Unlock()
		if e.candidates[key].unread = err != nil; err == nil {
			e.judgeCandidate(key, it)
		}
	})
}

// judgeCandidate asks the rules, since only a maintainer's approval since the last push counts.
func (e *Examination) judgeCandidate(key tracker.Key, it item.Item) {
	p, now := *e.policyOf(it.Repo), e.client.Now()
	p.Self = e.seen.survey.Self
	if fate, _ := e.sweep.Foresee(&it, new(step.Decide(&p, it, now)), now); fate.ClosesAt.IsZero() {
		delete(e.candidates, key) // The plan had deferred it, and saw only its last events.
		return
	}
	p.Exempt = []policy.Selector{{Approved: new(true)}}
	h := history.Read(&p, it, now)
	defer h.Release()
	e.candidates[key].approved = replay.Run(h).Exempt != nil
}

func (e *Examination) countCandidates(fits func(*candidate) bool) (count int) {
	for _, c := range e.candidates {
		if fits(c) {
			count++
		}
	}
	return count
}

func (e *Examination) checkSparing() (results []Result) {
	if unread := e.countCandidates(func(c *candidate) bool { return c.unread }); unread > 0 {
		why := "GitHub does not show them"
		if e.candidatesErr != nil {
			why = e.candidatesErr.Error()
		}
		results = one(Warning, sparing, "the pins, 👍 and approvals of %s are not counted: %s",
			plural(unread, "item"), why)
	}
	var counts []string
	lines := one(Verbatim, sparing, "exempt:")
	for _, reason := range reasonsToSpare {
		if count := e.countCandidates(reason.fits); count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", reason.says))
			lines = append(lines, Result{Verbatim, sparing, "  - " + reason.entry})
		}
	}
	closing := "on the way to a close: " + plural(len(e.candidates), "item")
	if counts == nil {
		return append(results, Result{OK, sparing, closing + ", and none that looks worth sparing"})
	}
	const advice = "%s, among them %s; to spare those, add these entries to the policy"
	return slices.Concat(results, one(Warning, sparing, advice, closing, strings.Join(counts, ", ")), lines)
}
