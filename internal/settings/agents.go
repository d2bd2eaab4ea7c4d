package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cdg/internal/agent/catalog"
	"cdg/internal/document"
)

// Agent finds an agent by name, with its agentDefaults. One defined under agents hides a built-in one.
// A name in another letter case is found too; the result has the right one.
func (s *Settings) Agent(name string) (catalog.Agent, bool) {
	agent, ok := s.lookUp(name)
	if !ok {
		agent, ok = s.lookUp(strings.ToLower(strings.TrimSpace(name)))
	}
	options := s.AgentDefaults[agent.Name]
	agent.Mode, agent.Model, agent.Effort = options.Mode, options.Model, options.Effort
	return agent, ok
}

func (s *Settings) lookUp(name string) (catalog.Agent, bool) {
	if own, ok := s.Agents[name]; ok {
		return catalog.Agent{Name: name, Protocol: cmp.Or(catalog.Protocol(own.Protocol), catalog.Text), Command: own.Command}, true
	}
	return catalog.Builtin(name)
}

// Available reports whether tasks may use the agent of this name.
func (s *Settings) Available(name string) bool {
	_, own := s.Agents[name]
	return own || len(s.AvailableAgents) == 0 ||
		slices.ContainsFunc(s.AvailableAgents, func(listed string) bool { return strings.EqualFold(listed, name) })
}

// UnknownAgent gives the message and the fix for a name that Agent does not find.
func (s *Settings) UnknownAgent(name string) (message, fix string) {
	names := append(slices.Sorted(maps.Keys(s.Agents)), catalog.Names()...)
	fix = "use one of " + strings.Join(catalog.Names(), ", ") + `, or define it under "agents" in the settings`
	if near := document.Nearest(name, names); near != "" {
		fix = "did you mean " + document.Quote(near) + "? Otherwise " + fix
	}
	return "there is no agent " + document.Quote(name), fix
}

func (s *Settings) validateAgents(r *document.Report) {
	known := func(name string, at document.Place, report func(document.Position, string, string, string)) {
		if _, ok := s.Agent(name); !ok && name != "" {
			message, fix := s.UnknownAgent(name)
			report(at.Pos(), "unknown-agent", message, fix)
		}
	}
	known(s.DefaultAgent, s.At("defaultAgent"), r.Error)
	if s.Reporter != nil {
		known(s.Reporter.Agent, s.At("reporter").At("agent"), r.Error)
	}
	for i, name := range s.FallbackAgents {
		known(name, s.At("fallbackAgents").Item(i), r.Error)
	}
	// These two only warn: shared settings may speak of an agent that someone defines locally.
	for i, name := range s.AvailableAgents {
		known(name, s.At("availableAgents").Item(i), r.Warn)
	}
	defaults := make(map[string]AgentOptions, len(s.AgentDefaults))
	for _, name := range slices.Sorted(maps.Keys(s.AgentDefaults)) {
		options := s.AgentDefaults[name]
		known(name, options.Place, r.Warn)
		if agent, ok := s.Agent(name); ok {
			ValidateMode(agent, options.Mode, options.At("mode"), r)
			name = agent.Name
		}
		defaults[name] = options
	}
	s.AgentDefaults = defaults
}

// ValidateMode reports a mode that the agent does not have.
func ValidateMode(agent catalog.Agent, mode string, at document.Place, r *document.Report) {
	if mode == "" {
		return
	}
	if err := catalog.CheckMode(agent.Protocol, mode); err != nil {
		fix := "remove mode"
		if edit := catalog.EditMode(agent.Protocol); edit != "" {
			fix = "correct it; to let the agent edit its workspace, use " + edit
		}
		r.Error(at.Pos(), "invalid-mode", err.Error(), fix)
	}
}
