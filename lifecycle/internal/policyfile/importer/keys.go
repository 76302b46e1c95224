package importer

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A key is one setting of a step, such as stale.label.
type key struct {
	step topic
	name string
}

// keys holds the settings of a rule, in YAML.
type keys map[key]string

var keyOrder = []string{"after", "label", "by", "reason", "delete-branch", "add-labels", "remove-labels", "message"}

// builtinKeys are those of a policy that says nothing, but for the waits, which are always printed.
var builtinKeys = spared.keys()

func (t *treatment) keys() keys {
	// An empty list or message is spelt out, so that a rule can undo an inherited one.
	list := func(names []string) string { return cmp.Or(quoteList(names), "[]") }
	message := func(text string) string { return cmp.Or(quoteMessage(text), `""`) }
	reason := "not-planned"
	if t.completed {
		reason = "completed"
	}
	return keys{
		{aboutStale, "after"}:         t.stale.String(),
		{aboutStale, "label"}:         quote(t.label),
		{aboutStale, "remove-labels"}: list(t.staleRemoves),
		{aboutStale, "message"}:       message(t.staleMessage),

		{aboutClose, "after"}:         t.close.String(),
		{aboutClose, "reason"}:        reason,
		{aboutClose, "delete-branch"}: strconv.FormatBool(t.deleteBranch),
		{aboutClose, "add-labels"}:    list(t.closeAdds),
		{aboutClose, "message"}:       message(t.closeMessage),

		{aboutRevive, "by"}:            string(cmp.Or(t.reviveBy, lifecycle.ByAnyone)),
		{aboutRevive, "add-labels"}:    list(t.reviveAdds),
		{aboutRevive, "remove-labels"}: list(t.reviveRemoves),
		{aboutRevive, "message"}:       message(t.reviveMessage),
	}
}

// over returns the keys that a rule must state when it inherits others.
func (k keys) over(inherited keys) keys {
	own := maps.Clone(k)
	maps.DeleteFunc(own, func(name key, value string) bool { return name.name != "after" && value == inherited[name] })
	return own
}
