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

func turnOf(e *item.Event, it *item.Item) int {
	switch kind := e.Type.Activity(); {
	case e.Type == item.Opened:
		return opened
	case givesCommand(e.Text), e.AsksChanges, e.OpensThread, e.Text.Question.Asks(it):
		return askedOrCommanded
	case kind == item.Comments, kind == item.Reviews:
		return spoke
	}
	return acted
}

// A participant is what one item shows of an account.
type participant struct {
	item.Actor
	turn                    int
	commands, closes, leads bool
	follows                 bool // it has acted since a notice or a close
}

func (who *participant) add(e *item.Event, it *item.Item, follows bool) {
	turn := turnOf(e, it)
	who.Member, who.Role, who.turn = who.Member || e.Actor.Member, cmp.Or(who.Role, e.Actor.Role), min(who.turn, turn)
	who.commands, who.follows = who.commands || givesCommand(e.Text), who.follows || follows
	who.closes = who.closes || slices.ContainsFunc(e.Text.Commands, item.Command.Closes)
	who.leads = who.leads || turn == askedOrCommanded || e.Type == item.Approved || e.Text.Approves ||
		turn == spoke && it.Closed && follows
}

// participants returns the people who have acted on the item, in their turns.
func participants(it *item.Item) (all []*participant) {
	byLogin := map[string]*participant{}
	add := func(e *item.Event, follows bool) {
		login := strings.ToLower(e.Actor.Login)
		if login == "" || e.Actor.App || e.Spam {
			return
		}
		if byLogin[login] == nil {
			byLogin[login] = &participant{Actor: e.Actor, turn: acted}
			all = append(all, byLogin[login])
		}
		byLogin[login].add(e, it, follows)
	}
	add(&item.Event{Type: item.Opened, Actor: it.Author, Text: it.Description}, false)
	first := slices.IndexFunc(it.Events, isNoticeOrClose)
	for n := range slices.Backward(it.Events) {
		add(&it.Events[n], first >= 0 && n > first)
	}
	slices.SortStableFunc(all, func(a, b *participant) int { return a.turn - b.turn })
	return all
}

func isNoticeOrClose(e item.Event) bool { return e.Text.Marker != nil || e.Type == item.WasClosed }

func givesCommand(said item.Text) bool { return said.Commands != nil || said.LooseReopen }

// Candidates returns the accounts whose roles could matter to any policy that has the same bots and maintainers.
func Candidates(p *policy.Policy, it *item.Item) []Candidate { return candidates(p, it, true) }

// CandidatesFor returns those whose roles could matter to this policy's decision.
func CandidatesFor(p *policy.Policy, it *item.Item) []Candidate {
	everyone := GoesByMaintainers(p)
	// Under any policy, a role may matter to a command, and to what answers a notice or a close.
	mayMatter := func(e item.Event) bool { return givesCommand(e.Text) || isNoticeOrClose(e) }
	if !everyone && !givesCommand(it.Description) && !slices.ContainsFunc(it.Events, mayMatter) {
		return nil
	}
	return candidates(p, it, everyone)
}

// GoesByMaintainers reports whether the policy's selectors or clocks tell a maintainer from anyone else.
func GoesByMaintainers(p *policy.Policy) bool {
	return p.AnySelector(testsRole) || p.AnyRule(func(r *policy.Rule) bool { return !r.Hears(policy.Anyone) })
}

// IgnoresByRole reports whether someone's role can make an item one to ignore.
func IgnoresByRole(p *policy.Policy) bool { return slices.ContainsFunc(p.Ignore, testsRole) }

func testsRole(s policy.Selector) bool {
	return s.WaitingOn != "" || s.Approved != nil || s.OpenedBy != ""
}

func candidates(p *policy.Policy, it *item.Item, everyone bool) (found []Candidate) {
	places := mostCandidates
	for _, who := range participants(it) {
		plain, otherwise := item.Actor{Login: who.Login}, item.Triager
		if who.Member {
			otherwise = item.Reader // which matters only to a /close
		}
		mayMatter := everyone || who.commands || who.follows
		if !mayMatter || who.Member && !who.closes || p.IsBot(plain) || p.IsMaintainer(plain) {
			continue
		}
		// A role that is known keeps its place, so that no answer lets a further account in.
		if places--; places >= 0 && who.Role == "" {
			found = append(found, Candidate{who.Login, otherwise, who.leads})
		}
	}
	return found
}

// LackedRoles returns the candidates whose other role would change an answer about the item.
// It tries each by itself, and then the rest together. changes is given the item with those roles.
func LackedRoles(it *item.Item, candidates []Candidate, changes func(item.Item) bool) (lacked []Candidate) {
	matter := func(some ...Candidate) bool {
		return changes(it.WithRoles(func(login string) item.Role {
			for _, c := range some {
				if strings.EqualFold(c.Login, login) {
					return c.Otherwise
				}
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
	same := func(w, v Write) bool { return w.Same(v) && (w.Body == v.Body || w.Marker() == v.Marker()) }
	return d.Action == other.Action && d.Unsettled == other.Unsettled &&
		(d.Action == item.None || d.Rule == other.Rule && slices.EqualFunc(d.Writes, other.Writes, same))
}
