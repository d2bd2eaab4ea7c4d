package register

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var sampleYAML = strings.Trim(sampleFront, "-\n")

func TestTheUsualLayoutNeedsNoYAMLParser(t *testing.T) {
	if entries, ok := simpleEntries(strings.Split(sampleYAML, "\n"), 1); !ok || len(entries) != 9 {
		t.Errorf("entries = %v, %v", entries, ok)
	}
}

func FuzzSimple(f *testing.F) {
	f.Add(sampleYAML)
	f.Add("specdojo:\n  a:\n  b: null # c\n\n  d: 0x1F, [e] {f} 'g' \"h\"\n  i: \"\"\n  j:\n    # k\n    - \"l\"\n  m: a:b - c ? d")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		got, ok := simpleEntries(lines, 1)
		if !ok || len(got) == 0 || !utf8.ValidString(text) {
			return
		}
		if want, err := yamlEntries(lines, 1); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q:\nsimple %+v\n YAML %+v, %v", text, got, want, err)
		}
	})
}
