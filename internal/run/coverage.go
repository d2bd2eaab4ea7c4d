package run

import "cdg/internal/agent"

// Coverage says how much of the work a sum of usage stands for. With no Attempts no agent has run, and nothing was spent.
// Where fewer reported a whole figure, its sum is only a lower bound.
type Coverage struct {
	Attempts   int `json:"attempts"`
	WithTokens int `json:"withTokens"`
	WithCost   int `json:"withCost"`
}

// Coverage counts the attempts that agents made.
func (w *Work) Coverage() (c Coverage) {
	for _, a := range w.Attempts {
		if a.Agent != "" {
			c.Add(Coverage{1, number(a.Usage.Tokens() != nil && !a.Unheard), number(a.Usage.USD != nil && !a.Unheard)}, 1)
		}
	}
	return c
}

// Whole returns those figures of a sum that lack nothing.
func (c Coverage) Whole(sum agent.Usage) agent.Usage {
	if c.WithTokens < c.Attempts {
		sum.InputTokens, sum.OutputTokens = nil, nil
	}
	if c.WithCost < c.Attempts {
		sum.USD = nil
	}
	return sum
}

// Add counts d in or, with the sign -1, out again.
func (c *Coverage) Add(d Coverage, sign int) {
	c.Attempts += sign * d.Attempts
	c.WithTokens += sign * d.WithTokens
	c.WithCost += sign * d.WithCost
}
