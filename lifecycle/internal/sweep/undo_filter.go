package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
)

// CheckNames refuses a name that no rule or reminder has, in the policy or in the reports.
// Where repositories have files of their own, only a plan can tell.
func CheckNames(only undo.Filter, p *policy.Policy, reports ...*result.Report) error {
	if p.RepoFile != "" {
		return nil
	}
	return unknownName(only, policyfile.Variants(p), rulesIn(reports))
}

// checkNames does the same once the repositories' own files are read.
func (p *Plan) checkNames(only undo.Filter, reported []string) {
	if p.sweep.Policy.RepoFile == "" || p.Stopped != nil {
		return
	}
	policies := policyfile.Variants(p.sweep.Policy)
	for _, own := range p.policies.byRepo {
		policies = append(policies, own)
	}
	if err := unknownName(only, policies, reported); err != nil {
		p.Report.Errors, p.Report.Complete = append(p.Report.Errors, result.ProblemOf("", err)), false
	}
}

func rulesIn(reports []*result.Report) (names []string) {
	for _, r := range reports {
		for _, it := range r.Items {
			if it.Action != item.None && !slices.Contains(names, it.Rule) {
				names = append(names, it.Rule)
			}
		}
	}
	return names
}

func unknownName(only undo.Filter, policies []*policy.Policy, reported []string) error {
	known := slices.Clone(reported)
	for _, p := range policies {
		known = append(known, p.Default.Name)
		for _, r := range p.Rules {
			known = append(known, r.Name)
		}
		for _, r := range p.Reminders {
			known = append(known, r.Name)
		}
	}
	slices.Sort(known)
	known = slices.DeleteFunc(slices.Compact(known), func(name string) bool { return name == "" })
	for _, name := range only.Names {
		if !glob.Listed(known, name) {
			return fmt.Errorf("--rule: no rule or reminder is named %q; choose from %s, "+
				"or give the policy that the run had", name, strings.Join(known, ", "))
		}
	}
	return nil
}
