package document

import "strings"

// Nearest returns the name that word is most likely a slip for, or "" if none is alike.
func Nearest(word string, names []string) string {
	if name, edits := nearest(word, names); name != "" && edits <= (len(name)+1)/3 {
		return name
	}
	word = fold(word)
	for _, name := range names {
		if other := fold(name); min(len(word), len(other)) >= 4 && (strings.Contains(other, word) || strings.Contains(word, other)) {
			return name
		}
	}
	return ""
}

// nearest returns the name with the fewest edits from word, not counting letter case, '_' and '-'.
func nearest(word string, names []string) (best string, edits int) {
	word = fold(word)
	for _, name := range names {
		folded := fold(name)
		if max(len(word), len(folded)) > min(len(word), len(folded))*3/2+1 {
			continue
		}
		if d := distance(word, folded); best == "" || d < edits {
			best, edits = name, d
		}
	}
	return best, edits
}

func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(s))
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b string) int {
	n := len(b) + 1
	rows := make([]int, 3*n)
	older, last, row := rows[:n], rows[n:2*n], rows[2*n:]
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
