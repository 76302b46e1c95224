package github

import "sync"

// GitHub charges extra for a request that times out, so a size that has failed
// again is tried ever more seldom. A passing fault is soon forgotten.
const leastPatience, mostPatience = 2, 64

// A dial is how much one kind of request asks for. It halves when GitHub cannot
// answer in time, and doubles again after a spell of success.
type dial struct {
	most int

	mu        sync.Mutex
	now       int
	successes int
	patience  int  // successes that it takes to grow
	grown     bool // since the last failure
}

func newDial(most int) *dial { return &dial{most: most, now: most, patience: leastPatience} }

func (d *dial) size() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.now
}

// turn calls try with ever smaller sizes while GitHub finds the request too
// heavy. try returns how much it really asked for.
func (d *dial) turn(try func(size int) (asked int, err error)) error {
	for size := d.size(); ; {
		asked, err := try(size)
		if err == nil {
			d.succeed()
		}
		if remedyOf(err) != askForLess || asked <= 1 {
			return err
		}
		// A small request that fails says little about large ones, so the dial itself only halves.
		d.shrink(size / 2)
		size = asked / 2
	}
}

func (d *dial) succeed() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.successes++; d.successes >= d.patience && d.now < d.most {
		d.now, d.successes, d.grown = min(d.most, 2*d.now), 0, true
	}
}

func (d *dial) shrink(to int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.grown {
		d.patience = min(mostPatience, 4*d.patience)
	}
	d.now, d.successes, d.grown = min(d.now, to), 0, false
}
