package register

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var sampleYAML = strings.Trim(sampleFront, "-\n")

func TestTheUsualLayoutNeedsNoYAMLParser(t *testing.T) {
	if entries, ok := plainEntries(strings.Split(sampleYAML, "\n"), 1); !ok || len(entries) != 9 {
		t.Errorf("entries = %v, %v", entries, ok)
	}
}

func FuzzPlain(f *testing.F) {
	f.Add(sampleYAML)
	f.Add("specdojo:\n  a:\n  b: null # c\n\n  d: 0x1F, [e] {f} 'g' \"h\"\n  i: \"\"\n  j:\n    # k\n    - \"l\"\n  m: a:b - c ? d")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		got, ok := plainEntries(lines, 1)
		if !ok || !utf8.ValidString(text) {
			return
		}
		if want, err := yamlEntries(lines, 1); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q:\nplain %+v\n YAML %+v, %v", text, got, want, err)
		}
	})
}
