// Package logfile writes and reads a workflow's log, in which every line starts
// with its task's number and the time.
package logfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"cdg/internal/plain"
)

// maxLine is above any line of a plain line writer, so that none is cut twice.
const maxLine = 256 << 10

// Writer appends one run's lines to a log. It is safe for concurrent use.
type Writer struct {
	path string

	mu     sync.Mutex
	closed bool
	file   *os.File
	info   fs.FileInfo
	base   int64 // the file's size before we wrote to it
	size   int64
	torn   bool // the last line lacks its newline
	spans  map[int][]Span
}

// Open returns a Writer for the log at path. The file is made when it is first needed.
func Open(path string) *Writer { return &Writer{path: path} }

func tag(task int) string { return "[Task " + strconv.Itoa(task) + "] " }

// Print appends the lines of text, which newlines separate, in one write.
func (w *Writer) Print(task int, text string) error {
	lines := format(tag(task)+time.Now().Format("[2006-01-02 15:04:05] "), text)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.append(task, lines); err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

func format(prefix, text string) []byte {
	text = plain.Text(text)
	lines := make([]byte, 0, min(len(text), 4*maxLine)+(strings.Count(text, "\n")+1)*len(prefix)+1)
	add := func(line string) { lines = append(append(append(lines, prefix...), line...), '\n') }
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) <= maxLine {
			add(line)
			continue
		}
		cutter := plain.NewLineWriter(add)
		_, _ = io.WriteString(cutter, line)
		_ = cutter.Close()
	}
	return lines
}

func (w *Writer) append(task int, lines []byte) error {
	if err := w.refresh(); err != nil {
		return err
	}
	size := int64(len(lines))
	if w.torn {
		lines = append([]byte{'\n'}, lines...)
	}
	if _, err := w.file.Write(lines); err != nil {
		return err
	}
	// Another Writer may have appended since we looked.
	end, err := w.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	w.size, w.torn = end, false
	w.spans[task] = extend(w.spans[task], Span{end - size, end})
	return nil
}

// refresh catches up with what happened to the file, which the user may delete or empty at any time.
func (w *Writer) refresh() error {
	if w.closed {
		return fs.ErrClosed
	}
	info, err := os.Stat(w.path)
	if err != nil || !os.SameFile(info, w.info) || info.Size() < w.size {
		if err := w.reopen(); err != nil {
			return err
		}
		info = w.info
	}
	if info.Size() == w.size {
		return nil
	}
	var last [1]byte
	if _, err := w.file.ReadAt(last[:], info.Size()-1); err != nil {
		return err
	}
	w.size, w.torn = info.Size(), last[0] != '\n'
	return nil
}

func (w *Writer) reopen() error {
	if err := makeFolders(w.path); err != nil {
		return err
	}
	file, err := os.OpenFile(w.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file, w.info, w.base, w.size, w.torn = file, info, info.Size(), 0, false
	w.spans = map[int][]Span{}
	return nil
}

// makeFolders makes the folders between local/ and the log. It never makes
// local/ or anything above, which would bring back a project that was deleted.
func makeFolders(path string) error {
	project := max(0, strings.LastIndex(path, "/.codedag/"))
	above, below, found := strings.Cut(path[project:], "/local/")
	if !found {
		return nil
	}
	folder := path[:project] + above + "/local"
	for name := range strings.SplitSeq(filepath.Dir(below), "/") {
		folder = filepath.Join(folder, name)
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Place returns earlier, extended by the task's lines since. With the zero Place
// for earlier, it has the lines that this Writer printed.
//
// Take one before a task's first line too: it keeps earlier runs out of a Query
// that is Open, and lets the next Writer find the lines if this process dies.
func (w *Writer) Place(task int, earlier Place) Place {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refresh() != nil {
		return earlier
	}
	end, err := wholeLines(w.file, w.size)
	if err != nil {
		return earlier
	}
	var spans []Span
	var from int64
	if earlier.in(w.file) {
		spans, from = slices.Clone(earlier.Spans), earlier.End
	}
	if earlier.Sum != "" && from < w.base {
		// The Writer before this one may have died with lines that no Place records.
		spans = extend(spans, Span{from, min(end, w.base)})
	}
	for _, span := range w.spans[task] {
		spans = extend(spans, Span{max(from, span[0]), span[1]})
	}
	return Place{End: end, Sum: fingerprint(w.file, end), Spans: spans}
}

// Close closes the file. Print fails afterwards, and Place returns what it is given.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	file := w.file
	w.file, w.closed = nil, true
	if file == nil {
		return nil
	}
	return file.Close()
}
