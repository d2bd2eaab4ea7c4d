package git

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Hidden lists the files that the index tells Git not to look at: assume-unchanged ones, and skip-worktree ones.
func (w *Worktree) Hidden(ctx context.Context) (assumed, skipped []string, err error) {
	// Within WithPrivateIndex this is the original of the index that Git reads.
	index, _ := os.ReadFile(filepath.Join(w.GitDir, "index"))
	if head, _ := w.Head(); head != "" && plainIndex(index, len(head)/2) {
		return nil, nil, nil
	}
	records, err := w.list(ctx, Cmd{Args: []string{"ls-files", "-v", "-z"}, Config: whole})
	for _, record := range records {
		if record[0] >= 'a' {
			assumed = append(assumed, record[2:])
		}
		if record[0] == 'S' || record[0] == 's' {
			skipped = append(skipped, record[2:])
		}
	}
	return assumed, skipped, err
}

// Reveal makes Git look at every file again. Nobody deleted the files that a sparse checkout left out: with restore they
// come back, and without it they stay hidden.
func (w *Worktree) Reveal(ctx context.Context, restore bool) error {
	assumed, skipped, err := w.Hidden(ctx)
	if err != nil {
		return err
	}
	absent := slices.DeleteFunc(slices.Clone(skipped), w.Has)
	if !restore {
		skipped, absent = slices.DeleteFunc(skipped, func(path string) bool { return !w.Has(path) }), nil
	}
	if err := errors.Join(w.updateIndex(ctx, assumed, "--no-assume-unchanged"), w.updateIndex(ctx, skipped, "--no-skip-worktree")); err != nil {
		return err
	}
	if len(absent) == 0 {
		return nil
	}
	return w.do(ctx, Cmd{Args: []string{"checkout-index", "-u", "-z", "--stdin"}, Config: whole, Stdin: terminated(absent)})
}

// plainIndex reports whether an index file surely hides nothing, which spares asking Git after each agent that has used it.
// It knows only version 2 of gitformat-index(5), which has no skip-worktree flag, and no extension that adds entries.
func plainIndex(index []byte, idSize int) bool {
	const header, statData, assumeValid = 12, 40, 0x80
	if len(index) < header+idSize || !bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) {
		return false
	}
	rest, flags := index[header:len(index)-idSize], statData+idSize // the file ends with a checksum
	for range binary.BigEndian.Uint32(index[8:]) {
		name := flags + 2
		if len(rest) < name || rest[flags]&assumeValid != 0 {
			return false
		}
		// One to eight NULs end the name, and pad the entry to a multiple of eight bytes.
		length := bytes.IndexByte(rest[name:], 0)
		size := (name + length + 8) &^ 7
		if length < 0 || size > len(rest) {
			return false
		}
		rest = rest[size:]
	}
	// An extension whose name starts with a capital can be ignored.
	for len(rest) >= 8 && 'A' <= rest[0] && rest[0] <= 'Z' {
		size := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		if size > len(rest) {
			return false
		}
		rest = rest[size:]
	}
	return len(rest) == 0
}
