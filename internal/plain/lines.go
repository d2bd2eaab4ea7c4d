package plain

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxLine is the most bytes that a line writer keeps of one line.
const maxLine = 64 << 10

type lineWriter struct {
	mu      sync.Mutex
	emit    func(string)
	partial []byte // the line that hasn't ended yet
	cut     int    // bytes of that line past maxLine
	afterCR bool
}

// NewLineWriter returns a writer that calls emit with one or more whole lines
// at a time, as Text, without the last newline. A line is cut at 64 KiB, with a
// note. Close emits a last line that has no newline.
func NewLineWriter(emit func(text string)) io.WriteCloser { return &lineWriter{emit: emit} }

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Within a piece of this size, only the first line can be too long.
	for rest := p; len(rest) > 0; {
		n := min(len(rest), maxLine)
		w.take(rest[:n])
		rest = rest[n:]
	}
	return len(p), nil
}

func (w *lineWriter) take(p []byte) {
	endsInCR := p[len(p)-1] == '\r'
	if w.afterCR && p[0] == '\n' {
		p = p[1:]
	}
	w.afterCR = endsInCR

	if first := bytes.IndexAny(p, "\r\n"); first >= 0 {
		end := bytes.LastIndexAny(p, "\r\n") + 1
		w.keep(p[:first])
		w.emit(w.finishLine() + strings.TrimSuffix(Text(string(p[first:end])), "\n"))
		p = p[end:]
	}
	w.keep(p)
}

func (w *lineWriter) keep(p []byte) {
	n := min(len(p), maxLine-len(w.partial))
	w.partial = append(w.partial, p[:n]...)
	w.cut += len(p) - n
}

func (w *lineWriter) finishLine() string {
	line, note := w.partial, ""
	if w.cut > 0 {
		line = trimPartialRune(line)
		note = fmt.Sprintf(" [… %d bytes cut]", w.cut+len(w.partial)-len(line))
	}
	w.partial, w.cut = w.partial[:0], 0
	return Text(string(line)) + note
}

func (w *lineWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.partial) > 0 {
		w.emit(w.finishLine())
	}
	return nil
}
