package github

import "sync"

// A dial is how much one kind of request asks for. It halves when GitHub cannot
// answer in time, and doubles again after a spell of success.
type dial struct {
	mu        sync.Mutex
	most, now int
	successes int
}

func newDial(most int) *dial { return &dial{most: most, now: most} }

func (d *dial) size() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.now
}

// turn calls try with ever smaller sizes while GitHub finds the request too
// heavy. try returns how much it really asked for.
func (d *dial) turn(try func(size int) (asked int, err error)) error {
	const successesToGrow = 25
	for size := d.size(); ; {
		asked, err := try(size)
		remedy, _ := remedyOf(err)
		tooHeavy := remedy == askForLess && asked > 1
		d.mu.Lock()
		if tooHeavy {
			d.now, d.successes = min(d.now, asked/2), 0
		} else if d.successes++; d.successes >= successesToGrow {
			d.now, d.successes = min(d.most, 2*d.now), 0
		}
		size = d.now
		d.mu.Unlock()
		if !tooHeavy {
			return err
		}
	}
}
