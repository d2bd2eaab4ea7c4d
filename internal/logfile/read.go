package logfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Query selects lines of a log.
type Query struct {
	// Task is the task whose lines are wanted. Nil means every line.
	Task *int
	// Place is where Task's lines are. One from a log that was since deleted counts as the zero Place.
	Place Place
	// Open says that Task may have lines past Place. With the zero Place, the whole log is searched.
	Open bool
	// Last keeps only that many of the last lines, if it is above 0.
	Last int
	// Follow goes on with new lines until the context ends.
	Follow bool
}

// Read writes the selected lines to w, whole lines at a time. A missing log is
// empty. With Follow, the end of ctx is no error, and every line that was in the
// log by then is written first.
func Read(ctx context.Context, path string, q Query, w io.Writer) error {
	r := &reader{path: path, out: w}
	defer r.close()
	if q.Task != nil {
		r.tag = []byte(tag(*q.Task))
	}
	err := r.read(ctx, q)
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) && failed.Path == path {
		return fmt.Errorf("cannot read the log: %w", err)
	}
	return err
}

type reader struct {
	path string
	tag  []byte // what a wanted line starts with
	out  io.Writer
	file *os.File // nil while the log is missing
	seen Place    // how far the file has been read
	buf  []byte
}

func (r *reader) read(ctx context.Context, q Query) error {
	if err := r.open(); err != nil {
		return err
	}
	if !q.Follow {
		return r.advance(ctx, q)
	}
	if err := r.advance(context.WithoutCancel(ctx), q); err != nil {
		return err
	}
	return r.follow(ctx)
}

func (r *reader) open() error {
	r.close()
	file, err := os.Open(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	r.file = file
	return err
}

func (r *reader) close() {
	if r.file != nil {
		_ = r.file.Close()
	}
	r.file, r.seen = nil, Place{}
}

// advance writes the lines that q selects among those not yet seen.
func (r *reader) advance(ctx context.Context, q Query) error {
	if r.file == nil {
		return nil
	}
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	end, err := wholeLines(r.file, info.Size())
	if err != nil {
		return err
	}
	var from int64
	if r.seen.in(r.file) {
		from = r.seen.End
	}
	r.seen = Place{End: end, Sum: fingerprint(r.file, end)}

	var spans []Span
	if q.Task != nil && q.Place.in(r.file) {
		spans, from = slices.Clone(q.Place.Spans), q.Place.End
	}
	if q.Task == nil || q.Open {
		spans = append(spans, Span{from, end})
	}
	if q.Last > 0 {
		if spans, err = r.last(ctx, spans, q.Last); err != nil {
			return err
		}
	}
	for _, span := range spans {
		if err := r.copy(ctx, span); err != nil {
			return err
		}
	}
	return nil
}

// chunk reads the bytes of a span, fewer if the file was emptied meanwhile. The next call reuses them.
func (r *reader) chunk(ctx context.Context, from, to int64) ([]byte, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.buf = slices.Grow(r.buf[:0], int(to-from))
	n, err := r.file.ReadAt(r.buf[:to-from], from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r.buf[:n], err
}

// copy writes the wanted lines of a span.
func (r *reader) copy(ctx context.Context, span Span) error {
	// Only a line that is not from a Writer can be longer than a chunk.
	var midLine, wanted bool
	for at := span[0]; at < span[1]; {
		chunk, err := r.chunk(ctx, at, min(at+2*maxLine, span[1]))
		if err != nil || len(chunk) == 0 {
			return err
		}
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 {
			chunk = chunk[:i+1]
		}
		at += int64(len(chunk))
		kept := chunk
		if r.tag != nil {
			kept = chunk[:0]
			for line := range bytes.Lines(chunk) {
				if !midLine {
					wanted = bytes.HasPrefix(line, r.tag)
				}
				midLine = line[len(line)-1] != '\n'
				if wanted {
					kept = append(kept, line...)
				}
			}
		}
		if len(kept) > 0 {
			if _, err := r.out.Write(kept); err != nil {
				return err
			}
		}
	}
	return nil
}
