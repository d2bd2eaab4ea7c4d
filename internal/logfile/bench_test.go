package logfile

import (
	"io"
	"strings"
	"testing"
)

// noise is 32 KB of output, as a pipe delivers it.
func noise() string { return strings.Repeat(strings.Repeat("x", 79)+"\n", 399) + "x" }

func BenchmarkPrint(b *testing.B) {
	for name, text := range map[string]string{"line": noise()[:79], "batch": noise()} {
		b.Run(name, func(b *testing.B) {
			path, _ := newLog(b)
			w := open(b, path)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				must(b, w.Print(1, text))
			}
		})
	}
}

// BenchmarkLast50 reads a log of 1 GB, in which task 1 came first, and task 2 wrote a line for every 4 MB of task 3's.
func BenchmarkLast50(b *testing.B) {
	path, _ := newLog(b)
	w, text := open(b, path), noise()
	must(b, w.Print(1, text))
	for i := 0; w.size < 1<<30; i++ {
		if i%100 == 0 {
			must(b, w.Print(2, "still here"))
		}
		must(b, w.Print(3, text))
	}
	for name, q := range map[string]Query{
		"whole log":          {},
		"early":              {Task: new(1), Place: w.Place(1, Place{})},
		"drowned":            {Task: new(2), Place: w.Place(2, Place{}), Open: true},
		"early and no place": {Task: new(1), Open: true},
	} {
		b.Run(name, func(b *testing.B) {
			q.Last = 50
			for b.Loop() {
				must(b, Read(b.Context(), path, q, io.Discard))
			}
		})
	}
}

// BenchmarkFollow is the time from Print to the follower's write.
func BenchmarkFollow(b *testing.B) {
	path, _ := newLog(b)
	w := open(b, path)
	must(b, w.Print(1, "first"))
	out, stop := startFollowing(b, path, Query{})
	defer stop()
	<-out
	for b.Loop() {
		must(b, w.Print(1, "next"))
		<-out
	}
}
