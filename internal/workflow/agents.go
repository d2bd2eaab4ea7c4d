package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"cdg/internal/agent/catalog"
	"cdg/internal/document"
	"cdg/internal/settings"
)

// executor is the agent that does a task's work.
func (l *loader) executor(t *fileTask) catalog.Agent {
	name, at := t.Agent, t.At("agent")
	if name == "" {
		name, at = l.defaultAgent(), l.settings.At("defaultAgent")
	}
	if name == "" {
		// One place for all tasks, so that it is said once.
		l.Error(l.file.At("tasks").Pos(), "agent-not-installed", "a task needs an agent, and neither codex nor claude is installed and available",
			`install one (npm install -g @openai/codex, or @anthropic-ai/claude-code), or set "defaultAgent" in the settings`)
		return catalog.Agent{}
	}
	agent, ok := l.require(name, at)
	if !ok {
		return agent
	}
	settings.ValidateMode(agent, t.Mode, t.At("mode"), &l.Report)
	agent.Mode, agent.Model, agent.Effort = cmp.Or(t.Mode, agent.Mode), cmp.Or(t.Model, agent.Model), cmp.Or(t.Effort, agent.Effort)
	for _, field := range []string{"model", "effort"} {
		if agent.Protocol == catalog.Text && t.Has(field) {
			l.Warn(t.At(field).Pos(), "unsupported-setting", field+" has no effect on a text agent", "put it in the agent's command in the settings")
		}
	}
	return agent
}

// defaultAgent is the name that the settings give, or else of the first installed agent, or else "".
func (l *loader) defaultAgent() string {
	if l.settings.DefaultAgent != "" {
		return l.settings.DefaultAgent
	}
	for _, name := range append([]string{"codex", "claude"}, l.settings.AvailableAgents...) {
		if _, ok := l.usable(name); ok {
			return name
		}
	}
	return ""
}

// conflictAgent is who resolves the conflicts of work done by executor, which is zero for a run task and for the integration.
func (l *loader) conflictAgent(executor catalog.Agent) catalog.Agent {
	written, agent, ok := l.file.MergeConflictAgent, executor, executor.Name != ""
	if written.Agent != "" {
		agent, ok = l.require(written.Agent, written.At("agent"))
	} else if !ok {
		agent, ok = l.usable(l.defaultAgent())
	}
	if !ok {
		return catalog.Agent{}
	}
	settings.ValidateMode(agent, written.Mode, written.At("mode"), &l.Report)
	agent.Mode, agent.Model = cmp.Or(written.Mode, catalog.EditMode(agent.Protocol)), cmp.Or(written.Model, agent.Model)
	return agent
}

// fallbacks have only their own agentDefaults: a task's mode and model mean nothing to another agent.
func (l *loader) fallbacks(executor catalog.Agent) []catalog.Agent {
	var agents []catalog.Agent
	for i, name := range l.settings.FallbackAgents {
		agent, ok := l.usable(name)
		if !ok {
			l.Warn(l.settings.At("fallbackAgents").Item(i).Pos(), "unsupported-setting",
				fmt.Sprintf("fallback agent %s is not installed or not available, and is passed over", document.Quote(name)), "install it, or remove it from fallbackAgents")
		} else if agent.Name != executor.Name && !slices.ContainsFunc(agents, func(a catalog.Agent) bool { return a.Name == agent.Name }) {
			agents = append(agents, agent)
		}
	}
	return agents
}

func (l *loader) reporter() catalog.Agent {
	written := l.settings.Reporter
	if written == nil {
		return catalog.Agent{}
	}
	agent, _ := l.require(written.Agent, l.settings.At("reporter").At("agent"))
	agent.Mode, agent.Model, agent.Effort = "", cmp.Or(written.Model, agent.Model), cmp.Or(written.Effort, agent.Effort)
	return agent
}

// require reports why the agent cannot be used, if so. It returns true for any agent that exists, so that its mode is still checked.
func (l *loader) require(name string, at document.Place) (catalog.Agent, bool) {
	agent, ok := l.settings.Agent(name)
	switch {
	case !ok:
		message, fix := l.settings.UnknownAgent(name)
		l.Error(at.Pos(), "unknown-agent", message, fix)
	case !l.settings.Available(agent.Name):
		l.Error(at.Pos(), "agent-not-available", fmt.Sprintf("agent %s is not in availableAgents", document.Quote(name)), `add it to "availableAgents" in the settings, or use another agent`)
	case !l.isInstalled(agent):
		l.Error(at.Pos(), "agent-not-installed", fmt.Sprintf("agent %s is not installed: there is no program %s on PATH", document.Quote(name), document.Quote(agent.Command[0])), "install it, or use another agent")
	}
	return agent, ok
}

func (l *loader) usable(name string) (catalog.Agent, bool) {
	agent, ok := l.settings.Agent(name)
	return agent, ok && l.settings.Available(agent.Name) && l.isInstalled(agent)
}

func (l *loader) isInstalled(agent catalog.Agent) bool {
	is, known := l.installed[agent.Name]
	if !known {
		is = agent.Installed(l.options.Env)
		l.installed[agent.Name] = is
	}
	return is
}
