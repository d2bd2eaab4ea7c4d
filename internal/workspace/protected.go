package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/project"
	"cdg/internal/protect"
)

// bulk is the size from which an ignored folder counts as dependencies or a cache, and is searched only for the patterns that name it.
const bulk = 1000

// look makes sure of a current status.
func (w *Workspace) look(ctx context.Context) error {
	if w.seen != nil {
		return nil
	}
	status, err := w.Status(ctx)
	if err == nil {
		status.Nested = slices.DeleteFunc(status.Nested, w.made)
		w.seen = &scan{Reading: Reading{Status: status}}
	}
	return err
}

// Touched notes that a program has run in the workspace, so that no earlier scan holds.
func (w *Workspace) Touched() { w.seen = nil }

// Uncommitted returns a digest of each protected file that no commit would hold: the ignored ones, and those that copy or setup made.
func (w *Workspace) Uncommitted(ctx context.Context, rules protect.Rules) (map[string]string, error) {
	if err := w.look(ctx); err != nil {
		return nil, err
	}
	return w.protected(rules), nil
}

// Ignored lists the ignored files and folders.
func (w *Workspace) Ignored(ctx context.Context) ([]string, error) {
	if err := w.look(ctx); err != nil {
		return nil, err
	}
	return w.seen.Ignored, nil
}

// Ignores reports whether a file on disk is ignored.
func (w *Workspace) Ignores(ctx context.Context, path string) (bool, error) {
	ignored, err := w.Ignored(ctx)
	return within(ignored, path), err
}

func (w *Workspace) protected(rules protect.Rules) map[string]string {
	found := map[string]string{}
	for _, entry := range slices.Concat(w.seen.Ignored, w.notes.Made) {
		names := []string{entry}
		if dir, isDir := strings.CutSuffix(entry, "/"); isDir {
			names = w.search(dir, rules)
		}
		for _, name := range names {
			if rules.Match(name) && w.Has(name) {
				found[name] = digest(filepath.Join(w.Dir, name))
			}
		}
	}
	return found
}

// search lists the files of an ignored folder that may be protected.
func (w *Workspace) search(dir string, rules protect.Rules) []string {
	names, searched := w.seen.listings[dir]
	if !searched {
		if w.seen.listings == nil {
			w.seen.listings = map[string][]string{}
		}
		names = w.walk(dir, func(string) bool { return true }, bulk)
		w.seen.listings[dir] = names
	}
	if names == nil {
		return w.walk(dir, func(name string) bool { return rules.MayMatchUnder(name, true) }, math.MaxInt)
	}
	return names
}

// walk lists the files in the folders that enter lets it into, or returns nil if it meets more than limit entries.
func (w *Workspace) walk(dir string, enter func(name string) bool, limit int) []string {
	names := []string{}
	_ = filepath.WalkDir(filepath.Join(w.Dir, dir), func(file string, d fs.DirEntry, err error) error {
		name := file[len(w.Dir)+1:]
		switch limit--; {
		case err != nil:
		case limit < 0:
			names = nil
			return fs.SkipAll
		case !d.IsDir():
			names = append(names, name)
		// cdg's own state changes all the time where the primary is a workspace.
		case name == project.DirName+"/local" || d.Name() == ".git" || !enter(name):
			return fs.SkipDir
		}
		return nil //nolint:nilerr // a folder that cannot be read is passed over
	})
	return names
}

// digest describes a file's mode and content.
func digest(file string) string {
	info, err := os.Lstat(file)
	if err != nil {
		return ""
	}
	sum := sha256.New()
	if target, err := os.Readlink(file); err == nil {
		_, _ = io.WriteString(sum, target)
	} else if info.Mode().IsRegular() {
		if content, err := os.Open(file); err == nil {
			_, _ = io.Copy(sum, content)
			_ = content.Close()
		}
	}
	return fmt.Sprintf("%o %.16x", uint32(info.Mode()&(fs.ModeType|0o100)), sum.Sum(nil))
}
