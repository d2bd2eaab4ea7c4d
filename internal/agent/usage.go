package agent

// Plus adds two usages. A field is unknown only if it is unknown in both.
func (u Usage) Plus(v Usage) Usage {
	return Usage{sum(u.InputTokens, v.InputTokens), sum(u.OutputTokens, v.OutputTokens), sum(u.USD, v.USD)}
}

// Tokens is input and output together, or nil if neither is known.
func (u Usage) Tokens() *int64 { return sum(u.InputTokens, u.OutputTokens) }

func sum[T int64 | float64](a, b *T) *T {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// Minus is what u has beyond an earlier v.
func (u Usage) Minus(v Usage) Usage {
	return u.Plus(Usage{negative(v.InputTokens), negative(v.OutputTokens), negative(v.USD)})
}

func negative[T int64 | float64](a *T) *T {
	if a == nil {
		return nil
	}
	return new(-*a)
}
