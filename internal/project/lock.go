package project

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits for the lock that every change to the user's checkout holds. It
// excludes goroutines as well as processes, is not reentrant, and is released
// by unlock or by the end of the process.
func (p *Project) Lock(ctx context.Context) (unlock func(), err error) {
	if err := p.EnsureLocal(); err != nil {
		return nil, err
	}
	// flock(2) belongs to the open file, so one of its own for each call keeps goroutines apart.
	lock := flock.New(filepath.Join(p.Local(), "project.lock"))
	unlock = func() { _ = lock.Close() }
	if err := acquire(ctx, lock, unlock); err != nil {
		return nil, fmt.Errorf("cannot lock the project %s: %w", p.Root, err)
	}
	return unlock, nil
}

func acquire(ctx context.Context, lock *flock.Flock, unlock func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if ok, err := lock.TryLock(); ok || err != nil {
		return err
	}
	// Waiting in the kernel wakes at once, but can't be interrupted: a wait
	// that was given up goes on alone, and lets go as soon as it has the lock.
	locked := make(chan error)
	go func() {
		err := lock.Lock()
		select {
		case locked <- err:
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case err := <-locked:
		return err
	case <-ctx.Done():
		return fmt.Errorf("another cdg command holds it: %w", ctx.Err())
	}
}
