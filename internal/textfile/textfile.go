// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 with a byte order mark. It drops the mark and turns CRLF into LF.
func Decode(raw []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	if err != nil {
		return "", fmt.Errorf("not text in UTF-8 or UTF-16: %w", err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}
