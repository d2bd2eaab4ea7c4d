package run

import (
	"fmt"
	"slices"
	"strings"
)

// prompt is what a new session is told: the task, and the feedback on earlier results.
func (t *Task) prompt() string {
	prompt := t.Spec.Prompt
	if t.whole() {
		prompt = "This folder holds the merged results of several tasks. Each passed the project's checks alone, but together they don't. " +
			"Make the smallest change that lets the checks pass and keeps what each task did."
	}
	earlier := slices.DeleteFunc(slices.Clone(t.Feedback), func(f string) bool { return slices.Contains(t.Requests, f) })
	if len(earlier) == 0 {
		return prompt
	}
	return prompt + "\n\nFeedback on earlier attempts:\n\n" + strings.Join(earlier, "\n\n")
}

// followUp is what the executor is told beyond the task itself.
func (t *Task) followUp() string {
	return strings.TrimSpace(strings.Join(append([]string{t.Handoff}, t.Requests...), "\n\n"))
}

const goOn = "Your earlier work is in this folder. Go on from there, and finish the task."

// handoff tells the executor why the task stopped: each failed check, or else the reason for the hold.
func (t *Task) handoff(h *Hold) string {
	failures := t.Work.Failures()
	if h.Reason == CheckFailed && len(failures) > 0 {
		var b strings.Builder
		b.WriteString("These checks failed on the work in this folder. Fix the cause; they will be run again.")
		for _, c := range failures {
			fmt.Fprintf(&b, "\n\nCheck %q (%s) failed: %s.", c.ID, c.Run, c.Outcome)
			if c.FailsOnBaseline {
				b.WriteString(" It fails on the baseline too, before any of this work.")
			}
			b.WriteString("\n" + c.Summary)
		}
		return strings.TrimSpace(b.String())
	}
	text := "The task stopped with " + h.Error() + "\n\n"
	if h.Reason == ConfigWrite {
		text += "Only a person may change those files. Unless the change is now part of the baseline, undo yours, and say in your last message what should change. "
	}
	// A repair that was cut short still needs to know what failed.
	if len(failures) > 0 && h.Reason != CheckFailed {
		return text + t.handoff(&Hold{Reason: CheckFailed})
	}
	return text + goOn
}

func interruptedHandoff(earlier string) string {
	if earlier != "" {
		return earlier
	}
	return "You were interrupted. " + goOn
}
