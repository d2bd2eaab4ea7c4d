package register

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSimpleKeys keeps the search for a repeated key short.
const maxSimpleKeys = 64

// simpleEntries reads the layout that cdg and SpecDojo write, in which each
// line is a key with a simple value or an element of a simple list. It is false
// for anything else, which is left to [yamlEntries]: that takes most of the
// time of listing a large register. FuzzSimple holds the two to one result.
func simpleEntries(lines []string, first int) ([]entry, bool) {
	entries := make([]entry, 0, min(len(lines), maxSimpleKeys))
	started, inList := false, false
	for i, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) || len(entries) == maxSimpleKeys {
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
			value, isSimple := simpleValue(rest)
			if !ok || !isSimpleKey(key) || !isSimple && !inList || slices.ContainsFunc(entries, func(e entry) bool { return e.key == key }) {
				return nil, false
			}
			entries = append(entries, entry{key: key, value: value, line: first + i})
		case indent == 4 && inList && text[0] == '-':
			if _, ok := simpleValue(text[1:]); !ok {
				return nil, false
			}
			entries[len(entries)-1].nested = true
		default:
			return nil, false
		}
	}
	return entries, true
}

func isSimpleKey(key string) bool {
	return key != "" && len(key) < 100 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// simpleValue reads what follows a colon or a dash: a space, then text in double
// quotes without an escape or text that starts with a letter or a digit.
func simpleValue(rest string) (string, bool) {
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
	return value, (unicode.IsLetter(r) || unicode.IsDigit(r)) && !strings.Contains(value, ": ") && !strings.HasSuffix(value, ":")
}
