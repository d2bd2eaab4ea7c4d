package logfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

// step is how much is read at a time on the way back through a log.
const step = 64 << 10

// last narrows spans to their last n wanted lines.
func (r *reader) last(ctx context.Context, spans []Span, n int) ([]Span, error) {
	for i, span := range slices.Backward(spans) {
		for to := span[1]; to > span[0]; to -= step {
			starts, err := r.lineStarts(ctx, max(span[0], to-step), to)
			if err != nil {
				return nil, err
			}
			if len(starts) >= n {
				spans[i][0] = starts[len(starts)-n]
				return spans[i:], nil
			}
			n -= len(starts)
		}
	}
	return spans, nil
}

// lineStarts returns the offsets in [from, to) at which a wanted line starts.
func (r *reader) lineStarts(ctx context.Context, from, to int64) ([]int64, error) {
	// The newline before such a line and its tag may both reach outside.
	at := max(0, from-1)
	chunk, err := r.chunk(ctx, at, to-1+int64(len(r.tag)))
	if err != nil {
		return nil, err
	}
	var starts []int64
	if from == 0 && bytes.HasPrefix(chunk, r.tag) {
		starts = append(starts, 0)
	}
	for {
		i := bytes.IndexByte(chunk, '\n')
		if i < 0 {
			return starts, nil
		}
		at, chunk = at+int64(i)+1, chunk[i+1:]
		if bytes.HasPrefix(chunk, r.tag) {
			starts = append(starts, at)
		}
	}
}

// wholeLines returns where the last newline before size ends. What follows is
// still being written, or was torn by a crash or a full disk.
func wholeLines(log io.ReaderAt, size int64) (int64, error) {
	var buf [4096]byte
	for size > 0 {
		from := max(0, size-int64(len(buf)))
		n, err := log.ReadAt(buf[:size-from], from)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if i := bytes.LastIndexByte(buf[:n], '\n'); i >= 0 {
			return from + int64(i) + 1, nil
		}
		size = from
	}
	return 0, nil
}
