package textfile

import "testing"

func TestDecode(t *testing.T) {
	for name, raw := range map[string]string{
		"plain":     "é\n",
		"CRLF":      "é\r\n",
		"BOM":       "\xef\xbb\xbfé\r\n",
		"UTF-16 LE": "\xff\xfe\xe9\x00\r\x00\n\x00",
		"UTF-16 BE": "\xfe\xff\x00\xe9\x00\n",
	} {
		if got, err := Decode([]byte(raw)); got != "é\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if got, err := Decode([]byte("caf\xe9\n")); err == nil {
		t.Errorf("Latin-1 was read as %q", got)
	}
}
