package register

import "strings"

// span is the text that one key and its value take up. The YAML parser says
// only where a key starts.
type span struct {
	head     string // the first line up to the value: indentation, key, colon, space
	comment  string // what follows the value on its line
	end      int    // the line after the value's last
	anchored bool   // the value has an anchor, so other keys may share it
}

// spanOf measures the key that starts line at of valid YAML. It is false if the
// line doesn't start with a key and a colon.
func spanOf(lines []string, at int) (span, bool) {
	if at < 0 || at >= len(lines) {
		return span{}, false
	}
	line := lines[at]
	indent := indentOf(line)
	if indent == 0 || indent == len(line) || strings.ContainsRune("{?", rune(line[indent])) {
		return span{}, false
	}
	keyEnd := indent
	if isQuote(line[indent]) {
		_, keyEnd = quoteEnd(lines[:at+1], at, indent)
	}
	colon := strings.IndexByte(line[keyEnd:], ':')
	if colon < 0 {
		return span{}, false
	}
	afterColon := keyEnd + colon + 1
	value := strings.TrimLeft(line[afterColon:], " \t")
	s := span{head: line[:afterColon] + " ", comment: commentOf(line[afterColon:])}
	if value != "" && value[0] != '#' {
		s.head = line[:len(line)-len(value)]
	}
	for strings.HasPrefix(value, "!") || strings.HasPrefix(value, "&") {
		s.anchored = s.anchored || value[0] == '&'
		_, value, _ = strings.Cut(value, " ")
		value = strings.TrimLeft(value, " ")
	}
	switch {
	case value != "" && isQuote(value[0]):
		last, column := quoteEnd(lines, at, len(line)-len(value))
		s.end, s.comment = last+1, commentOf(lines[last][column:])
	case value != "" && (value[0] == '|' || value[0] == '>'):
		s.end = blockEnd(lines, at)
	default:
		s.end = plainEnd(lines, at)
	}
	return s, true
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// quoteEnd returns the place just after the quoted text that starts at lines[at][column].
func quoteEnd(lines []string, at, column int) (int, int) {
	quote := lines[at][column]
	for i := column + 1; ; at, i = at+1, 0 {
		line := lines[at]
		for ; i < len(line); i++ {
			switch {
			case quote == '"' && line[i] == '\\', quote == '\'' && strings.HasPrefix(line[i:], "''"):
				i++
			case line[i] == quote:
				return at, i + 1
			}
		}
		if at == len(lines)-1 {
			return at, len(line)
		}
	}
}

// blockEnd measures a "|" or ">" value, in which "#" starts no comment.
func blockEnd(lines []string, at int) int {
	end, least := at+1, indentOf(lines[at])+1
	for i := firstText(lines, end); i < len(lines); i = firstText(lines, end) {
		if end == at+1 {
			least = max(least, indentOf(lines[i]))
		}
		if indentOf(lines[i]) < least {
			return max(end, plainEnd(lines, at))
		}
		end = i + 1
	}
	return end
}

// plainEnd measures any other value, less the blank lines and comments after it.
func plainEnd(lines []string, at int) int {
	end, indent := at+1, indentOf(lines[at])
	for i := at + 1; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		if text == "" || text[0] == '#' {
			continue
		}
		// A list may be indented as little as its key.
		isListItem := text == "-" || strings.HasPrefix(text, "- ")
		if n := indentOf(lines[i]); n < indent || n == indent && !isListItem {
			break
		}
		end = i + 1
	}
	return end
}

// commentOf returns the comment at the end of unquoted text, with the spaces before it.
func commentOf(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == '#' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return text[len(strings.TrimRight(text[:i], " \t")):]
		}
	}
	return ""
}
