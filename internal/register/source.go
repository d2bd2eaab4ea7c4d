package register

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// source is a file's bytes cut into lines, in its own encoding. Its lines
// match those of the decoded text one for one, so an edit can be worked out on
// the text and leave every other line's bytes alone.
type source struct {
	bom   []byte
	order binary.AppendByteOrder // nil for UTF-8
	lines [][]byte               // with their endings; the last has none, and may be empty
}

func splitSource(raw []byte) source {
	var s source
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		s.bom = raw[:3]
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		s.bom, s.order = raw[:2], binary.LittleEndian
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		s.bom, s.order = raw[:2], binary.BigEndian
	}
	newline, start := s.encode("\n"), len(s.bom)
	for i := start; i < len(raw); i += len(newline) {
		if bytes.HasPrefix(raw[i:], newline) {
			s.lines = append(s.lines, raw[start:i+len(newline)])
			start = i + len(newline)
		}
	}
	s.lines = append(s.lines, raw[start:])
	return s
}

func (s source) encode(text string) []byte {
	if s.order == nil {
		return []byte(text)
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = s.order.AppendUint16(out, unit)
	}
	return out
}

// replace returns the file with text in place of the lines from up to to. The
// new lines end as the first old one does, or else as the line above.
func (s source) replace(from, to int, text ...string) []byte {
	last := len(s.lines) - 1
	model := min(from, last-1)
	if from == to {
		model = min(from-1, last-1)
	}
	ending := s.encode("\r\n")
	if model < 0 || !bytes.HasSuffix(s.lines[model], ending) {
		ending = s.encode("\n")
	}
	out := slices.Concat(s.bom, slices.Concat(s.lines[:from]...))
	if from > last && len(s.lines[last]) > 0 {
		out = append(out, ending...)
	}
	for _, line := range text {
		out = append(append(out, s.encode(line)...), ending...)
	}
	return append(out, slices.Concat(s.lines[to:]...)...)
}
