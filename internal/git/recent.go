package git

import (
	"slices"
	"strings"
	"sync"
)

// recent remembers the last few answers that can't change, such as a commit's tree. A task's stages ask for the same ones.
type recent[V any] struct {
	mu      sync.Mutex
	answers map[string]V
}

func isID(name string) bool { return len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == "" }

// get answers a question about some objects. Nothing is remembered of one that isn't named by its id, since a ref may move.
func (r *recent[V]) get(ask func() (V, error), objects ...string) (V, error) {
	if slices.ContainsFunc(objects, func(name string) bool { return !isID(name) }) {
		return ask()
	}
	key := strings.Join(objects, " ")
	r.mu.Lock()
	answer, known := r.answers[key]
	r.mu.Unlock()
	if known {
		return answer, nil
	}
	answer, err := ask()
	if err != nil {
		return answer, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil || len(r.answers) == 64 {
		r.answers = map[string]V{}
	}
	r.answers[key] = answer
	return answer, nil
}
