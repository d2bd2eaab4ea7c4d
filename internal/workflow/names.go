package workflow

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxComponent is the longest part of a ref that Git can store: a file name, with room for ".lock".
	maxComponent = 255 - len(".lock")
	stampLength  = len("-YYYYMMDD-HHMMSS-NN")
	maxIDLength  = len("t9007199254740991-")
)

// Slug turns a title into the part of a branch name that follows "t<id>-". It is never empty, and leaves room for a snapshot's time.
func Slug(title string) string {
	words := strings.FieldsFunc(refSafe(strings.ToLower(title)), func(r rune) bool { return r == '-' })
	slug := strings.Trim(cut(strings.Join(words, "-"), maxComponent-stampLength-maxIDLength), ".-")
	return cmp.Or(mendEnds(slug), "task")
}

// FillTemplate makes a commit message from a commitTemplate.
func FillTemplate(template, title string) string {
	return strings.ReplaceAll(template, "{title}", title)
}

// nameOf gives the name of the workflow at a path under dags/, less its extension.
func nameOf(stem string) string {
	return mendEnds(cut(refSafe(strings.ReplaceAll(stem, "/", "_")), maxComponent-stampLength))
}

// refSafe turns into '-' what cannot stand inside one component of a ref, and what would not show in a terminal.
func refSafe(s string) string {
	var last rune
	return strings.Map(func(r rune) rune {
		// Joiners are part of the spelling in Persian and in Indic scripts.
		visible := unicode.IsPrint(r) && r != utf8.RuneError || unicode.Is(unicode.Join_Control, r)
		if !visible || r == '/' || bannedInRef(r) || last == '.' && r == '.' || last == '@' && r == '{' {
			r = '-'
		}
		last = r
		return r
	}, s)
}

func bannedInRef(r rune) bool {
	return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r)
}

func mendEnds(s string) string {
	if rest, ok := strings.CutSuffix(s, ".lock"); ok {
		return rest + "-lock"
	}
	if rest, ok := strings.CutSuffix(s, "."); ok {
		return rest + "-"
	}
	return s
}

func cut(s string, most int) string {
	if len(s) <= most {
		return s
	}
	for !utf8.RuneStart(s[most]) {
		most--
	}
	return s[:most]
}

// branchFault says why `git check-ref-format --branch` would refuse the name, or why Git could not store it. It is "" for a good name.
func branchFault(name string) string {
	switch {
	case name == "HEAD" || name == "@":
		return "Git keeps that name for itself"
	case strings.HasPrefix(name, "-"):
		return "it starts with -"
	case strings.HasSuffix(name, "."):
		return "it ends with a dot"
	case strings.ContainsFunc(name, bannedInRef):
		return `it has a space, a control character or one of ~ ^ : ? * [ \`
	case strings.Contains(name, "..") || strings.Contains(name, "@{"):
		return "it has .. or @{"
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case part == "":
			return "it has a / at an end, or two together"
		case strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock"):
			return "a part of it starts with a dot or ends with .lock"
		case len(part) > maxComponent:
			return "a part of it is too long for a file name"
		}
	}
	return ""
}
