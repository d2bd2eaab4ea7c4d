// Package gate has a mutex that can be waited for with a context.
package gate

import (
	"context"
	"sync"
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
