package cli

import (
	"context"
	"errors"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// digest is a plan that lists only what will close within some time.
func (a *app) digest(ctx context.Context, args []string, within time.Duration) error {
	j, err := a.newJob(args, false)
	if err != nil {
		return err
	}
	if j.Recent != 0 {
		j.close()
		return errors.New("--within does not go with --recent, which passes over the idle items that will close")
	}
	j.ExtraFacts = lifecycle.FactAssignees
	r, err := a.sweep(ctx, j)
	if err != nil {
		return err
	}
	r.KeepClosingWithin(within)
	return errors.Join(a.show(r), tellActions(r), verdict(r.Errors))
}
