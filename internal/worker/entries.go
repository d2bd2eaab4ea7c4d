package worker

import (
	"strings"
	"unicode/utf8"
)

// weight counts the quotes around an entry too, so that empty ones fill a batch.
func weight(entry string) int { return len(entry) + 3 }

// entries cuts a text to pieces of at most maxEntry bytes: at the end of a line if it can, and never within a character.
func entries(text string) (pieces []string) {
	for len(text) > maxEntry {
		end := strings.LastIndexByte(text[:maxEntry], '\n')
		next := end + 1
		if end < 0 {
			for end = maxEntry; end > maxEntry-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
			next = end
		}
		pieces, text = append(pieces, text[:end]), text[next:]
	}
	return append(pieces, text)
}
