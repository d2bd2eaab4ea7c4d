package catalog

import (
	"fmt"
	"strings"
	"unicode"
)

// AcceptEdits is the mode in which Claude Code edits its folder unasked. For an ACP agent cdg gives it the same
// meaning: it approves edits inside the workspace itself.
const AcceptEdits = "acceptEdits"

// Yolo is the mode in which an agent never asks.
const Yolo = "yolo"

// CheckMode says what is wrong with a mode for the protocol. The empty mode leaves the choice to the agent.
func CheckMode(p Protocol, mode string) error {
	switch {
	case mode == "":
		return nil
	case p == Codex:
		_, err := ParseCodexMode(mode)
		return err
	case p == Text:
		return fmt.Errorf("a text agent has no mode: put %q in its command instead", mode)
	case p == Claude && !isWord(mode):
		return fmt.Errorf("%q is not one word, such as acceptEdits, default, plan or yolo", mode)
	case strings.ContainsFunc(mode, unicode.IsSpace):
		return fmt.Errorf("%q is not the id of a mode, such as acceptEdits or yolo", mode)
	}
	return nil
}

func isWord(s string) bool {
	return !strings.HasPrefix(s, "-") && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

// EditMode is the narrowest mode in which the agent edits its workspace unasked. It is empty for a text agent.
func EditMode(p Protocol) string {
	switch p {
	case Claude, ACP:
		return AcceptEdits
	case Codex:
		return "sandbox=workspace-write"
	case Text:
	}
	return ""
}

// CanAsk reports whether the agent, in its mode, can stop to ask a person for permission.
func CanAsk(a Agent) bool {
	switch a.Protocol {
	case Claude:
		mode := ClaudeMode(a.Mode)
		return mode != "bypassPermissions" && mode != "dontAsk"
	case Codex:
		mode, _ := ParseCodexMode(a.Mode)
		return mode.Approval != "never" && mode.Reviewer != "auto_review"
	case ACP:
		return a.Mode != Yolo
	case Text:
	}
	return false
}

// ClaudeMode is the value of Claude Code's --permission-mode for a mode.
func ClaudeMode(mode string) string {
	switch mode {
	case Yolo:
		return "bypassPermissions"
	case "askForPermissions":
		return "default"
	}
	return mode
}
