// Package register reads and edits a register: a folder of Markdown files in
// SpecDojo's format, one an item. Edits are functions from bytes to bytes, so
// that they serve a Git blob as well as a file, and they leave every line that
// they don't set as it was. Nothing here writes a file or starts a process.
package register

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cdg/internal/plain"
)

// Status is where an item stands.
type Status string

// The statuses. The last four are final.
const (
	Open       Status = "open"
	InProgress Status = "in-progress"
	Waiting    Status = "waiting"
	Review     Status = "review"
	Done       Status = "done"
	Decided    Status = "decided"
	Deferred   Status = "deferred"
	Rejected   Status = "rejected"
)

// The values that cdg writes for item_status, item_type and priority.
var (
	Statuses   = []Status{Open, InProgress, Waiting, Review, Done, Decided, Deferred, Rejected}
	Types      = []string{"todo", "question", "risk", "issue", "change-request", "decision", "note"}
	Priorities = []string{"high", "medium", "low"}
)

const defaultPriority = "medium"

// The keys under "specdojo:" that cdg reads.
const (
	keyType       = "item_type"
	keyStatus     = "item_status"
	keyPriority   = "priority"
	keyOwner      = "owner"
	keyRegistered = "registered_at"
	keyDue        = "due_on"
	keyCompleted  = "completed_at"
	keyBlock      = "block_reason"
	keyConclusion = "conclusion"
)

// Final reports whether only a reopen may change the status.
func (s Status) Final() bool { return s == Done || s == Decided || s == Deferred || s == Rejected }

// ParseStatus takes a status in any letter case.
func ParseStatus(s string) (Status, error) { return oneOf("status", s, Statuses) }

// Item is what an item's file says. Every field up to BlockReason is one line
// without control characters.
type Item struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Type may be none of [Types]: SpecDojo has more, such as epic.
	Type     string `json:"type"`
	Status   Status `json:"status"`
	Priority string `json:"priority"`
	// Path is the name given to [Parse]; from [List] and [Find], the path from the repository's root.
	Path  string `json:"path"`
	Owner string `json:"owner,omitempty"`
	// Due is YYYY-MM-DD, or as written if that is not plainly one date.
	Due          string `json:"due,omitempty"`
	RegisteredAt string `json:"registeredAt,omitempty"`
	CompletedAt  string `json:"completedAt,omitempty"`
	BlockReason  string `json:"blockReason,omitempty"`
	Conclusion   string `json:"conclusion,omitempty"`
	// Body is the text under the front matter, title included, with LF endings.
	Body string `json:"body,omitempty"`
	// Raw is the file's bytes, which the edits take.
	Raw []byte `json:"-"`
}

// Error says why an item's file can't be read.
type Error struct {
	// File is empty if the bytes came without a name.
	File string
	// Line counts from 1, and is 0 if the cause is the whole file.
	Line  int
	Cause string
}

func (e *Error) Error() string {
	place := cmp.Or(oneLine(e.File), "the item")
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	return fmt.Sprintf("cannot read %s: %s", place, oneLine(e.Cause))
}

// Parse reads an item. name, the file's name or path, gives the id. The error is an [*Error].
func Parse(name string, raw []byte) (Item, error) {
	id, ok := IDOfFile(name)
	if !ok {
		return Item{}, &Error{File: name, Cause: "an item's file is named like pjr-7k2m-<topic>.md"}
	}
	doc, item, err := readItem(raw)
	if err != nil {
		if e, ok := errors.AsType[*Error](err); ok {
			e.File = name
		}
		return Item{}, err
	}
	body := doc.lines[doc.close+1:]
	item.ID, item.Path, item.Raw = id, name, raw
	item.Body = strings.TrimLeft(strings.Join(body, "\n"), "\n")
	if at := titleLine(body); at >= 0 {
		item.Title = titleOf(body[at], id)
	}
	if item.Title == "" {
		item.Title = oneLine(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	return item, nil
}

// readItem returns the fields of an item that come from its front matter.
func readItem(raw []byte) (*document, Item, error) {
	doc, err := readDocument(raw)
	if err != nil {
		return nil, Item{}, err
	}
	text := func(key string) string {
		e, _ := doc.entry(key)
		if e.nested {
			err = &Error{Line: e.line + 1, Cause: key + " must be text, not a list or a mapping; put it in quotes"}
		}
		return e.value
	}
	item := Item{
		Type:         word(text(keyType)),
		Status:       Status(text(keyStatus)),
		Priority:     cmp.Or(word(text(keyPriority)), defaultPriority),
		Owner:        oneLine(text(keyOwner)),
		Due:          oneLine(text(keyDue)),
		RegisteredAt: oneLine(text(keyRegistered)),
		CompletedAt:  oneLine(text(keyCompleted)),
		BlockReason:  oneLine(text(keyBlock)),
		Conclusion:   strings.TrimSpace(text(keyConclusion)),
	}
	if err != nil {
		return nil, Item{}, err
	}
	status, ok := doc.entry(keyStatus)
	if !ok {
		return nil, Item{}, &Error{Line: doc.open + 1, Cause: `the front matter has no item_status; add "item_status: open", indented, under "specdojo:"`}
	}
	if item.Status, err = oneOf(keyStatus, string(item.Status), Statuses); err != nil {
		return nil, Item{}, &Error{Line: status.line + 1, Cause: err.Error()}
	}
	if due, err := ParseDue(item.Due); err == nil {
		item.Due = due
	}
	return doc, item, nil
}

func oneOf[T ~string](what, s string, allowed []T) (T, error) {
	if v := T(word(s)); slices.Contains(allowed, v) {
		return v, nil
	}
	names := make([]string, len(allowed))
	for i, v := range allowed {
		names[i] = string(v)
	}
	return "", fmt.Errorf("%s %q is not one of %s", what, plain.Line(s, 60), strings.Join(names, ", "))
}
