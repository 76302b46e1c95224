package step

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// mostCandidates is how many accounts of one item may have their roles asked. The rest go by membership.
const mostCandidates = 20

// A Candidate is an account whose role is not known, and goes by its membership until it is.
type Candidate struct {
	Login string
	// Otherwise is the role that would show the membership to mislead.
	Otherwise item.Role
	// Leads says that it did what maintainers do: it asked, gave a command, reviewed, or spoke after a close.
	Leads bool
}

// The turns in which an item's accounts become candidates. Within each, the latest to act goes first.
const (
	opened = iota
	askedOrCommanded
	spoke
	acted
)

// A participant is what one item shows of an account.
type participant struct {
	item.Actor
	turn                              int
	commands, closes, follows, judges bool // follows is for an act after a notice or a close
}

func participants(it *item.Item) (all []*participant) {
	byLogin := map[string]*participant{}
	note := func(a item.Actor, said item.Text, turn int) *participant {
		login := strings.ToLower(a.Login)
		if byLogin[login] == nil {
			byLogin[login] = &participant{Actor: a, turn: turn}
			all = append(all, byLogin[login])
		}
		who := byLogin[login]
		who.Member, who.Role, who.turn = who.Member || a.Member, cmp.Or(who.Role, a.Role), min(who.turn, turn)
		who.commands = who.commands || givesCommand(said)
		who.closes = who.closes || slices.ContainsFunc(said.Commands, item.Command.Closes)
		return who
	}
	first := slices.IndexFunc(it.Events, func(e item.Event) bool { return e.Text.Marker != nil || e.Type == item.WasClosed })
	for n, e := range slices.Backward(it.Events) {
		if e.Actor.App || e.Spam {
			continue
		}
		turn := acted
		if givesCommand(e.Text) || e.AsksChanges || e.OpensThread || e.Text.Question.Asks(it) {
			turn = askedOrCommanded
		} else if kind := e.Type.Activity(); kind == item.Comments || kind == item.Reviews {
			turn = spoke
		}
		who := note(e.Actor, e.Text, turn)
		who.follows = who.follows || first >= 0 && n > first
		who.judges = who.judges || turn == askedOrCommanded || e.Type == item.Approved || e.Text.Approves ||
			turn == spoke && it.Closed && n > first
	}
	if !it.Author.App {
		note(it.Author, it.Description, opened)
	}
	slices.SortStableFunc(all, func(a, b *participant) int { return a.turn - b.turn })
	return all
}

func givesCommand(said item.Text) bool { return said.Commands != nil || said.LooseReopen }

// Candidates returns the accounts whose roles could matter to any policy that has the same bots and maintainers.
func Candidates(p *policy.Policy, it *item.Item) []Candidate { return candidates(p, it, true) }

// CandidatesFor returns those whose roles could matter to this policy's decision.
func CandidatesFor(p *policy.Policy, it *item.Item) []Candidate {
	everyone := GoesByMaintainers(p)
	// Under any policy, a role may matter to a command, and to what answers a notice or a close.
	mayMatter := func(e item.Event) bool {
		return givesCommand(e.Text) || e.Text.Marker != nil || e.Type == item.WasClosed
	}
	if !everyone && !givesCommand(it.Description) && !slices.ContainsFunc(it.Events, mayMatter) {
		return nil
	}
	return candidates(p, it, everyone)
}

// GoesByMaintainers reports whether the policy's selectors or clocks tell a maintainer from anyone else.
func GoesByMaintainers(p *policy.Policy) bool {
	return p.AnySelector(func(s policy.Selector) bool { return s.WaitingOn != "" || s.Approved != nil || s.OpenedBy != "" }) ||
		p.AnyRule(func(r *policy.Rule) bool { return !r.Hears(policy.Anyone) })
}

func candidates(p *policy.Policy, it *item.Item, everyone bool) (found []Candidate) {
	places := mostCandidates
	for _, who := range participants(it) {
		plain, otherwise := item.Actor{Login: who.Login}, item.Triager
		if who.Member {
			otherwise = item.Reader // which matters only to a /close
		}
		if who.Login == "" || p.IsBot(plain) || p.IsMaintainer(plain) || who.Member && !who.closes ||
			!everyone && !who.commands && !who.follows {
			continue
		}
		// A role that is known keeps its place, so that no answer lets a further account in.
		if places--; places >= 0 && who.Role == "" {
			found = append(found, Candidate{who.Login, otherwise, who.judges})
		}
	}
	return found
}

// LackedRoles returns the candidates whose other role would change an answer about the item.
// It tries each by itself, and then the rest together. changes is given the item with those roles.
func LackedRoles(it *item.Item, candidates []Candidate, changes func(item.Item) bool) (lacked []Candidate) {
	matter := func(some ...Candidate) bool {
		return changes(it.WithRoles(func(login string) item.Role {
			if i := slices.IndexFunc(some, func(c Candidate) bool { return strings.EqualFold(c.Login, login) }); i >= 0 {
				return some[i].Otherwise
			}
			return ""
		}))
	}
	var rest []Candidate
	for _, c := range candidates {
		if matter(c) {
			lacked = append(lacked, c)
		} else {
			rest = append(rest, c)
		}
	}
	if len(rest) > 1 && matter(rest...) {
		return append(lacked, rest...)
	}
	return lacked
}

// SameStep reports whether two decisions about one item would have a run do the same.
func (d *Decision) SameStep(other *Decision) bool {
	return d.Action == other.Action && d.Unsettled == other.Unsettled &&
		(d.Action == item.None || d.Rule == other.Rule && slices.EqualFunc(d.Writes, other.Writes, Write.Same))
}
