package register

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

const (
	idPrefix = "PJR-"
	idLength = 4
	// crockford is Crockford's base 32, which leaves out I, L, O and U.
	crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	idCount   = 1 << (5 * idLength)
)

// ParseID takes an id in any case, with or without its prefix, and returns it as PJR-7K2M.
func ParseID(s string) (string, error) {
	code := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(s)), idPrefix)
	if !isCode(code) {
		return "", fmt.Errorf("%q is not an item's id: one is PJR- and four digits or letters other than I, L, O and U, such as PJR-7K2M", s)
	}
	return idPrefix + code, nil
}

// NewID returns a random id for which taken is false. Ids are random so that
// items added on different branches seldom share one.
func NewID(taken func(id string) bool) (string, error) {
	start := rand.IntN(idCount) //nolint:gosec // an id is no secret
	for i := range idCount {
		n := (start + i) % idCount
		id := idPrefix + string([]byte{crockford[n>>15], crockford[n>>10&31], crockford[n>>5&31], crockford[n&31]})
		if !taken(id) {
			return id, nil
		}
	}
	return "", errors.New("every id is taken")
}

// IDOfFile returns the id in the name or path of an item's file,
// pjr-7k2m-<topic>.md. It is false for any other file, such as pjr-index.md.
func IDOfFile(name string) (string, bool) {
	stem, isMarkdown := strings.CutSuffix(strings.ToUpper(path.Base(name)), ".MD")
	rest, hasPrefix := strings.CutPrefix(stem, idPrefix)
	code, _, _ := strings.Cut(rest, "-")
	if !isMarkdown || !hasPrefix || !isCode(code) {
		return "", false
	}
	return idPrefix + code, true
}

func isCode(s string) bool {
	return len(s) == idLength && strings.Trim(s, crockford) == ""
}
