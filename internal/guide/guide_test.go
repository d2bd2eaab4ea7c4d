package guide

import (
	"strings"
	"testing"
)

func TestOnlyAnUntouchedFileCountsAsOurs(t *testing.T) {
	file := func(text string) string { return text + "\n" + stamp{Local, 2, sum(text)}.String() + "\n" }
	for name, c := range map[string]struct {
		text string
		want State
	}{
		"as written":          {file(Text), Current},
		"checked out as CRLF": {strings.ReplaceAll(file(Text), "\n", "\r\n"), Current},
		"another version's":   {file("An older guide.\n"), Outdated},
		"a word changed":      {strings.Replace(file(Text), "graph", "list", 1), Edited},
		"a line at the end":   {file(Text) + "Mine.\n", Edited},
		"without its stamp":   {Text, Foreign},
		"cut in its stamp":    {strings.TrimSuffix(file(Text), "-->\n"), Foreign},
		"empty":               {"", Foreign},
	} {
		if got, _ := classify(c.text); got != c.want {
			t.Errorf("a file %s is %s, want %s", name, got, c.want)
		}
	}
}
