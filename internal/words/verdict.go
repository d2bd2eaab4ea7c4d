package words

import (
	"cdg/internal/run"
)

// Verdict explains a verdict on a task or a workflow. Its first sentence can stand alone.
func Verdict(action run.Action, onWorkflow bool) string {
	const back = "\nThe integration branch goes back to the base, after a snapshot of the whole result.\nDownstream are the workflows behind it in the queue."
	if onWorkflow {
		return map[run.Action]string{
			run.Accept: "Accept a workflow's result.\nThe verdict goes to its started, undecided tasks too.",
			run.Cancel: "Set a workflow aside as not wanted." + back,
			run.Defer:  "Set a workflow aside for later." + back,
		}[action]
	}
	return map[run.Action]string{
		run.Accept:         "Accept a result, so that it goes downstream.\nIf the workspace has changed since its checks passed, they run again first.",
		run.Cancel:         "Set a task aside as not wanted.\nIts work is saved as a snapshot. If anything is downstream, --downstream must say what becomes of it.",
		run.Defer:          "Set a task aside for later.\nIts work is saved as a snapshot, and by default its dependants are deferred with it.",
		run.Revise:         "Keep a task at done, to edit its workspace yourself.\nAccept it when you have finished.",
		run.RequestChanges: "Have the same agent session go on with your message.",
		run.Rework:         "Start a task over in a new session.\nIt starts at its clean baseline, with the prompt as it now reads and all feedback so far.",
	}[action]
}
