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
func (c *Courier) Push(ctx context.Context, repo *git.Repo, t Ticket, commit, ref string) error {
	if repo.UsesLFS() {
		if err := transfer(ctx, "push Git LFS files to "+t.Git, func() error { return repo.PushLFS(ctx, t.Git, commit) }); err != nil {
			return err
		}
	}
	return c.pushes.send(ctx, "push to "+t.Git, "+"+commit+":"+ref, func(refspecs ...string) error { return repo.Push(ctx, t.Git, refspecs...) })
}

// Fetch copies all of a job's refs, for a worker.
func (c *Courier) Fetch(ctx context.Context, repo *git.Repo, t Ticket) error {
	return c.fetch(ctx, repo, t, git.Want{Refspec: "+" + t.Refs() + "*:" + t.Refs() + "*"})
}

// fetchAttempts copies what workers have pushed to refs under a prefix.
func (c *Courier) fetchAttempts(ctx context.Context, repo *git.Repo, t Ticket, into string) error {
	return c.fetch(ctx, repo, t, git.Want{Refspec: "+" + t.Refs() + attempt + "*:" + into + attempt + "*", Shared: t.Order})
}

func (c *Courier) fetch(ctx context.Context, repo *git.Repo, t Ticket, want git.Want) error {
	return c.fetches.send(ctx, "fetch from "+t.Git, want, func(wants ...git.Want) error { return repo.Fetch(ctx, t.Git, wants...) })
}

// drop has the next push delete a ref, since each push is slower for every ref that the remote has. Until then, the ref
// spares that push the history that it holds.
func (c *Courier) drop(ref string) { c.pushes.add(":" + ref) }

// FetchLFS gets the contents of the Git LFS files of some commits.
func (t Ticket) FetchLFS(ctx context.Context, repo *git.Repo, commits ...string) error {
	return transfer(ctx, "fetch Git LFS files from "+t.Git, func() error { return repo.FetchLFS(ctx, t.Git, commits...) })
}

// Grace returns a context for a job's last transfer. That goes on when the job is stopped, but a remote that hangs can't keep it for good.
func (t Ticket) Grace(parent, stop context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	unhook := context.AfterFunc(stop, func() { time.AfterFunc(t.LostAfter, cancel) })
	return ctx, func() { unhook(); cancel() }
}

// lane lets one transfer run at a time.
type lane[T any] struct {
	turn gate.Gate

	mu   sync.Mutex
	next *load[T]
}

// load is the refs that go together. tried and sent belong to whoever has the turn.
type load[T any] struct {
	refs        []T
	tried, sent bool
}

func (l *lane[T]) add(ref T) *load[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next = &load[T]{}
	}
	l.next.refs = append(l.next.refs, ref)
	return l.next
}

// send carries a ref with the others that wait. If that fails, each goes by itself, so that one's fault isn't another's.
func (l *lane[T]) send(ctx context.Context, what string, ref T, carry func(...T) error) error {
	load := l.add(ref)
	release, err := l.turn.Take(ctx)
	if err != nil {
		return fmt.Errorf("cannot %s: %w", what, err)
	}
	if !load.tried {
		l.mu.Lock()
		l.next = nil
		l.mu.Unlock()
		load.tried, load.sent = true, carry(load.refs...) == nil
	}
	sent := load.sent
	if release(); sent {
		return nil
	}
	return transfer(ctx, what, func() error { return carry(ref) })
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
