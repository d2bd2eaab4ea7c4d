package register

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPlainKeys keeps the search for a repeated key short.
const maxPlainKeys = 64

// plainEntries reads the layout that cdg and SpecDojo write, in which each
// line is a key with a simple value or an element of a simple list. It is false
// for anything else, which is left to [yamlEntries]: that takes most of the
// time of listing a large register. FuzzPlain holds the two to one result.
func plainEntries(lines []string, first int) ([]entry, bool) {
	entries := make([]entry, 0, min(len(lines), maxPlainKeys))
	started, inList := false, false
	for i, line := range lines {
		if strings.ContainsFunc(line, unicode.IsControl) || len(entries) == maxPlainKeys {
			return nil, false
		}
		text := strings.Trim(line, " ")
		switch indent := indentOf(line); {
		case text == "" || text[0] == '#':
		case indent == 0 && text == namespace+":" && !started:
			started = true
		case indent == 2 && started:
			key, rest, ok := strings.Cut(text, ":")
			inList = rest == ""
			value, isPlain := plainValue(rest)
			if !ok || !isPlainKey(key) || !isPlain && !inList || slices.ContainsFunc(entries, func(e entry) bool { return e.key == key }) {
				return nil, false
			}
			entries = append(entries, entry{key: key, value: value, line: first + i})
		case indent == 4 && inList && text[0] == '-':
			if _, ok := plainValue(text[1:]); !ok {
				return nil, false
			}
			entries[len(entries)-1].nested = true
		default:
			return nil, false
		}
	}
	return entries, true
}

func isPlainKey(key string) bool {
	return key != "" && key != "null" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// plainValue reads what follows a colon or a dash: a space, then text in double
// quotes without an escape or text that starts with a letter or a digit.
func plainValue(rest string) (string, bool) {
	value := strings.TrimLeft(strings.TrimSuffix(rest, commentOf(rest)), " ")
	if value == "" || rest[0] != ' ' {
		return "", false
	}
	if inner, ok := strings.CutPrefix(value, `"`); ok {
		inner, ok = strings.CutSuffix(inner, `"`)
		return inner, ok && !strings.ContainsAny(inner, `"\`)
	}
	if value == "null" || value == "Null" || value == "NULL" {
		return "", true
	}
	r, _ := utf8.DecodeRuneInString(value)
	return value, (unicode.IsLetter(r) || unicode.IsDigit(r)) && !strings.Contains(value, ": ") &&
		!strings.HasSuffix(value, ":") && !strings.ContainsAny(value, "#<")
}
