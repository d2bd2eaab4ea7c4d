// Package gate has a mutex that can be waited for with a context.
package gate

import (
	"context"
	"sync"
	"time"
)

// Gate lets one caller through at a time, in the order in which they came. The zero Gate is open.
type Gate struct {
	once sync.Once
	held chan struct{}
}

// Take waits for the caller's turn, which lasts until it calls release.
func (g *Gate) Take(ctx context.Context) (release func(), err error) {
	g.once.Do(func() { g.held = make(chan struct{}, 1) })
	select {
	case g.held <- struct{}{}:
		return func() { <-g.held }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// TakeFor is Take for a turn that also ends by itself after a while, so that one caller that hangs doesn't keep all the others.
func (g *Gate) TakeFor(ctx context.Context, longest time.Duration) (release func(), err error) {
	if release, err = g.Take(ctx); err != nil {
		return nil, err
	}
	once := sync.OnceFunc(release)
	timer := time.AfterFunc(longest, once)
	return func() { timer.Stop(); once() }, nil
}
