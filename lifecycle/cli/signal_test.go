package cli

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"
)

func TestASignalEndsAStuckCommandUnlessItWrites(t *testing.T) {
	for writes, want := range map[bool]time.Duration{false: time.Second, true: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			ctx, signal := context.WithCancel(t.Context())
			stuck := &cobra.Command{Run: func(*cobra.Command, []string) {
				writing.Store(writes)
				signal()
				time.Sleep(time.Hour)
			}}
			stuck.SetArgs([]string{})
			start := time.Now()
			err := execute(ctx, stuck)
			if took := time.Since(start); took != want || errors.As(err, new(incomplete)) == writes {
				t.Errorf("with writes %v, it ended after %v with %v", writes, took, err)
			}
			time.Sleep(time.Hour)
		})
	}
}
