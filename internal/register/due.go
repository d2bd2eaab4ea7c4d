package register

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// ParseDue takes a date as people type it (2027-1-5, 2027/01/05, 2027年1月5日,
// 5 Jan 2027) and returns it as YYYY-MM-DD. For "", "-" and "none" it returns "".
// It refuses one such as 01/02/2027, which can be read in two ways.
func ParseDue(s string) (string, error) {
	switch word(s) {
	case "", "-", "none", "null":
		return "", nil
	}
	if t, err := time.Parse(time.RFC3339, strings.TrimSpace(s)); err == nil {
		return t.Format(time.DateOnly), nil
	}
	parts := strings.Join(strings.FieldsFunc(strings.Map(halfWidth, s), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("-/.,年月日", r)
	}), " ")
	date := ""
	for _, layout := range []string{"2006 1 2", "20060102", "2 1 2006", "1 2 2006", "2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006"} {
		t, err := time.Parse(layout, parts)
		if err != nil {
			continue
		}
		reading := t.Format(time.DateOnly)
		if date != "" && date != reading {
			return "", fmt.Errorf("the due date %q is ambiguous: write %s or %s", s, date, reading)
		}
		date = reading
	}
	if date == "" {
		return "", fmt.Errorf("the due date %q is not a day of the calendar with its full year: write it as 2027-01-31", s)
	}
	return date, nil
}

// halfWidth undoes what a Japanese input method does to digits and punctuation.
func halfWidth(r rune) rune {
	if r >= '！' && r <= '～' {
		return r - '！' + '!'
	}
	return r
}
