package plain

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"
)

// Excerpt is a writer that keeps only the start and the end of what it is given.
// It is safe for concurrent use.
type Excerpt struct {
	mu               sync.Mutex
	maxHead, maxTail int
	head, tail       []byte
	total            int
}

// NewExcerpt returns an Excerpt that keeps the first head and the last tail bytes.
func NewExcerpt(head, tail int) *Excerpt { return &Excerpt{maxHead: head, maxTail: tail} }

// Write never fails.
func (e *Excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.total += len(p)
	n := min(len(p), e.maxHead-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, last(p[n:], e.maxTail)...)
	if len(e.tail) > 2*e.maxTail {
		e.tail = append(e.tail[:0], last(e.tail, e.maxTail)...)
	}
	return len(p), nil
}

// String returns what was kept as Text, with a line that says how much is missing, if any is.
func (e *Excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	head, tail := e.head, last(e.tail, e.maxTail)
	if len(head)+len(tail) == e.total {
		return Text(string(head) + string(tail))
	}
	// Cut between lines where that costs less than half, and else between characters.
	if i := bytes.LastIndexByte(head, '\n'); i >= len(head)/2 {
		head = head[:i+1]
	}
	if i := bytes.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	head = trimPartialRune(head)
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	start := Text(string(head))
	if start != "" && !strings.HasSuffix(start, "\n") {
		start += "\n"
	}
	return fmt.Sprintf("%s[… %d bytes left out]\n%s", start, e.total-len(head)-len(tail), Text(string(tail)))
}

func last(p []byte, n int) []byte { return p[max(0, len(p)-n):] }

// trimPartialRune drops the start of a character that was cut in two.
func trimPartialRune(p []byte) []byte {
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return p[:i]
		}
	}
	return p
}
