package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"cdg/internal/plain"
)

// An event is shortened while it is read, in ways that keep it valid JSON and keep its small fields, which are the ones
// that say how a turn ended.
const (
	maxString = 256 << 10 // a longer string is cut, and ends in a note
	maxArray  = 1 << 20   // a longer array loses its later elements
	maxObject = 2 << 20   // a longer object, other than the event itself, is emptied
	maxEvent  = 8 << 20   // what is still longer is malformed
	maxDepth  = 1000
)

// event is one line of an agent's output.
type event struct {
	data []byte
	cut  int // how many bytes were left out
	err  error
}

// eventReader reads one JSON object a line, in bounded memory.
type eventReader struct {
	in *bufio.Reader
}

func newEventReader(r io.Reader) eventReader { return eventReader{bufio.NewReaderSize(r, 32<<10)} }

// next returns the next event. Its error is io.EOF at the end, and io.ErrUnexpectedEOF if that is inside an event.
func (r eventReader) next() event {
	for {
		line, err := r.in.ReadSlice('\n')
		var ev event
		if errors.Is(err, bufio.ErrBufferFull) {
			var s shortener
			for ; ; line, err = r.in.ReadSlice('\n') {
				if tooBig := s.write(line); tooBig != nil {
					return event{err: tooBig}
				}
				if !errors.Is(err, bufio.ErrBufferFull) {
					break
				}
			}
			ev = event{data: s.out, cut: s.cut}
		} else {
			ev.data = bytes.Clone(line)
		}
		ev.data = bytes.TrimSpace(ev.data)
		switch {
		case len(ev.data) == 0 && err == nil:
			continue
		case len(ev.data) == 0:
			return event{err: err}
		case ev.data[0] == '{' && json.Valid(ev.data):
			return ev
		case ev.data[0] == '{' && err != nil:
			return event{err: io.ErrUnexpectedEOF}
		}
		return event{err: fmt.Errorf("this line is not a JSON object: %s", plain.Line(string(ev.data[:min(len(ev.data), 1000)]), 200))}
	}
}

// shortener copies JSON, leaving out what is past the limits. It checks no syntax.
type shortener struct {
	out []byte
	cut int

	open     []int // where in out each open array or object starts
	skipping int   // while the rest of the innermost of them is left out, 1 + the depth inside it

	inString  bool
	escape    int // what is left of an escape: -1 after the backslash, else hex digits
	kept      int // of this string
	stringCut int
}

func (s *shortener) write(p []byte) error {
	for len(p) > 0 {
		if s.inString {
			p = p[s.stringPart(p):]
			continue
		}
		s.structure(p[0])
		p = p[1:]
		if len(s.open) > maxDepth {
			return fmt.Errorf("an event is nested more than %d deep", maxDepth)
		}
	}
	if len(s.out) > maxEvent {
		return fmt.Errorf("an event is longer than %d MiB, even without its long strings and lists", maxEvent>>20)
	}
	return nil
}

func (s *shortener) structure(c byte) {
	switch c {
	case '"':
		s.inString, s.kept, s.stringCut = true, 0, 0
	case '{', '[':
		if s.skipping > 0 {
			s.skipping++
		} else {
			s.open = append(s.open, len(s.out))
		}
	case '}', ']':
		if s.skipping > 0 {
			s.skipping--
		}
		if s.skipping == 0 && len(s.open) > 0 {
			s.open = s.open[:len(s.open)-1]
		}
	case ',':
		if s.skipping == 0 && len(s.open) > 1 {
			s.limitInnermost()
		}
	}
	if s.skipping > 0 {
		s.cut++
	} else {
		s.out = append(s.out, c)
	}
}

func (s *shortener) limitInnermost() {
	start := s.open[len(s.open)-1]
	switch size := len(s.out) - start; {
	case s.out[start] == '[' && size > maxArray:
		s.skipping = 1
	case size > maxObject:
		s.skipping = 1
		s.cut += size - 1
		s.out = s.out[:start+1]
	}
}

// stringPart takes the next piece of a string from p, and returns its length.
func (s *shortener) stringPart(p []byte) int {
	n, inEscape := 1, s.escape != 0
	switch {
	case s.escape < 0 && p[0] == 'u':
		s.escape = 4
	case s.escape < 0:
		s.escape = 0
	case s.escape > 0:
		s.escape--
	case p[0] == '\\':
		s.escape = -1
	case p[0] == '"':
		s.endString()
		return 1
	default:
		for n < len(p) && p[n] != '"' && p[n] != '\\' {
			n++
		}
	}
	if s.skipping > 0 {
		s.cut += n
		return n
	}
	keep := 0
	if s.stringCut == 0 {
		keep = min(n, max(0, maxString-s.kept))
		// Neither an escape nor a character is cut in two.
		for keep < n && s.kept+keep < maxString+8 && (inEscape || p[keep]&0xC0 == 0x80) {
			keep++
		}
	}
	s.out = append(s.out, p[:keep]...)
	s.kept += keep
	s.stringCut += n - keep
	return n
}

func (s *shortener) endString() {
	s.inString = false
	if s.skipping > 0 {
		s.cut++
		return
	}
	if s.stringCut > 0 {
		s.cut += s.stringCut
		s.out = fmt.Appendf(s.out, " [… %d bytes cut]", s.stringCut)
	}
	s.out = append(s.out, '"')
}

// decodeLoosely fills in the fields of v that have the expected type. It is for what only goes to the log, or for
// telling events apart, where a field that a new version has reshaped must not end the turn.
func decodeLoosely(data []byte, v any) { _ = json.Unmarshal(data, v) }
