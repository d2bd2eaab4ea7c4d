package register

import (
	"strings"
	"unicode"

	"cdg/internal/plain"
)

// oneLine is [plain.Line], but keeps an ideographic space, which is part of how
// a Japanese title or name is written.
func oneLine(s string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(plain.Text(s), func(r rune) bool {
		return r != '\u3000' && unicode.IsSpace(r)
	}), " "))
}

// word turns "In Progress" and "IN_PROGRESS" into "in-progress".
func word(s string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' {
			return '-'
		}
		return unicode.ToLower(r)
	}, oneLine(s))
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
