package agent

import (
	"fmt"
	"slices"
	"strings"

	"cdg/internal/agent/catalog"
)

// Interactive returns the command that opens a session in the agent's own interface. Run it in dir.
func Interactive(a catalog.Agent, session, dir string) ([]string, error) {
	switch {
	case !HasSession(a.Protocol):
		return nil, fmt.Errorf("cannot open a session of %s: a text agent has none", a.Name)
	case session == "" || strings.HasPrefix(session, "-"):
		return nil, fmt.Errorf("cannot open a session of %s: %q is not a session id", a.Name, session)
	case a.Protocol == catalog.Claude:
		return slices.Concat(a.Command, []string{"--resume", session}), nil
	case a.Protocol == catalog.Codex:
		return slices.Concat(a.Command, []string{"resume", "--cd", dir, session}), nil
	}
	builtin, ok := catalog.Builtin(a.Name)
	if !ok || !slices.Equal(builtin.Command, a.Command) {
		return nil, fmt.Errorf("cannot open a session of %s: ACP doesn't say how; its id is %s, in %s", a.Name, session, dir)
	}
	return []string{a.Command[0], map[string]string{"gemini": "--resume", "opencode": "--session"}[a.Name], session}, nil
}
