// Package catalog knows which agents exist, how each is started, and what its modes mean.
package catalog

// Protocol is the way in which cdg talks to an agent.
type Protocol string

// The protocols that have an adapter.
const (
	Claude Protocol = "claude"
	Codex  Protocol = "codex"
	ACP    Protocol = "acp"
	Text   Protocol = "text"
)

// Agent is one agent with the options that a piece of work gives it.
type Agent struct {
	Name     string   `json:"name"`
	Protocol Protocol `json:"protocol"`
	// Command is the program, looked up on the run's PATH, and its leading arguments.
	Command []string `json:"command"`
	Mode    string   `json:"mode,omitempty"`
	Model   string   `json:"model,omitempty"`
	Effort  string   `json:"effort,omitempty"`
}
