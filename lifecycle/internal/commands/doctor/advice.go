package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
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
	isForQuestion := func(label string) bool { return glob.Listed(p.NeedsInfo.Labels, label) }
	written := slices.DeleteFunc(spelling.WrittenLabels(p), isForQuestion)
	for _, label := range unmatched(spelling.SelectedLabels(p)) {
		if isForQuestion(label) {
			warnings = append(warnings, resultf(Warning, names, "the needs-info label %q is not in %s; %s",
				label, place, questionLabelRemedy(label, slices.DeleteFunc(slices.Clone(labels), isForQuestion))))
		} else if !glob.Listed(written, label) && !strings.EqualFold(label, policy.FrozenLabel) {
			// A run creates the labels that it puts on.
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

var questionLabel = regexp.MustCompile(
	`(?i)(need|more|wait|requir).*(info|response|reply|repro|feedback|author)|(info|response|repro).*(need|requir)`)

// questionLabelRemedy also goes by meaning, since projects have many names for this label.
func questionLabelRemedy(label string, labels []string) string {
	slices.Sort(labels)
	near := spelling.Nearest(label, labels)
	if i := slices.IndexFunc(labels, questionLabel.MatchString); near == "" && i >= 0 {
		near = labels[i]
	}
	if near == "" {
		return "create it, so that people can set it"
	}
	return fmt.Sprintf("did you mean %q?", near)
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
	for _, e := range append([]item.Event{{Type: item.Opened, Actor: it.Author}}, it.Events...) {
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
		switch {
		case isWord(e):
			said := e.Text
			a.spoke = true
			a.noticed = a.noticed || said.Marker != nil
			a.marked = a.marked || o.top.Prow && slices.ContainsFunc(said.Commands, item.Command.Marks)
		case e.Type == item.Labeled:
			a.marked = a.marked || !o.top.Prow && o.top.Marks(e.Name)
		}
	}
}

func isWord(e item.Event) bool {
	return e.Type.Activity() == item.Comments || e.Type.Activity() == item.Reviews
}

func (a *account) in(list ...string) bool {
	return glob.Listed(list, a.Login) || glob.Listed(list, a.Login+"[bot]")
}

// warning returns "" if the policy treats the account as what it seems to be.
func (a *account) warning(p *policy.Policy, seesRoles bool) string {
	knownRobot := a.App || a.in(p.Bots...)
	robot := knownRobot || robotName.MatchString(a.Login)
	switch {
	case a.in(p.Reapers...):
	case a.noticed, a.marked && robot:
		return "marks items as stale, like an earlier reaper; list it under reapers to carry on from its work"
	case robot && !knownRobot:
		return "looks like a robot, and what it does keeps items fresh; if it is one, list it under bots"
	case !seesRoles && !robot && a.triaged != "" && a.spoke && !p.IsMaintainer(a.Actor):
		return "sets " + a.triaged + ", but GitHub shows this token no membership; " +
			"if it is a maintainer, list it under maintainers"
	}
	return ""
}

// tryRoles asks for one person's role in each inspected repository, and returns the first failure.
// It takes someone who was seen, since GitHub's reply about no user shows nothing.
func (e *Examination) tryRoles(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(e.seen.accounts)) {
		if a := e.seen.accounts[name]; !a.App && len(e.repos) > 0 {
			for _, repo := range e.repos {
				if _, err := e.client.Role(ctx, repo.Name, a.Login); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return errNobody
}

var errNobody = errors.New("there is nobody whose role could be tried")

func (e *Examination) checkRoles() []Result {
	switch refused := errors.Is(e.roleErr, tracker.ErrNoRoles); {
	case e.roleErr == nil:
		return one(OK, roles, "can be seen in %s, so a maintainer whose membership is private is known", e.inspected())
	case errors.Is(e.roleErr, errNobody):
		return one(Skipped, roles, "%v", e.roleErr)
	case refused && len(e.sweep.Policy.Maintainers) > 0:
		return one(OK, roles, "cannot be seen, so membership and the policy's maintainers decide")
	case refused:
		return one(Warning, roles, "%v, so a private member looks like an outsider; "+
			"use a workflow's token or an App, or list such people under maintainers", e.roleErr)
	}
	return one(Warning, roles, "a role could not be read: %v; try again", e.roleErr)
}

func (e *Examination) checkAccounts() (results []Result) {
	all := e.seen.accounts
	for _, name := range slices.Sorted(maps.Keys(all)) {
		warning := all[name].warning(e.sweep.Policy, e.roleErr == nil)
		if warning != "" && !all[name].in(e.seen.survey.Self) {
			results = append(results, Result{Warning, accounts, name + " " + warning})
		}
	}
	const sound = "none looks like an unlisted robot, maintainer or earlier reaper"
	return append(capped(results), Result{OK, accounts, sound})
}
