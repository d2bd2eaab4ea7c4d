package catalog

import (
	"path/filepath"
	"strings"

	"cdg/internal/proc"
)

// Names lists the built-in agents, the preferred one first.
func Names() []string { return []string{"codex", "claude", "gemini", "opencode"} }

// Builtin returns the agent that needs no definition in settings.
func Builtin(name string) (Agent, bool) {
	switch name {
	case "codex":
		return Agent{Name: name, Protocol: Codex, Command: []string{"codex"}}, true
	case "claude":
		return Agent{Name: name, Protocol: Claude, Command: []string{"claude"}}, true
	case "gemini":
		return Agent{Name: name, Protocol: ACP, Command: []string{"gemini", "--acp"}}, true
	case "opencode":
		return Agent{Name: name, Protocol: ACP, Command: []string{"opencode", "acp"}}, true
	}
	return Agent{}, false
}

// Installed reports whether the agent's program is found on the PATH in env.
// A relative path such as ./bot counts as installed, since it names a file in a workspace that may not exist yet.
func (a Agent) Installed(env []string) bool {
	if len(a.Command) == 0 {
		return false
	}
	program := a.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return true
	}
	_, err := proc.LookPath(program, "", env)
	return err == nil
}
