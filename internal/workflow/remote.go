package workflow

import (
	"cmp"
	"strings"

	"cdg/internal/document"
)

// IsQueue reports whether a name can be that of a queue of workers.
func IsQueue(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	return name != "" && name != local && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

// local is the runOn of a task that stays here, whatever its workflow says.
const local = "local"

// queue returns the workers that a task runs on, or nothing.
func (l *loader) queue(t *fileTask) string {
	l.checkRunOn(t.RunOn, t.Place)
	if name := strings.ToLower(cmp.Or(t.RunOn, l.file.RunOn)); name != local {
		return name
	}
	return ""
}

func (l *loader) checkRunOn(written string, in document.Place) {
	switch name := strings.ToLower(written); {
	case name == "" || name == local:
	case !IsQueue(name):
		l.Error(in.At("runOn").Pos(), "invalid-value", "runOn cannot be "+document.Quote(written), "name a queue with up to 64 letters, digits, dots, dashes and underscores")
	case l.shared():
		l.Error(in.At("runOn").Pos(), "conflicting-fields", "runOn needs a branch for each task, and shared-workspace mode has none", "remove runOn or executionMode")
	case l.settings.Remote == nil:
		l.Error(in.At("runOn").Pos(), "missing-field", "runOn needs remote in the settings", `add "remote": {"temporal": "HOST:PORT", "git": "URL"} to .codedag/settings.jsonc`)
	}
}
