package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cdg/internal/git"
	"cdg/internal/run"
)

// format changes with anything that a worker and an engine must agree on.
const format = 1

const parcelFile = "cdg-job.json"

// Parcel travels through the Git remote, as a commit of one file whose parent is the work's checkpoint.
type Parcel struct {
	Format int
	// Order is set on the way out. On the way back, Outcome is a checkpoint's, or with Final the job's.
	Order   *run.Order `json:",omitempty"`
	Outcome run.Outcome
	Final   bool
	// Lines are those that no Report has delivered.
	Lines
}

func (p *Parcel) work() *run.Work {
	if p.Order != nil {
		return &p.Order.Work
	}
	return &p.Outcome.Work
}

// Write commits the parcel.
func (p Parcel) Write(ctx context.Context, repo *git.Repo) (string, error) {
	p.Format = format
	text, err := json.Marshal(p)
	if err != nil {
		return "", err
	}
	blob, err := repo.WriteBlob(ctx, text, "")
	if err != nil {
		return "", err
	}
	tree, err := repo.WriteTree(map[string]git.Entry{parcelFile: {Mode: git.ModeFile, ID: blob}})
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, git.NewCommit{Tree: tree, Parents: []string{p.work().Checkpoint}, Message: "A job of cdg", Anonymous: true})
}

// Read returns the parcel in a commit.
func Read(repo *git.Repo, commit string) (p Parcel, err error) {
	c, err := repo.ReadCommit(commit)
	if err != nil {
		return p, err
	}
	text, err := repo.ReadFile(c.Tree, parcelFile)
	if err := errors.Join(err, json.Unmarshal(text, &p)); err != nil {
		return Parcel{}, fmt.Errorf("cannot read the job in %s: %w", git.Short(commit), err)
	}
	if p.Format != format || len(c.Parents) != 1 {
		return Parcel{}, fmt.Errorf("cannot read the job in %s: cdg and cdg-worker are of different versions", git.Short(commit))
	}
	p.work().Checkpoint = c.Parents[0]
	return p, nil
}

func runRefs(key string) string { return run.PrivateRoot + "jobs/" + key + "/" }

// Refs is the prefix of the job's refs.
func (t Ticket) Refs() string { return runRefs(t.Key) + t.Token + "/" }

// AttemptRef is the ref that one attempt alone writes.
func (t Ticket) AttemptRef(attempt int) string { return t.Refs() + "attempt-" + strconv.Itoa(attempt) }

// Push points a ref of the remote at a commit.
func (t Ticket) Push(ctx context.Context, repo *git.Repo, commit, ref string) error {
	return t.transfer(ctx, "push to", func() error { return repo.Push(ctx, t.Git, "+"+commit+":"+ref) })
}

// Fetch copies the job's refs to others under a prefix.
func (t Ticket) Fetch(ctx context.Context, repo *git.Repo, into string) error {
	return t.transfer(ctx, "fetch from", func() error { return repo.Fetch(ctx, t.Git, "+"+t.Refs()+"*:"+into+"*") })
}

// Latest returns the last attempt among the refs that were fetched into a prefix, if any has pushed.
func Latest(ctx context.Context, repo *git.Repo, into string) (latest Result, err error) {
	refs, err := repo.Refs(ctx, into)
	for _, ref := range refs {
		if n, _ := strconv.Atoi(strings.TrimPrefix(ref.Name, into+"attempt-")); n > latest.Attempt {
			latest = Result{Attempt: n, Commit: ref.ID}
		}
	}
	return latest, err
}

// transfer tries three times: a fetch fails if it meets a worktree that is being added, and networks drop connections.
func (t Ticket) transfer(ctx context.Context, verb string, try func() error) (err error) {
	for tries := range 3 {
		time.Sleep(time.Duration(tries) * 200 * time.Millisecond)
		if err = try(); err == nil {
			return nil
		} else if ctx.Err() != nil {
			break
		}
	}
	return fmt.Errorf("cannot %s %s: %w", verb, t.Git, err)
}

// Clean removes the refs of a run that has ended from its remote.
func Clean(ctx context.Context, repo *git.Repo, s *run.Setting) error {
	pattern := runRefs(s.Key) + "*"
	// Pruning deletes what has no counterpart here, and nothing here has such a name.
	return Ticket{Git: s.Remote.Git}.transfer(ctx, "remove "+pattern+" from", func() error { return repo.Prune(ctx, s.Remote.Git, pattern) })
}
