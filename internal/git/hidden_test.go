package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// indexed has names of every length modulo eight, one of them too long for an entry's length field.
func indexed(t testing.TB, format string) *Worktree {
	repo := scratch(t, format)
	for n := range 9 {
		write(repo.Dir, "src/"+strings.Repeat("f", n+1), "")
	}
	must(repo.Run(t.Context(), "add", "-A"))
	must(repo.Run(t.Context(), "update-index", "--add", "--cacheinfo", ModeFile, file(repo, "").ID, strings.Repeat("long/", 900)+"name"))
	must(repo.Run(t.Context(), "commit", "-qm", "Start"))
	return must(repo.Worktree(repo.Dir))
}

func readIndex(w *Worktree) []byte { return must(os.ReadFile(filepath.Join(w.GitDir, "index"))) }

func TestHiddenFilesAreFoundInEveryKindOfIndex(t *testing.T) {
	const last = "src/fffffffff"
	for format, idSize := range map[string]int{"sha1": 20, "sha256": 32} {
		w := indexed(t, format)
		if !plainIndex(readIndex(w), idSize) {
			t.Errorf("%s: the usual index isn't known to hide nothing", format)
		}
		for _, kind := range []string{"--index-version=2", "--split-index", "--no-split-index", "--index-version=4"} {
			for _, flag := range []string{"assume-unchanged", "skip-worktree"} {
				must(w.Run(t.Context(), "update-index", "--"+flag, last))
				must(w.Run(t.Context(), append([]string{"update-index"}, strings.Split(kind, "=")...)...))
				assumed, skipped, err := w.Hidden(t.Context())
				if !slices.Equal(slices.Concat(assumed, skipped), []string{last}) || err != nil {
					t.Errorf("%s, %s, %s: got %q, %q, %v", format, kind, flag, assumed, skipped, err)
				}
				must(w.Run(t.Context(), "update-index", "--no-"+flag, last))
			}
		}
	}
}

func FuzzPlainIndex(f *testing.F) {
	f.Add(readIndex(indexed(f, "sha1")))
	f.Fuzz(func(t *testing.T, index []byte) {
		const firstFlags = 12 + 40 + 20
		if !plainIndex(index, 20) || string(index[8:12]) == "\x00\x00\x00\x00" {
			return
		}
		index = slices.Clone(index)
		if index[firstFlags] |= 0x80; plainIndex(index, 20) {
			t.Error("an index whose first entry is assumed unchanged passes")
		}
	})
}
