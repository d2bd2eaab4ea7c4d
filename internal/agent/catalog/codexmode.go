package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// CodexMode is a parsed mode of Codex. An empty field leaves the choice to Codex's own configuration.
type CodexMode struct {
	Approval string // on-request or never
	Sandbox  string // read-only, workspace-write or danger-full-access
	Reviewer string // user or auto_review
	Search   string // true or false
	Network  string // true or false
}

// ParseCodexMode reads a preset, or a comma list of key=value.
func ParseCodexMode(mode string) (CodexMode, error) {
	switch mode {
	case "":
		return CodexMode{}, nil
	case Yolo, "dangerously-bypass-approvals-and-sandbox":
		return CodexMode{Approval: "never", Sandbox: "danger-full-access"}, nil
	case "approve-for-me", "auto":
		return CodexMode{Approval: "on-request", Sandbox: "workspace-write", Reviewer: "auto_review"}, nil
	}
	var m CodexMode
	for pair := range strings.SplitSeq(mode, ",") {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		field, values := m.field(key)
		switch {
		case field == nil:
			return CodexMode{}, fmt.Errorf("%q is not a mode of Codex: use yolo or approve-for-me alone, or a comma list of "+
				"key=value with the keys ask-for-approval, sandbox, approvals_reviewer, search and network_access", key)
		case *field != "":
			return CodexMode{}, fmt.Errorf("%s is given twice", key)
		case !slices.Contains(values, value):
			return CodexMode{}, fmt.Errorf("%s cannot be %q: use %s", key, value, strings.Join(values, " or "))
		}
		*field = value
	}
	if m.Network != "" && m.Sandbox != "workspace-write" {
		return CodexMode{}, errors.New("network_access needs sandbox=workspace-write")
	}
	return m, nil
}

func (m *CodexMode) field(key string) (field *string, values []string) {
	switch key {
	case "ask-for-approval":
		return &m.Approval, []string{"on-request", "never"}
	case "sandbox":
		return &m.Sandbox, []string{"read-only", "workspace-write", "danger-full-access"}
	case "approvals_reviewer":
		return &m.Reviewer, []string{"user", "auto_review"}
	case "search":
		return &m.Search, []string{"true", "false"}
	case "network_access":
		return &m.Network, []string{"true", "false"}
	}
	return nil, nil
}
