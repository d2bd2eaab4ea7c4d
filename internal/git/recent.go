package git

import "sync"

// recent remembers the last few answers that can't change, such as a commit's tree. A task's stages ask for the same ones.
type recent[V any] struct {
	mu      sync.Mutex
	answers map[string]V
}

func (r *recent[V]) get(key string, ask func() (V, error)) (V, error) {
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
