package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
)

// format changes with anything that a worker and an engine must agree on.
const format = 1

const parcelFile = "cdg-job.json"

// Parcel travels through the Git remote, as a commit of one file whose parents are the work's checkpoint and
// the commits that the job set aside.
type Parcel struct {
	Format int
	// Order is set on the way out. On the way back, Outcome is a checkpoint's, or with Final the job's.
	Order   *run.Order `json:",omitempty"`
	Outcome run.Outcome
	Final   bool
	// LFS says that the contents of Git LFS files were sent too.
	LFS bool `json:",omitempty"`
	// Lines are those that no Report has delivered.
	Lines
}

func (p *Parcel) work() *run.Work {
	if p.Order != nil {
		return &p.Order.Work
	}
	return &p.Outcome.Work
}

// Packed is a parcel that is ready to be pushed.
type Packed struct {
	Commit string
	lfs    bool
}

// Pack commits the parcel.
func (p Parcel) Pack(ctx context.Context, repo *git.Repo) (_ Packed, err error) {
	p.Format = format
	if p.LFS, err = repo.UsesLFS(ctx, p.work().Checkpoint); err != nil {
		return Packed{}, err
	}
	commit, err := p.write(ctx, repo)
	return Packed{commit, p.LFS}, err
}

func (p Parcel) write(ctx context.Context, repo *git.Repo) (string, error) {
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
	return repo.Commit(ctx, git.NewCommit{Tree: tree, Parents: append([]string{p.work().Checkpoint}, p.Outcome.Aside...), Message: "A job of cdg", Anonymous: true})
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
	if p.Format != format || len(c.Parents) == 0 {
		return Parcel{}, fmt.Errorf("cannot read the job in %s: cdg and cdg-worker are of different versions", git.Short(commit))
	}
	p.work().Checkpoint = c.Parents[0]
	return p, nil
}

// jobRefs holds, on the remote, a folder for each run and in that one for each job.
const jobRefs = run.PrivateRoot + "jobs/"

// Refs is the prefix of the job's refs.
func (t Ticket) Refs() string { return jobRefs + t.Key + "/" + t.Token + "/" }

// attempt begins the name of an attempt's ref, and its number follows.
const attempt = "attempt-"

// AttemptRef is the ref that one attempt alone writes.
func (t Ticket) AttemptRef(n int) string { return t.Refs() + attempt + strconv.Itoa(n) }

// attemptsInto is the refspec that copies the attempts' refs to others under a prefix.
func (t Ticket) attemptsInto(prefix string) string {
	return "+" + t.Refs() + attempt + "*:" + prefix + attempt + "*"
}

// Latest returns the last attempt among the refs that were fetched into a prefix, if any has pushed.
func Latest(ctx context.Context, repo *git.Repo, into string) (latest Result, err error) {
	refs, err := repo.Refs(ctx, into)
	for _, ref := range refs {
		if n, _ := strconv.Atoi(strings.TrimPrefix(ref.Name, into+attempt)); n > latest.Attempt {
			latest = Result{Attempt: n, Commit: ref.ID}
		}
	}
	return latest, err
}
