package git

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
)

// FileDiff is how one file differs between two trees.
type FileDiff struct {
	Path string `json:"path"`
	// OldPath is set for a renamed file.
	OldPath string `json:"oldPath,omitempty"`
	// Change is "added", "deleted", "modified" or "renamed".
	Change string `json:"change"`
	// Added and Removed count lines. A binary file has none.
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
}

// diffTree compares with plumbing, which ignores most of a person's diff settings, and overrides the rest.
func diffTree(from, to string, paths []string, format ...string) Cmd {
	return Cmd{
		Args: slices.Concat([]string{"diff-tree", "-r", "-M", "-l1000", "--indent-heuristic", "--ignore-submodules=none"},
			format, []string{from, to, "--"}, paths),
		Config: []string{"core.quotePath=false", "core.attributesFile=/dev/null", "diff.suppressBlankEmpty=false"},
		Env:    []string{"GIT_DIFF_OPTS=", "GIT_LITERAL_PATHSPECS=1"},
	}
}

// FileDiffs lists the files that differ between two trees or commits. With paths, it looks only at those files and folders.
func (r *Repo) FileDiffs(ctx context.Context, from, to string, paths []string) ([]FileDiff, error) {
	records, err := r.list(ctx, diffTree(from, to, paths, "-z", "--raw", "--numstat"))
	if err != nil {
		return nil, err
	}
	files := []FileDiff{}
	// Each file comes twice, in the same order: first as ":modes ids status" and its paths, then as its counts.
	for len(records) > 0 && records[0][0] == ':' {
		f := FileDiff{Path: records[1], Change: "modified"}
		switch records[0][strings.LastIndexByte(records[0], ' ')+1] {
		case 'A':
			f.Change = "added"
		case 'D':
			f.Change = "deleted"
		case 'R':
			f.Change, f.OldPath, f.Path = "renamed", records[1], records[2]
			records = records[1:]
		}
		files, records = append(files, f), records[2:]
	}
	for i := range files {
		f, counts := &files[i], strings.SplitN(records[0], "\t", 3)
		f.Added, _ = strconv.Atoi(counts[0])
		f.Removed, _ = strconv.Atoi(counts[1])
		f.Binary = counts[0] == "-"
		if records = records[1:]; f.OldPath != "" {
			records = records[2:]
		}
	}
	return files, nil
}

// Patch writes the difference that FileDiffs lists. With binary it holds binary files' content too, so that git apply takes it.
func (r *Repo) Patch(ctx context.Context, w io.Writer, from, to string, paths []string, binary bool) error {
	format := []string{"--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--abbrev=10"}
	if binary {
		format = append(format, "--binary", "--full-index")
	}
	cmd := diffTree(from, to, paths, format...)
	cmd.Stdout = w
	return r.do(ctx, cmd)
}
