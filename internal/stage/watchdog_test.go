package stage

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestATimeoutStandsStillWhileAPersonIsAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, end := context.WithCancelCause(t.Context())
		defer end(nil)
		w := newWatchdog(10*time.Minute, 7*time.Minute, end)
		time.Sleep(6 * time.Minute)
		w.pause()
		time.Sleep(24 * time.Hour)
		w.resume()
		if time.Sleep(3 * time.Minute); ctx.Err() != nil {
			t.Fatalf("after 9 minutes of work: %v", context.Cause(ctx))
		}
		if time.Sleep(2 * time.Minute); ctx.Err() == nil {
			t.Fatal("the turn goes on after 11 minutes of work")
		}
	})
}
