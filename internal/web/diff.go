package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"cdg/internal/api"
)

// maxPatch is the most bytes of a patch that the page gets at once.
const maxPatch = 4 << 20

type changes struct {
	Files []changedFile `json:"files"`
	// Partial is set when the patch is too large: the files have no hunks, and the page asks for them one by one.
	Partial bool     `json:"partial,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

type changedFile struct {
	api.FileDiff
	// Mode says how the file's mode changed, if it did.
	Mode  string `json:"mode,omitempty"`
	Hunks []hunk `json:"hunks,omitempty"`
}

type hunk struct {
	Old     int64  `json:"old"`
	New     int64  `json:"new"`
	Heading string `json:"heading,omitempty"`
	// Each line starts with a space, + or -. One that is a backslash alone says that the line before has no newline.
	Lines []string `json:"lines"`
}

func (s *Server) diff(ctx context.Context, req api.DiffRequest) (changes, error) {
	var patch limited
	remarks, err := s.client.Patch(ctx, req, &patch)
	if patch.full {
		return s.fileList(ctx, req)
	}
	if err != nil {
		return changes{}, err
	}
	files, _, err := gitdiff.Parse(&patch.buffer)
	if err != nil {
		return changes{}, fmt.Errorf("cannot read the diff: %w", err)
	}
	c := changes{Files: []changedFile{}, Remarks: remarks}
	for _, f := range files {
		c.Files = append(c.Files, describe(f))
	}
	return c, nil
}

func (s *Server) fileList(ctx context.Context, req api.DiffRequest) (changes, error) {
	d, err := s.client.Diff(ctx, req)
	c := changes{Files: []changedFile{}, Partial: true, Remarks: d.Remarks}
	for _, f := range d.Files {
		c.Files = append(c.Files, changedFile{FileDiff: f})
	}
	return c, err
}

func describe(f *gitdiff.File) changedFile {
	c := changedFile{FileDiff: api.FileDiff{Path: f.NewName, Change: "modified", Binary: f.IsBinary}}
	switch {
	case f.IsNew:
		c.Change = "added"
	case f.IsDelete:
		c.Change, c.Path = "deleted", f.OldName
	case f.IsRename:
		c.Change, c.OldPath = "renamed", f.OldName
	}
	if f.IsNew && f.NewMode != 0o100644 {
		c.Mode = fmt.Sprintf("%o", f.NewMode)
	} else if f.OldMode != 0 && f.NewMode != 0 && f.OldMode != f.NewMode {
		c.Mode = fmt.Sprintf("%o → %o", f.OldMode, f.NewMode)
	}
	for _, fragment := range f.TextFragments {
		h := hunk{Old: fragment.OldPosition, New: fragment.NewPosition, Heading: fragment.Comment}
		for _, line := range fragment.Lines {
			if h.Lines = append(h.Lines, strings.TrimSuffix(line.String(), "\n")); line.NoEOL() {
				h.Lines = append(h.Lines, `\`)
			}
		}
		c.Hunks, c.Added, c.Removed = append(c.Hunks, h), c.Added+int(fragment.LinesAdded), c.Removed+int(fragment.LinesDeleted)
	}
	return c
}

// limited stops its writer at maxPatch.
type limited struct {
	buffer bytes.Buffer
	full   bool
}

func (l *limited) Write(p []byte) (int, error) {
	if l.full = l.full || l.buffer.Len()+len(p) > maxPatch; l.full {
		return 0, errors.New("the patch is too large")
	}
	return l.buffer.Write(p)
}
