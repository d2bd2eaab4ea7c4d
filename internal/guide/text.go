// Package guide puts the skill that teaches an agent to use cdg where the agent looks for one, and takes it away again.
package guide

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strings"
)

// Text is the guide.
//
//go:embed SKILL.md
var Text string

// stamp is the last line of an installed guide. With it the file alone shows whose it is, also in a colleague's clone.
type stamp struct {
	scope Scope
	// folders counts the folders above the file that were made for it.
	folders int
	sum     string
}

const (
	stampStart  = "<!-- Written by cdg plugin install"
	stampFormat = stampStart + ", which leaves it alone once it is edited: scope %s folders %d sum %s -->"
)

func sum(text string) string {
	digest := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return fmt.Sprintf("%x", digest[:8])
}

func (s stamp) String() string { return fmt.Sprintf(stampFormat, s.scope, s.folders, s.sum) }

// classify says what a file's text is. Git may have changed its line ends, which is no edit.
func classify(text string) (State, stamp) {
	var s stamp
	body, rest, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), stampStart)
	if _, err := fmt.Sscanf(stampStart+rest, stampFormat, &s.scope, &s.folders, &s.sum); err != nil {
		return Foreign, stamp{}
	}
	switch {
	case s.sum != sum(body) || strings.TrimSpace(stampStart+rest) != s.String():
		return Edited, s
	case s.sum != sum(Text):
		return Outdated, s
	}
	return Current, s
}
