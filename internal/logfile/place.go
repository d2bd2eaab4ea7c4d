package logfile

import (
	"hash/crc32"
	"io"
	"slices"
	"strconv"
)

const (
	// smallGap is a stretch of others' lines that is cheaper to read than to remember.
	smallGap = 16 << 10
	// exactSpans is how many of a task's latest spans are never joined, so that
	// at least that many of its last lines are found without a search.
	exactSpans = 64
	// maxSpans bounds the size of a Place.
	maxSpans = exactSpans + 16
	// sample is how much of each end of a log goes into its fingerprint.
	sample = 512
)

// Place says where in a log a task's lines are. The zero value knows of none.
type Place struct {
	// End is the size that the log had. The Place says nothing about what follows.
	End int64 `json:"end,omitempty"`
	// Sum recognises the log up to End by its content, since a new file often gets a deleted one's inode.
	Sum string `json:"sum,omitempty"`
	// Spans hold all of the task's lines before End, and may hold others' too.
	Spans []Span `json:"spans,omitempty"`
}

// Span is the offset of a line's start and that of a line's end.
type Span [2]int64

// in reports whether p was taken from this log.
func (p Place) in(log io.ReaderAt) bool { return p.Sum != "" && p.Sum == fingerprint(log, p.End) }

// fingerprint is empty if the log is shorter than end.
func fingerprint(log io.ReaderAt, end int64) string {
	n := max(0, min(end, sample))
	ends := make([]byte, 2*n)
	for i, offset := range []int64{0, end - n} {
		if _, err := log.ReadAt(ends[int64(i)*n:][:n], offset); err != nil {
			return ""
		}
	}
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE(ends)), 36)
}

// extend adds a span that lies after the others. It may change spans in place.
func extend(spans []Span, next Span) []Span {
	if next[0] >= next[1] {
		return spans
	}
	if n := len(spans); n > 0 && next[0]-spans[n-1][1] < smallGap {
		spans[n-1][1] = next[1]
		return spans
	}
	if spans = append(spans, next); len(spans) <= maxSpans {
		return spans
	}
	gap := func(i int) int64 { return spans[i][0] - spans[i-1][1] }
	nearest := 1
	for i := 2; i < len(spans)-exactSpans; i++ {
		if gap(i) < gap(nearest) {
			nearest = i
		}
	}
	spans[nearest-1][1] = spans[nearest][1]
	return slices.Delete(spans, nearest, nearest+1)
}
