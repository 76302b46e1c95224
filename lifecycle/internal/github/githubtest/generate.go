package githubtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An Organisation describes one for [Server.Generate] to make up.
type Organisation struct {
	Login        string
	Repos, Items int // the items are open ones
	Seed         uint64
}

// Due counts the items that the 90/30/30 policy has a step for.
type Due struct{ Stale, Rotten, Close, Revive, Freeze int }

// Total returns the number of items that are due.
func (d Due) Total() int { return d.Stale + d.Rotten + d.Close + d.Revive + d.Freeze }

// Generate adds an organisation on which the 90/30/30 policy has run every day
// until yesterday, so that about one item in a hundred is due. The nth
// repository has an nth of the items of the first. Three items in ten are pull
// requests, and for every ten open items there is a closed one.
func (s *Server) Generate(org Organisation) Due {
	s.mu.Lock()
	g := &generator{Rand: rand.New(rand.NewPCG(org.Seed, 0)), now: time.Now(), reaper: s.viewer}
	s.mu.Unlock()
	shares := 0.0
	for n := range org.Repos {
		shares += 1 / float64(n+1)
	}
	left := org.Items
	for n := org.Repos; n > 0; n-- {
		repo := s.Repo(fmt.Sprintf("%s/sample-%d", org.Login, n)).AddLabels(staleLabel, rottenLabel, frozenLabel)
		count := int(float64(org.Items) / shares / float64(n))
		if n == 1 {
			count = left
		}
		left -= count
		for range count {
			g.openItem(repo)
		}
		for range count / 10 {
			idle := g.between(0, 365)
			g.talk(repo, idle).Close(Member("maya"), g.ago(idle))
		}
	}
	return g.due
}

const (
	staleLabel  = "lifecycle/stale"
	rottenLabel = "lifecycle/rotten"
	frozenLabel = "lifecycle/frozen"
)

// sampleText is about as long as a real comment.
var sampleText = strings.Repeat("This is sample text that stands in for what someone wrote. ", 5)

type generator struct {
	*rand.Rand
	now    time.Time
	reaper Actor
	due    Due
}

func (g *generator) between(least, most float64) float64 { return least + g.Float64()*(most-least) }

func (g *generator) ago(days float64) time.Time {
	return g.now.Add(-time.Duration(days * float64(day)))
}

func (g *generator) person() Actor { return User(fmt.Sprintf("user-%d", g.IntN(500))) }

// openItem keeps half a day clear of every deadline, so that the counts hold however long a test takes.
func (g *generator) openItem(repo *Repo) {
	switch lot := g.IntN(1000); {
	case lot < 4:
		g.due.Stale++
		g.talk(repo, 90.5)
	case lot < 6:
		g.due.Rotten++
		g.stale(repo, 30.5)
	case lot < 8:
		g.due.Close++
		g.rotten(repo, 30.5)
	case lot < 9:
		g.due.Revive++
		g.stale(repo, g.between(2, 29)).Comment(g.person(), g.ago(0.5), sampleText)
	case lot < 10:
		g.due.Freeze++
		g.talk(repo, g.between(2, 89)).Comment(g.person(), g.ago(0.5), "/lifecycle frozen")
	case lot < 110:
		idle := g.between(1, 700)
		g.talk(repo, idle).Label(Member("maya"), g.ago(idle), frozenLabel)
	case lot < 230:
		g.rotten(repo, g.between(1, 29.5))
	case lot < 380:
		g.stale(repo, g.between(1, 29.5))
	default:
		g.talk(repo, g.between(0, 89.5))
	}
}

// talk opens an item on which people last acted that many days ago.
func (g *generator) talk(repo *Repo, idle float64) *Item {
	remarks := 1 + int(g.ExpFloat64()*4)
	gap, pull := g.between(0.5, 10), g.IntN(10) < 3
	open, opened := repo.Issue, g.ago(idle+gap*float64(remarks))
	if pull {
		open = repo.Pull
	}
	item := open(g.person(), opened).Describe("A sample title of the usual length", sampleText).
		Label(Member("maya"), opened, fmt.Sprintf("area/%d", g.IntN(20)))
	for left := remarks - 1; left > 0; left-- {
		switch at, lot := g.ago(idle+gap*float64(left)), g.IntN(6); {
		case lot == 0:
			item.Comment(Bot("ci"), at, sampleText)
		case lot == 1 && pull:
			item.Push(at)
		case lot == 2 && pull:
			item.Review(Member("maya"), at, Remarked, sampleText).Reply(0, Member("maya"), at, sampleText)
		default:
			item.Comment(g.person(), at, sampleText)
		}
	}
	return item.Comment(g.person(), g.ago(idle), sampleText)
}

func (g *generator) stale(repo *Repo, since float64) *Item {
	return g.talk(repo, since+90).MarkStale(g.reaper, g.ago(since))
}

func (g *generator) rotten(repo *Repo, since float64) *Item {
	return g.stale(repo, since+30).MarkRotten(g.reaper, g.ago(since))
}

// MarkStale leaves what a run under the 90/30/30 policy does: the label and its notice.
func (i *Item) MarkStale(reaper Actor, at time.Time) *Item {
	return i.Label(reaper, at, staleLabel).Comment(reaper, at, i.notice("step=stale wait=30d close=60d"))
}

// MarkRotten is [Item.MarkStale] for the next step.
func (i *Item) MarkRotten(reaper Actor, at time.Time) *Item {
	return i.Label(reaper, at, rottenLabel).Unlabel(reaper, at, staleLabel).
		Comment(reaper, at, i.notice("step=rotten wait=30d close=30d"))
}

// Reap is [Item.MarkStale] for the last step: the closing notice, and the close.
func (i *Item) Reap(reaper Actor, at time.Time) *Item {
	return i.Comment(reaper, at, i.notice("step=close")).Close(reaper, at)
}

func (i *Item) notice(keys string) string {
	if i.pull != nil {
		keys += " head=" + i.Head()[:12]
	}
	return sampleText + "\n\n<!-- reaper:v1 " + keys + " -->"
}
