package remote

import (
	"context"
	"fmt"
	"sync"
	"time"

	"cdg/internal/gate"
	"cdg/internal/git"
)

// Courier carries jobs' refs between one repository and one remote. A transfer costs half a dozen processes whatever it
// holds, so all that come while one is under way go together in the next. The zero Courier is ready for use.
type Courier struct {
	pushes  lane[string]
	fetches lane[git.Want]
}

// Push points a ref of the remote at a parcel.
func (c *Courier) Push(ctx context.Context, repo *git.Repo, t Ticket, p Packed, ref string) error {
	if p.lfs {
		if err := transfer(ctx, "push Git LFS files to "+t.Git, func() error { return repo.PushLFS(ctx, t.Git, p.Commit) }); err != nil {
			return err
		}
	}
	return c.pushes.send(ctx, t, "push to", "+"+p.Commit+":"+ref, func(refspecs ...string) error { return repo.Push(ctx, t.Git, refspecs...) })
}

// Fetch copies all of a job's refs, for a worker.
func (c *Courier) Fetch(ctx context.Context, repo *git.Repo, t Ticket) error {
	return c.fetch(ctx, repo, t, git.Want{Refspec: "+" + t.Refs() + "*:" + t.Refs() + "*"})
}

// fetchAttempts copies what workers have pushed to refs under a prefix.
func (c *Courier) fetchAttempts(ctx context.Context, repo *git.Repo, t Ticket, into string) error {
	return c.fetch(ctx, repo, t, git.Want{Refspec: t.attemptsInto(into), Shared: t.Order})
}

func (c *Courier) fetch(ctx context.Context, repo *git.Repo, t Ticket, want git.Want) error {
	return c.fetches.send(ctx, t, "fetch from", want, func(wants ...git.Want) error { return repo.Fetch(ctx, t.Git, wants...) })
}

// drop has the next push delete a ref, since each push is slower for every ref that the remote has. Until then, the ref
// spares that push the history that it holds.
func (c *Courier) drop(ref string) { c.pushes.add(":" + ref) }

// Grace returns a context for a job's last transfer. That goes on when the job is stopped, but a remote that hangs can't keep it for good.
func (t Ticket) Grace(parent, stop context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	unhook := context.AfterFunc(stop, func() { time.AfterFunc(t.LostAfter, cancel) })
	return ctx, func() { unhook(); cancel() }
}

// lane lets one transfer run at a time, unless that one is slow.
type lane[T any] struct {
	turn gate.Gate

	mu   sync.Mutex
	next *load[T]
}

// load is the refs that go together. sent is set before done is closed.
type load[T any] struct {
	refs []T
	sent bool
	done chan struct{}
}

func (l *lane[T]) add(ref T) *load[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next = &load[T]{done: make(chan struct{})}
	}
	l.next.refs = append(l.next.refs, ref)
	return l.next
}

// claim reports whether the caller is the one to carry a load, which nothing joins from then on.
func (l *lane[T]) claim(load *load[T]) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next != load {
		return false
	}
	l.next = nil
	return true
}

// send carries a ref with the others that wait. If that fails, each goes by itself, so that one's fault isn't another's.
func (l *lane[T]) send(ctx context.Context, t Ticket, verb string, ref T, carry func(...T) error) error {
	load := l.add(ref)
	if release, err := l.turn.TakeFor(ctx, t.LostAfter/3); err == nil {
		if l.claim(load) {
			load.sent = carry(load.refs...) == nil
			close(load.done)
		}
		release()
	}
	select {
	case <-load.done:
		if load.sent {
			return nil
		}
	case <-ctx.Done():
	}
	return transfer(ctx, verb+" "+t.Git, func() error { return carry(ref) })
}

// transfer tries three times: a fetch fails if it meets a worktree that is being added, and networks drop connections.
func transfer(ctx context.Context, what string, try func() error) (err error) {
	for tries := range 3 {
		time.Sleep(time.Duration(tries) * 200 * time.Millisecond)
		if err = try(); err == nil {
			return nil
		} else if ctx.Err() != nil {
			break
		}
	}
	return fmt.Errorf("cannot %s: %w", what, err)
}
