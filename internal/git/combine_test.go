package git

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The graph is layered, so that its deeper merges have several bases. Its tasks add, edit, delete and move files.
func TestCombineAgreesWithGitsMerge(t *testing.T) {
	repo, ctx, random := scratch(t, "sha1"), t.Context(), rand.New(rand.NewPCG(8, 8))
	commit := func(tree string, parents ...string) string {
		return must(repo.Commit(ctx, NewCommit{Tree: tree, Parents: parents, Message: fmt.Sprint(random.Int())}))
	}
	path := func() string {
		return []string{"", "a/", "a/b/", "c/"}[random.IntN(4)] + []string{"b", "d", "e", "f", "g", "h", "i"}[random.IntN(7)]
	}
	change := func(tree string) string {
		from := path()
		switch old := must(repo.Lookup(tree, from)); random.IntN(6) {
		case 0:
			return must(repo.Replace(tree, from, Entry{}))
		case 1:
			return must(repo.Replace(must(repo.Replace(tree, from, Entry{})), path(), old))
		case 2:
			return must(repo.Replace(tree, from, file(repo, "the same")))
		}
		return must(repo.Replace(tree, from, file(repo, strings.Repeat(fmt.Sprintln(random.Int()), 5))))
	}
	combined, severalBases := 0, 0
	for range 6 {
		tree := must(repo.WriteTree(nil))
		for range 20 {
			tree = change(tree)
		}
		root := commit(tree)
		layer := []string{commit(change(tree), root), commit(change(tree), root), commit(change(tree), root)}
		for range 6 {
			var next []string
			for i, ours := range layer {
				theirs := layer[(i+1+random.IntN(2))%len(layer)]
				bases, want := must(repo.MergeBases(ctx, ours, theirs)), must(repo.MergeTree(ctx, ours, theirs))
				if got := must(repo.Combine(bases, []string{ours, theirs})); got != "" {
					if got != want.Tree || len(want.Conflicts) > 0 {
						t.Fatalf("on %v, %s and %s combine to %s, and Git gives %+v", bases, ours, theirs, got, want)
					}
					combined++
					severalBases += min(len(bases)-1, 1)
				}
				next = append(next, commit(change(want.Tree), commit(want.Tree, ours, theirs)))
			}
			layer = next
		}
	}
	if combined < 40 || severalBases < 10 {
		t.Errorf("only %d of 108 merges were combined, %d of them on several bases", combined, severalBases)
	}
}
