package tui

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"cdg/internal/api"
	"cdg/internal/plain"
	"cdg/internal/words"
)

// mostPatch is how many bytes of a patch are read.
const mostPatch = 16 << 20

// patchBuffer refuses more than mostPatch, which ends Git.
type patchBuffer struct {
	text strings.Builder
	full bool
}

func (b *patchBuffer) Write(data []byte) (int, error) {
	if b.full = b.full || b.text.Len()+len(data) > mostPatch; b.full {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

func readDiff(ctx context.Context, c *api.Client, req api.DiffRequest) ([]line, error) {
	var patch patchBuffer
	remarks, err := c.Patch(ctx, req, &patch)
	if patch.full {
		remarks, err = append(remarks, fmt.Sprintf("Only the first %d MB are here. For all of it, use  cdg task diff  or  cdg dag diff.", mostPatch>>20)), nil
	}
	return append(prose(words.Yellow, "", strings.Join(remarks, "\n")), diffLines(patch.text.String())...), err
}

// diffLines lists the files of a patch, and then has each with its lines numbered as they are afterwards.
func diffLines(patch string) []line {
	type file struct{ heading, added, removed int }
	var files []file
	var lines []line
	number, inHunk := 0, false
	for text := range strings.Lines(patch) {
		l := line{text: plain.Visible(clip(strings.TrimSuffix(text, "\n"))), tint: words.PatchTint(text[0]), gutter: "      ", exact: true}
		paths, begins := strings.CutPrefix(l.text, "diff --git ")
		switch inHunk = !begins && (inHunk || text[0] == '@'); {
		case begins:
			lines, files = append(lines, line{}), append(files, file{heading: len(lines) + 1})
			l = line{text: pathOf(paths), tint: words.Bold, heading: true}
		case len(files) == 0 || !inHunk && (text[0] == '-' || text[0] == '+' || strings.HasPrefix(text, "index ")):
			continue
		case !inHunk:
			l.tint = words.Dim
		case text[0] == '@':
			_, after, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(after, "%d", &number)
		case text[0] == '-':
			files[len(files)-1].removed++
		case text[0] == '+':
			files[len(files)-1].added++
			fallthrough
		case text[0] == ' ':
			l.gutter, number = fmt.Sprintf("%5d ", number), number+1
		}
		lines = append(lines, l)
	}
	if len(files) == 0 {
		return nil
	}
	var summary []line
	for _, f := range files {
		heading := &lines[f.heading]
		summary = append(summary, line{gutter: fmt.Sprintf("%+5d %-5s ", f.added, "-"+strconv.Itoa(f.removed)), text: heading.text})
		heading.text += fmt.Sprintf("  +%d -%d", f.added, f.removed)
	}
	if len(files) == 1 {
		return lines[1:]
	}
	return append(summary, lines...)
}

// pathOf shortens "a/x b/x" to "x". The names of a file that has two stay as they are.
func pathOf(paths string) string {
	half := len(paths) / 2
	if path, ok := strings.CutPrefix(paths[:half], "a/"); ok && paths[half:] == " b/"+path {
		return path
	}
	return paths
}
