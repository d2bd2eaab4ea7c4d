// Package plain turns what users, agents and programs wrote into text that is
// safe to print and of a bounded size.
package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Text returns s as valid UTF-8 with no terminal control sequences, and no
// control characters but newline and tab. CRLF and a lone CR become a newline.
func Text(s string) string {
	if clean(s) {
		return s
	}
	s = strings.ReplaceAll(s, "\r\n", "\n")
	s = strings.ReplaceAll(s, "\r", "\n")
	var b strings.Builder
	b.Grow(len(s))
	// By line, so that a sequence that never ends hides no more than the rest of its line.
	for line := range strings.Lines(s) {
		line, ended := strings.CutSuffix(line, "\n")
		if !clean(line) {
			line = strings.Map(printable, ansi.Strip(strings.ToValidUTF8(line, "\uFFFD")))
		}
		b.WriteString(line)
		if ended {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func clean(s string) bool {
	for i := 0; i < len(s); i++ {
		if c := s[i]; c-' ' > '~'-' ' && c != '\n' && c != '\t' {
			return utf8.ValidString(s[i:]) && !strings.ContainsFunc(s[i:], unsafe)
		}
	}
	return true
}

// unsafe is true of control characters, and of those that reorder the text after them.
func unsafe(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' ||
		'\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

func printable(r rune) rune {
	if unsafe(r) {
		return -1
	}
	return r
}

// Line returns Text(s) as one line of at most maxRunes, ending in an ellipsis if
// it was cut. Each run of white space becomes one space. A maxRunes of 0 or less is no limit.
func Line(s string, maxRunes int) string {
	s = strings.Join(strings.Fields(Text(s)), " ")
	if maxRunes <= 0 || utf8.RuneCountInString(s) <= maxRunes {
		return s
	}
	end := 0
	for range maxRunes - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end] + "…"
}

// ShellQuote returns s as one word of a POSIX shell, in quotes only if it needs them.
func ShellQuote(s string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@"
	// zsh expands a word that starts with an equals sign.
	if s != "" && s[0] != '=' && strings.Trim(s, bare) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
