// Package workspace makes, reuses and removes the folders that tasks run in.
//
// Two rules govern it. Nothing is reset or removed unless its content is reachable from a ref. And a task finds nothing of
// the one before it, except what workspace.setup built and what the repository itself ignores.
package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"cdg/internal/atomicfile"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/run"
)

// ErrGone says that a workspace's folder was deleted, or is no longer a checkout of the repository.
var ErrGone = errors.New("the workspace is gone")

// Workspace is an open workspace. One job uses it at a time.
type Workspace struct {
	*git.Worktree
	Kind run.WorkspaceKind
	// SetAside is the folder that Drop has moved files to, if it has.
	SetAside string

	primary *git.Worktree
	notes   notes
	saved   notes
	// seen is the latest scan, if nothing of cdg's has changed the files since.
	seen *scan
}

// notes is what cdg remembers of a workspace. They are kept in its Git folder, and go with it.
type notes struct {
	// Made lists, sorted, the files that copy and setup made and Git doesn't ignore. They are never committed.
	Made   []string `json:"made,omitempty"`
	Copied []string `json:"copied,omitempty"`
	// Setup is a digest of the setup command and its inputs when it last succeeded. SettingUp is set while it runs.
	Setup     string `json:"setup,omitempty"`
	SettingUp bool   `json:"settingUp,omitempty"`
	// Built lists the files and folders that setup added. Without one of them, it has to run again.
	Built []string `json:"built,omitempty"`
	// Given holds the digests of the ignored, protected files that setup made or, in a replica, that were the user's.
	Given map[string]string `json:"given,omitempty"`
	// Home is what a replica had checked out before Tenant, a task, took it.
	Home   *home  `json:"home,omitempty"`
	Tenant string `json:"tenant,omitempty"`
}

type home struct{ Branch, Commit string }

// Open opens a workspace of the primary. repo is the primary's, or the workspace's own if it is a clone.
func Open(primary *git.Worktree, repo *git.Repo, place run.Workspace) (*Workspace, error) {
	tree, err := repo.Worktree(place.Dir)
	if err != nil || place.Kind == run.Pooled && tree.CommonDir != primary.CommonDir {
		return nil, fmt.Errorf("%w: %s", ErrGone, place.Dir)
	}
	tree.WaitForIndex()
	w := &Workspace{Worktree: tree, Kind: place.Kind, primary: primary}
	if place.Kind == run.Shared {
		return w, nil
	}
	text, err := os.ReadFile(w.notesFile())
	if errors.Is(err, fs.ErrNotExist) {
		return w, nil
	}
	if err := errors.Join(err, json.Unmarshal(text, &w.notes), json.Unmarshal(text, &w.saved)); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", w.notesFile(), err)
	}
	return w, nil
}

// Inherit takes over the scan of an earlier opening of the same workspace, which the caller knows to be current.
func (w *Workspace) Inherit(earlier *Workspace) {
	if earlier != nil && earlier.GitDir == w.GitDir && (w.Kind == run.Shared || w.asLeft()) {
		w.seen = earlier.seen
	}
}

func (w *Workspace) notesFile() string { return filepath.Join(w.GitDir, "cdg-notes.json") }

func (w *Workspace) save() error {
	text, err := json.Marshal(w.notes)
	var stored notes
	if err := errors.Join(err, json.Unmarshal(text, &stored)); err != nil || reflect.DeepEqual(stored, w.saved) {
		return err
	}
	w.saved = stored
	return atomicfile.Write(w.notesFile(), text, 0o600)
}

func (w *Workspace) made(path string) bool {
	_, found := slices.BinarySearch(w.notes.Made, path)
	return found
}

// within reports whether a path is one of the entries, or in a folder among them.
func within(entries []string, path string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		return path == entry || strings.HasSuffix(entry, "/") && strings.HasPrefix(path, entry)
	})
}

// The file cdg-left holds the index's stamp and HEAD as cdg last left them. It only saves work, so it needn't be synced.
func (w *Workspace) leftFile() string { return filepath.Join(w.GitDir, "cdg-left") }

// Leave notes that the index is cdg's, and that a ref holds head.
func (w *Workspace) Leave(head string) {
	if file, err := os.OpenFile(w.leftFile(), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = fmt.Fprintf(file, "%-64s%-64s", w.IndexStamp(), head)
		_ = file.Close()
	}
}

func (w *Workspace) left() (stamp, head string) {
	text, _ := os.ReadFile(w.leftFile())
	if len(text) != 128 {
		return "", ""
	}
	return strings.TrimSpace(string(text[:64])), strings.TrimSpace(string(text[64:]))
}

// asLeft reports whether nobody has written the index, which therefore hides no file.
func (w *Workspace) asLeft() bool {
	stamp, _ := w.left()
	return stamp != "" && stamp == w.IndexStamp()
}

// Lock returns the lock that keeps the engine out of a workspace while a person's command uses or removes it.
// The engine records a task's claim before it takes the lock, so the holder must look at the store afterwards.
func Lock(p *project.Project, dir string) (*flock.Flock, error) {
	folder := filepath.Join(p.Local(), "locks")
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return flock.New(filepath.Join(folder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(dir))))), nil
}

// Content returns the tree of a workspace's present files, in its own repository. It disturbs nothing there.
func Content(ctx context.Context, p *project.Project, env []string, dir string) (string, error) {
	repo := git.Open(dir, env)
	defer repo.Close()
	primary, err := repo.Worktree(p.Root)
	if err != nil {
		return "", err
	}
	w, err := Open(primary, repo, run.Workspace{Dir: dir, Kind: run.Replica})
	if err != nil {
		return "", err
	}
	reading, err := w.Peek(ctx)
	return reading.Tree, err
}
