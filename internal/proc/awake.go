package proc

import (
	"context"
	"runtime"
	"time"
)

// KeepAwake keeps the machine from sleeping until release is called or we die.
// It does nothing where the system's program for that is missing or refuses.
// Neither it nor release blocks.
func KeepAwake(env []string) (release func()) {
	// Both last as long as cat does, and cat as long as we hold its input open.
	args := []string{"systemd-inhibit", "--what=sleep", "--who=cdg", "--why=Tasks are running", "cat"}
	if runtime.GOOS == "darwin" {
		args = []string{"caffeinate", "-i", "cat"}
	}
	ctx, release := context.WithCancel(context.Background())
	go func() {
		// Not at once, when the first tasks need the processors.
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		p, err := Start(Command{Args: args, Dir: "/", Env: env})
		if err != nil {
			return
		}
		defer p.End()
		select {
		case <-ctx.Done():
		case <-p.Exited():
		}
	}()
	return release
}
