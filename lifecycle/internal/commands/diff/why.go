package diff

import (
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// why names the part of the policy that gives an item another fate.
func (r *reading) why(it *item.Item, c *result.ChangedItem) string {
	switch {
	case !r.old.sweeps(it):
		return "its repository is now swept"
	case !r.new.sweeps(it):
		return "its repository is no longer swept"
	}
	was, is := r.old.selection(it, r.now), r.new.selection(it, r.now)
	for _, spared := range []struct {
		as      string
		was, is *policy.Selector
	}{{"ignored", was.Ignored, is.Ignored}, {"exempt", was.Exempt, is.Exempt}} {
		switch {
		case spared.was == nil && spared.is != nil:
			return "now " + spared.as + ": " + spared.is.String()
		case spared.was != nil && spared.is == nil:
			return "no longer " + spared.as + ": " + spared.was.String()
		}
	}
	if was.Rule.Name != is.Rule.Name {
		return fmt.Sprintf("rule %q in place of rule %q", is.Rule.Name, was.Rule.Name)
	}
	return withinRule(was.Rule, is.Rule, c)
}

func withinRule(was, is *policy.Rule, c *result.ChangedItem) string {
	differences := policyfile.Differences(*was, *is)
	reminds := func(f result.Fate) bool { return f.Action == item.Remind || f.Next.Action == item.Remind }
	switch {
	case differences != nil:
		return fmt.Sprintf("rule %q has changed: %s", is.Name, strings.Join(differences, " "))
	case reminds(c.Before) || reminds(c.After):
		return fmt.Sprintf("the reminders have changed, and rule %q has not", is.Name)
	}
	return fmt.Sprintf("rule %q is the same, so it is another key, such as bots, commands or a selector "+
		"that fits the item earlier or later", is.Name)
}

func (s side) selection(it *item.Item, now time.Time) policy.Selection {
	h := history.Read(s.policies.For(it.Repo), *it, now)
	defer h.Release()
	return h.Selection
}
