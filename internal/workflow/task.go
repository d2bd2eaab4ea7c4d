package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/settings"
)

func (l *loader) task(t *fileTask) Task {
	task := l.common(t)
	task.RunOn = l.queue(t)
	prompt := cmp.Or(unlessBlank(t.Prompt), unlessBlank(t.Details))
	switch {
	case t.Run != "" && prompt != "":
		l.Error(t.At("run").Pos(), "conflicting-fields", fmt.Sprintf("task %d has both a prompt and run", t.ID), "keep one; to run a command after the agent, make it a check or a task of its own")
	case unlessBlank(t.Run) != "":
		task.Run = t.Run
		for _, field := range []string{"agent", "mode", "model", "effort"} {
			if t.Has(field) {
				l.Warn(t.At(field).Pos(), "unsupported-setting", field+" has no effect on a run task", "remove it")
			}
		}
	case t.Has("run") && prompt == "":
		if at := t.At("run"); at.Blank() { // else it was reported as mistyped
			l.Error(at.Pos(), "missing-field", "run has no command", "write a shell command, or a prompt in its place")
		}
	default:
		if prompt == "" && task.Title != "" {
			l.Warn(t.Pos(), "missing-prompt", fmt.Sprintf("task %d has no prompt, so its agent is told only the title", t.ID), "add prompt, or run for a shell command; description is for people only")
		}
		task.Prompt = cmp.Or(prompt, task.Title)
		task.Agent = l.executor(t)
		task.Fallbacks = l.fallbacks(task.Agent)
		task.Reporter = l.reporter()
	}
	task.ConflictAgent = l.conflictAgent(task.Agent)
	return task
}

// common resolves what does not depend on who does the work, and so serves the integration too.
func (l *loader) common(t *fileTask) Task {
	f, s := &l.file, l.settings
	title := strings.TrimSpace(t.Title)
	return Task{
		ID:             t.ID,
		Title:          title,
		Description:    t.Description,
		Dependencies:   slices.Compact(slices.Sorted(slices.Values(t.Dependencies))),
		BranchName:     t.BranchName,
		AutoAccepted:   cmp.Or(l.taskFlag, t.AutoAccepted, f.TaskAutoAccepted, s.TaskAutoAccepted) != settings.None,
		AllowEmpty:     t.AllowEmpty,
		CommitMessage:  cmp.Or(unlessBlank(t.CommitMessage), FillTemplate(s.CommitTemplate, title)),
		CommitTemplate: s.CommitTemplate,
		Timeout:        *cmp.Or(t.Timeout, &f.Timeout),
		SilenceTimeout: s.SilenceTimeout,
		RetryDelay:     s.RetryDelay,
		Budget:         Budget(t.Budget),
		Checks:         l.checksOr(t.Checks, l.checks),
		RepairRounds:   *cmp.Or(t.RepairRounds, f.RepairRounds, &s.RepairRounds),
		Hooks:          s.Hooks && !l.shared(),
		Protect:        s.Protect,
		AllowProtected: t.AllowProtected,
		Copy:           s.Workspace.Copy,
		Setup:          s.Workspace.Setup,
		SetupInputs:    s.Workspace.SetupInputs,
	}
}

// checksOr tells a list that is not written, which inherits, from an empty one, which turns checks off.
func (l *loader) checksOr(written []settings.Check, inherited []Check) []Check {
	if written == nil {
		return inherited
	}
	settings.ValidateChecks(written, &l.Report)
	var checks []Check
	for _, c := range written {
		checks = append(checks, Check{ID: c.ID, Run: c.Run, Timeout: c.Timeout, Paths: c.Paths})
	}
	return checks
}

func unlessBlank(s string) string {
	if strings.TrimSpace(s) == "" {
		return ""
	}
	return s
}
