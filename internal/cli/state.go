package cli

import (
	"cdg/internal/run"
	"cdg/internal/words"
)

func state(s run.Status) styled { return colour(words.Tint(s)).of(words.State(s)) }

// fullState is state with the status before it, as in pending/on-hold.
func fullState(s run.Status) styled {
	full := state(s)
	if s.Status != "" && s.Status != full.text {
		full.text = s.Status + "/" + full.text
	}
	return full
}
