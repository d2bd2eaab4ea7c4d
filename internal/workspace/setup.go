package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"cdg/internal/run"
)

func (w *Workspace) setupDigest(f Furnishing) string {
	sum := sha256.New()
	_, _ = io.WriteString(sum, f.Setup)
	for _, file := range matching(w.Dir, f.SetupInputs) {
		_, _ = fmt.Fprintf(sum, "\x00%s\x00%s", file, digest(filepath.Join(w.Dir, file)))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Setup calls execute if the setup command hasn't run here with these inputs, or what it built is gone. The index must hold
// tree, as the files do. Afterwards they do again, so nothing that setup did is ever committed.
func (w *Workspace) Setup(ctx context.Context, f Furnishing, tree string, execute func() error) error {
	gone := func(path string) bool { return !w.Has(path) }
	if f.Setup == "" || w.notes.Setup == w.setupDigest(f) && !slices.ContainsFunc(w.notes.Built, gone) {
		return nil
	}
	if err := w.look(ctx); err != nil {
		return err
	}
	before, found := w.protected(f.Rules), slices.Sorted(slices.Values(slices.Concat(w.seen.Ignored, w.notes.Made)))
	w.notes.Setup, w.notes.SettingUp = "", true
	if err := w.save(); err != nil {
		return err
	}
	failure := execute()
	if err := w.Show(ctx, tree, nil); err != nil {
		return errors.Join(failure, err)
	}
	if err := w.look(ctx); err != nil {
		return errors.Join(failure, err)
	}
	w.claim(w.seen.Status)
	w.seen.Untracked, w.seen.Nested = nil, nil
	added := slices.DeleteFunc(slices.Concat(w.seen.Ignored, w.notes.Made), func(path string) bool {
		_, old := slices.BinarySearch(found, path)
		return old
	})
	w.notes.Built = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(added, w.notes.Built...)))), gone)
	if w.notes.Given == nil {
		w.notes.Given = map[string]string{}
	}
	for file, digest := range w.protected(f.Rules) {
		if before[file] != digest {
			w.notes.Given[file] = digest
		}
	}
	maps.DeleteFunc(w.notes.Given, func(file, _ string) bool { return w.Kind == run.Pooled && !w.Has(file) })
	if failure == nil {
		w.notes.Setup = w.setupDigest(f)
	}
	return errors.Join(failure, w.save())
}
