// Package document reads YAML and JSONC files into Go structs, and reports every problem with its place in the file.
package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Severity says whether a problem stops the file from being used.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Position is a place in a file. Line and Column count from 1, in characters.
type Position struct {
	File         string
	Line, Column int
}

// Problem is one thing that is wrong, and what to do about it. One that comes from no file has no position.
type Problem struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// String gives the problem in the form that editors link, and the fix on a second line.
func (p Problem) String() string {
	place := ""
	if p.File != "" {
		place = fmt.Sprintf("%s:%d:%d: ", p.File, p.Line, p.Column)
	}
	return fmt.Sprintf("%s%s: %s [%s]\n  fix: %s", place, p.Severity, p.Message, p.Code, p.Fix)
}

// InvalidError is the error of input that has problems of severity Error.
type InvalidError struct{ Problems []Problem }

func (e *InvalidError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns an *InvalidError with the errors among problems, or nil if there are only warnings.
func Err(problems []Problem) error {
	errs := slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return p.Severity != Error })
	if len(errs) == 0 {
		return nil
	}
	return &InvalidError{errs}
}

// Report collects problems. Its zero value is ready to use.
type Report struct{ problems []Problem }

// Error adds a problem that stops the file from being used.
func (r *Report) Error(at Position, code, message, fix string) {
	r.problems = append(r.problems, Problem{at.File, at.Line, at.Column, Error, code, message, fix})
}

// Warn adds a problem that does not.
func (r *Report) Warn(at Position, code, message, fix string) {
	r.problems = append(r.problems, Problem{at.File, at.Line, at.Column, Warning, code, message, fix})
}

// Problems lists what was found in the order of the files. A fault in an anchor is listed once, however many aliases use it.
func (r *Report) Problems() []Problem {
	slices.SortFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	r.problems = slices.Compact(r.problems)
	return r.problems
}

// Quote makes a value from a file short and harmless enough for a message.
func Quote(s string) string {
	const most = 80
	count := 0
	for i := range s {
		if count++; count > most {
			return strconv.Quote(s[:i] + "…")
		}
	}
	return strconv.Quote(s)
}
