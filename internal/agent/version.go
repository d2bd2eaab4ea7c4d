package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cdg/internal/agent/catalog"
	"cdg/internal/plain"
	"cdg/internal/proc"
)

// ErrTooOld is in the error of Version for a program that is older than MinVersion.
var ErrTooOld = errors.New("too old")

// MinVersion is the oldest version that cdg drives, or empty if the protocol has none.
func MinVersion(p catalog.Protocol) string {
	return map[catalog.Protocol]string{catalog.Claude: "2.1.300", catalog.Codex: "0.160.0"}[p]
}

// Version asks the agent's program for its version, such as 2.1.358. If that is too old, the error wraps ErrTooOld, and
// the version is returned too. An agent defined in settings has none: nothing says what --version would make it do.
func Version(ctx context.Context, a catalog.Agent, env []string) (string, error) {
	args := append(slices.Clone(a.Command), "--version")
	if MinVersion(a.Protocol) == "" {
		if builtin, ok := catalog.Builtin(a.Name); !ok || !slices.Equal(builtin.Command, a.Command) {
			return "", nil
		}
		args = []string{a.Command[0], "--version"}
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	output, complaint := plain.NewExcerpt(1000, 0), newComplaint()
	exit, err := proc.Run(ctx, proc.Command{Args: args, Env: env}, nil, output, complaint)
	if err != nil {
		return "", fmt.Errorf("cannot get the version of %s: %w", a.Name, err)
	}
	version, _ := findVersion(output.String())
	if exit != 0 || version == "" {
		return "", errors.New(withComplaint(fmt.Sprintf("cannot get the version of %s: --version gave none (exit %d)", a.Name, exit), complaint))
	}
	return version, requireVersion(a, version)
}

// findVersion returns the first x.y.z in text, and its numbers.
func findVersion(text string) (string, []int) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }) {
		var x, y, z int
		if _, err := fmt.Sscanf(word, "%d.%d.%d", &x, &y, &z); err == nil {
			return fmt.Sprintf("%d.%d.%d", x, y, z), []int{x, y, z}
		}
	}
	return "", nil
}

func requireVersion(a catalog.Agent, text string) error {
	version, have := findVersion(text)
	minimum, need := findVersion(MinVersion(a.Protocol))
	// A build from source calls itself 0.0.0.
	if version == "" || version == "0.0.0" || slices.Compare(have, need) >= 0 {
		return nil
	}
	return fmt.Errorf("%s %s is %w: update it to %s or newer", a.Name, version, ErrTooOld, minimum)
}

// checkVersion takes the version that the agent's stream names, and reports whether the turn may go on.
func (c *conversation) checkVersion(text string) bool {
	c.versionSeen = text != ""
	err := requireVersion(c.turn.Agent, text)
	if err != nil {
		c.end(Unsupported, err.Error())
	}
	return err == nil
}

// blameVersion explains the failure of a program too old even to take our arguments.
func blameVersion(ctx context.Context, t Turn, out Outcome) Outcome {
	if MinVersion(t.Agent.Protocol) == "" {
		return out
	}
	if _, err := Version(ctx, t.Agent, t.Env); errors.Is(err, ErrTooOld) {
		out.Ending, out.Diagnostic = Unsupported, err.Error()
	}
	return out
}
