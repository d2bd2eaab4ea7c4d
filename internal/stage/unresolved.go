package stage

import (
	"bytes"
	"slices"

	"cdg/internal/run"
	"cdg/internal/workspace"
)

// unresolved lists the conflicted files that still have a marker of this merge's, and those with no marker that nobody has touched.
func (j *job) unresolved(c *run.Conflict, r workspace.Reading) (left []string, err error) {
	for _, path := range c.Paths {
		now, err := j.repo.ReadFile(r.Tree, path)
		if err != nil {
			return nil, err
		}
		merged, err := j.repo.ReadFile(c.Tree, path)
		if err != nil {
			return nil, err
		}
		untouched := bytes.Equal(now, merged) && j.ws.Has(path) && slices.Contains(r.Unmerged, path)
		if untouched || keepsMarker(now, merged, c.Theirs) {
			left = append(left, path)
		}
	}
	return left, nil
}

// keepsMarker reports whether a file has more marker-like lines of some kind than it had, after the merge, besides those that
// the merge wrote. Each conflict ends in a line with the id of theirs, which tells how many there were, and the markers' size.
func keepsMarker(now, merged []byte, theirs string) bool {
	conflicts, size := 0, 0
	for line := range bytes.Lines(merged) {
		if rest := bytes.TrimLeft(line, ">"); len(rest) < len(line) && bytes.HasPrefix(rest, []byte(" "+theirs)) {
			conflicts, size = conflicts+1, len(line)-len(rest)
		}
	}
	return conflicts > 0 && slices.ContainsFunc([]string{"<", "|", "=", ">"}, func(sign string) bool {
		return markers(now, sign, size) > max(0, markers(merged, sign, size)-conflicts) && (sign != "|" || markers(merged, sign, size) >= conflicts)
	})
}

func markers(content []byte, sign string, size int) (n int) {
	for line := range bytes.Lines(content) {
		if rest := bytes.TrimLeft(line, sign); len(line)-len(rest) == size && (len(bytes.TrimSpace(rest)) == 0 || rest[0] == ' ') {
			n++
		}
	}
	return n
}
