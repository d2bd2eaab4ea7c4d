package mcp

import (
	"encoding/json"
	"io"

	"cdg/internal/plain"
)

// maxAnswer keeps an answer from filling the agent's context. It is about 10,000 tokens.
const maxAnswer = 32 << 10

// newExcerpt leaves room for the lines that say what is missing.
func newExcerpt() *plain.Excerpt { return plain.NewExcerpt(maxAnswer/2-512, maxAnswer/2-512) }

func bounded(text string) string {
	excerpt := newExcerpt()
	_, _ = io.WriteString(excerpt, text)
	return excerpt.String()
}

// paging is the input of a tool that answers with a list.
type paging struct {
	Offset uint `json:"offset,omitempty" jsonschema:"Where to go on in a long list: the nextOffset of the last answer."`
}

// rest is a part of an answer whose list goes on.
type rest struct {
	NextOffset int `json:"nextOffset,omitempty"`
}

// page returns as much of a list as leaves room for the rest of an answer, and at least one entry.
func page[T any](list []T, from paging) ([]T, rest) {
	start, size := int(min(from.Offset, uint(len(list)))), 0
	for i := start; i < len(list); i++ {
		data, _ := json.Marshal(list[i])
		if size += len(data) + 1; size > maxAnswer*3/4 && i > start {
			return list[start:i], rest{i}
		}
	}
	return list[start:], rest{}
}
