package run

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
			c.add(Coverage{1, number(a.Usage.Tokens() != nil && !a.Unheard), number(a.Usage.USD != nil && !a.Unheard)}, 1)
		}
	}
	return c
}

func (c *Coverage) add(d Coverage, sign int) {
	c.Attempts += sign * d.Attempts
	c.WithTokens += sign * d.WithTokens
	c.WithCost += sign * d.WithCost
}
