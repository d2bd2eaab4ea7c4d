package agent

import (
	"encoding/json"
	"time"
)

// countTokens adds up single requests, since the totals span the session. Codex repeats its last report when it
// resumes a thread and when a request fails.
func (c *codex) countTokens(params json.RawMessage, own bool) {
	var p struct {
		ThreadID, TurnID string
		TokenUsage       struct {
			Total struct{ TotalTokens int64 }
			Last  struct{ InputTokens, OutputTokens *int64 }
		}
	}
	decodeLoosely(params, &p)
	repeated := c.totals[p.ThreadID] == p.TokenUsage.Total.TotalTokens
	remember(c.totals, p.ThreadID, p.TokenUsage.Total.TotalTokens)
	if last := p.TokenUsage.Last; !repeated && (!own || p.TurnID == c.active) {
		c.setUsage(c.out.Usage.Plus(Usage{InputTokens: last.InputTokens, OutputTokens: last.OutputTokens}))
	}
}

// noteLimits keeps the time at which all the windows that are used up have reset.
func (c *codex) noteLimits(params json.RawMessage) {
	type window struct {
		UsedPercent float64
		ResetsAt    int64
	}
	var p struct {
		RateLimits struct{ Primary, Secondary window }
	}
	decodeLoosely(params, &p)
	for _, w := range []window{p.RateLimits.Primary, p.RateLimits.Secondary} {
		if at := time.Unix(w.ResetsAt, 0); w.UsedPercent >= 100 && w.ResetsAt > 0 && at.After(c.resetsAt) {
			c.resetsAt = at
		}
	}
}
