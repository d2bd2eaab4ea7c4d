package engine

import (
	"context"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"

	"cdg/internal/project"
)

// watchLock reports changes to the lock file: an engine has started, or the project's folder is gone.
// It watches that file alone, since on macOS a watch on its folder would open the database and so drop SQLite's locks.
// Where the system has no watch to spare, it reports once a second.
func watchLock(ctx context.Context, p *project.Project) <-chan struct{} {
	changed := make(chan struct{}, 1)
	var events <-chan fsnotify.Event
	var ticks <-chan time.Time
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		context.AfterFunc(ctx, func() { _ = watcher.Close() })
		events, err = watcher.Events, watcher.Add(p.EngineLock())
	}
	if err != nil {
		ticks = time.Tick(time.Second)
	}
	go func() {
		for ctx.Err() == nil {
			select {
			case <-events:
			case <-ticks:
			case <-ctx.Done():
			}
			signal(changed)
		}
	}()
	return changed
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Watch reports changes to the project's runs until ctx ends, whichever engine makes them. It starts none.
func Watch(ctx context.Context, p *project.Project) <-chan struct{} {
	changed := make(chan struct{}, 1)
	go func() {
		defer close(changed)
		if p.EnsureLocal() == nil {
			if lock, err := os.OpenFile(p.EngineLock(), os.O_RDONLY|os.O_CREATE, 0o600); err == nil {
				_ = lock.Close()
			}
		}
		for arrived := watchLock(ctx, p); ctx.Err() == nil; <-arrived {
			if c, err := Dial(ctx, p); err == nil {
				c.Changes(ctx, func() bool { signal(changed); return true })
			}
			signal(changed)
		}
	}()
	return changed
}
