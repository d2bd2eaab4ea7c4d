package agent

// claudeUsage counts a turn's usage. Results have the exact figures, subagents included. Until one comes, and for a
// turn that is killed without one, the model's stream stands in for them.
type claudeUsage struct {
	settled Usage // from results
	earlier Usage // from the messages since the last result, but for the current one
	current claudeTokens
}

type claudeTokens struct {
	Input      *int64 `json:"input_tokens"`
	CacheRead  *int64 `json:"cache_read_input_tokens"`
	CacheWrite *int64 `json:"cache_creation_input_tokens"`
	Output     *int64 `json:"output_tokens"`
}

func (t claudeTokens) usage() Usage {
	return Usage{InputTokens: sum(t.Input, sum(t.CacheRead, t.CacheWrite)), OutputTokens: t.Output}
}

func (u *claudeUsage) stream(event []byte) Usage {
	var e struct {
		Event struct {
			Type    string
			Message struct{ Usage claudeTokens }
			Usage   claudeTokens
		}
	}
	decodeLoosely(event, &e)
	switch e.Event.Type {
	case "message_start":
		u.earlier, u.current = u.earlier.Plus(u.current.usage()), e.Event.Message.Usage
	case "message_delta":
		if output := e.Event.Usage.Output; output != nil {
			u.current.Output = output
		}
	}
	return u.settled.Plus(u.earlier).Plus(u.current.usage())
}

// result leaves total_cost_usd and modelUsage alone: they add up over a session, but without its killed turns.
func (u *claudeUsage) result(event []byte) Usage {
	var r struct {
		Usage  claudeTokens
		Models map[string]struct {
			InputTokens, CacheReadInputTokens, CacheCreationInputTokens, OutputTokens int64

			CostUSD *float64
		} `json:"model_usage_since_last_result"`
	}
	decodeLoosely(event, &r)
	if len(r.Models) == 0 {
		u.settled = u.settled.Plus(r.Usage.usage())
	}
	for _, m := range r.Models {
		input := m.InputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
		u.settled = u.settled.Plus(Usage{&input, &m.OutputTokens, m.CostUSD})
	}
	u.earlier, u.current = Usage{}, claudeTokens{}
	return u.settled
}
