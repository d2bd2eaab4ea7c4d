package words

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"cdg/internal/agent"
	"cdg/internal/api"
	"cdg/internal/run"
)

const unknown = "unknown"

// Elapsed is the time from a start to its end or, while the work goes on, to now. Otherwise it is nothing.
func Elapsed(s run.Status, started, ended time.Time) string {
	if s.Status == InProgress {
		ended = time.Now()
	}
	if started.IsZero() || ended.Before(started) {
		return ""
	}
	return Duration(ended.Sub(started))
}

// Duration words a length of time, to the second.
func Duration(d time.Duration) string { return d.Round(time.Second).String() }

// Moment words a local time. The zero time is nothing.
func Moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

// Tokens words the number of tokens used.
func Tokens(u agent.Usage) string {
	if u.Tokens() == nil {
		return unknown
	}
	return humanize.Comma(*u.Tokens())
}

// Cost words the money spent.
func Cost(u agent.Usage) string {
	switch {
	case u.USD == nil:
		return unknown
	case *u.USD > 0 && *u.USD < 0.01:
		return fmt.Sprintf("$%.4f", max(*u.USD, 0.0001))
	}
	return fmt.Sprintf("$%.2f", *u.USD)
}

// Spent is Sum for some tasks together.
func Spent(word func(agent.Usage) string, tasks ...api.Task) string {
	var usage agent.Usage
	var coverage run.Coverage
	for _, t := range tasks {
		usage = usage.Plus(t.Usage)
		coverage.Add(t.Coverage, 1)
	}
	return Sum(word, usage, coverage)
}

// Sum words what agents consumed. It is nothing if none has run, and "at least" a sum that has unknown parts.
func Sum(word func(agent.Usage) string, u agent.Usage, c run.Coverage) string {
	switch sum := word(u); {
	case c.Attempts == 0:
		return ""
	case sum != word(c.Whole(u)):
		return "at least " + sum
	default:
		return sum
	}
}
