package worker

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestALongTextIsCutToWholeLinesOrCharacters(t *testing.T) {
	for text, glue := range map[string]string{"": "", strings.Repeat("a line\n", 30_000): "\n", strings.Repeat("語", 60_000): ""} {
		pieces := entries(text)
		if strings.Join(pieces, glue) != text || slices.ContainsFunc(pieces, func(p string) bool { return len(p) > maxEntry || !utf8.ValidString(p) }) {
			t.Errorf("%.20q became %d pieces that don't fit or don't add up", text, len(pieces))
		}
	}
}
