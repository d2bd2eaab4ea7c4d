package logfile

import (
	"context"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Only the file is watched. On macOS, watching a folder opens every file in it,
// and closing those in local/ would drop this process's locks on the database.
// So two cases have no event, and need a look.
const (
	// lookUnwatched is for a log that is missing, or that the system won't watch.
	lookUnwatched = 100 * time.Millisecond
	// lookWatched is for a folder above the log that was moved away.
	lookWatched = 5 * time.Second
)

// follow writes new lines until ctx ends.
func (r *reader) follow(ctx context.Context) error {
	watch := &fsnotify.Watcher{}
	defer func() { unwatch(watch) }()
	for {
		// In this order, no line can slip between the reading and the waiting.
		ended := ctx.Err() != nil
		if watch.Events == nil && r.file != nil && !ended {
			watch = watchFile(r.path)
		}
		replaced := r.replaced()
		if err := r.advance(context.WithoutCancel(ctx), Query{}); err != nil {
			return err
		}
		if replaced {
			unwatch(watch)
			watch = &fsnotify.Watcher{}
			if err := r.open(); err != nil {
				return err
			}
			if r.file != nil {
				continue
			}
		}
		if ended {
			return nil
		}
		look := lookWatched
		if watch.Events == nil {
			look = lookUnwatched
		}
		select {
		case <-ctx.Done():
		case <-watch.Events:
		case <-watch.Errors: //nolint:errcheck // lost events call for the same look as any event
		case <-time.After(look):
		}
	}
}

// replaced reports whether the path no longer names the open file.
func (r *reader) replaced() bool {
	if r.file == nil {
		return true
	}
	open, _ := r.file.Stat()
	named, _ := os.Stat(r.path)
	return !os.SameFile(open, named)
}

// watchFile returns a Watcher with nil channels if the file can't be watched.
func watchFile(path string) *fsnotify.Watcher {
	watch, err := fsnotify.NewWatcher()
	if err != nil {
		return &fsnotify.Watcher{}
	}
	if err := watch.Add(path); err != nil {
		unwatch(watch)
		return &fsnotify.Watcher{}
	}
	return watch
}

func unwatch(watch *fsnotify.Watcher) {
	if watch.Events != nil {
		_ = watch.Close()
	}
}
