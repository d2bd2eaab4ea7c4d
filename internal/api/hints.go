package api

import (
	"fmt"
	"strings"

	"cdg/internal/plain"
	"cdg/internal/run"
)

// Hint is something that a person can do next, and the exact command for it.
type Hint struct {
	Text    string `json:"text"`
	Command string `json:"command"`
}

func command(verb, workflow string, flags ...string) string {
	return strings.Join(append([]string{"cdg", verb, plain.ShellQuote(workflow)}, flags...), " ")
}

// addressee words the commands for one task, workflow or item.
type addressee struct {
	r *run.Run
	t *run.Task
}

func (a addressee) command(verb string, flags ...string) string {
	switch {
	case a.r.Item != nil && verb == "recover":
		return command("exec run --register", a.r.Item.ID, append([]string{"--resume"}, flags...)...)
	case a.r.Item != nil && (verb == "diff" || verb == "logs"):
		return command("exec "+verb, a.r.Item.ID)
	case a.t.ID == 0 && verb != "approve" && verb != "deny" && verb != "answer":
		return command("dag "+verb, a.r.Name(), flags...)
	case verb == "answer":
		return command(fmt.Sprintf("task answer %d TEXT -w", a.t.ID), a.r.Name())
	}
	return command(fmt.Sprintf("task %s %d -w", verb, a.t.ID), a.r.Name(), flags...)
}

func hints(r *run.Run, t *run.Task) []Hint {
	a := addressee{r, t}
	switch {
	case t.Asking != nil && t.Asking.Question:
		return []Hint{{"Answer it", a.command("answer")}}
	case t.Asking != nil:
		return []Hint{{"Allow it", a.command("approve")}, {"Or refuse it", a.command("deny")}}
	case t.State == run.Done && t.Mark != "":
		return []Hint{{"See what it said", a.command("logs")}, {"Accept it as it is", a.command("accept")}, {"Or ask for more", a.command("request-changes", "-m TEXT")}}
	case t.State == run.Done:
		return []Hint{{"Read it", a.command("diff")}, {"Accept it", a.command("accept")}}
	case t.State == run.Paused && r.Item == nil && (t.Hold == nil || t.Outdated()):
		return []Hint{{"Go on", a.command("unpause")}}
	case t.State == run.Paused || t.State == run.Killed:
		return []Hint{{"Go on", a.command("recover")}}
	case t.State == run.Held && !t.Hold.RetryAt.IsZero():
		return []Hint{{"It goes on by itself. To try now", a.command("recover")}}
	case t.State == run.Held:
		return a.holdHints()
	}
	return nil
}

// remedies says what a person does before recovering from a hold.
var remedies = map[run.Reason]string{
	run.WorkspaceDirty:     "Commit or stash the changes there, then",
	run.BranchNameConflict: "Free the name, or change branchName in the file, then",
	run.CheckoutFailed:     "Switch away from the branch there, then",
	run.StartupFailed:      "Mend that, then",
	run.MirrorUnavailable:  "Make the mirror again with cdg init, then",
	run.RemoteFailed:       "Mend that, then",
	run.APIError:           "Check the agent's login and connection, then",
	run.VersionUnsupported: "Upgrade the agent, then",
	run.SetupFailed:        "Mend workspace.setup or its cause, then",
	run.Timeout:            "Raise the timeout if it was too short, and go on",
	run.BudgetExceeded:     "Raise the budget in the file, then",
}

func (a addressee) holdHints() []Hint {
	t, again, there := a.t, a.command("recover"), plain.ShellQuote(a.t.Workspace.Dir)
	switch reason := t.Hold.Reason; {
	case reason == run.CheckFailed && t.Workspace.Dir == "" && t.Spec.RunOn != "":
		return []Hint{{"Run its executor again", a.command("recover", "--resume-from executor")}, {"Or get a workspace to fix it in", a.command("revise")}}
	case reason == run.CheckFailed && t.Spec.Agent.Name != "":
		return []Hint{{"Let the agent fix it", a.command("recover", "--resume-from executor")}, {"Or fix it yourself in " + there + ", then", again}}
	case reason == run.CheckFailed:
		return []Hint{{"Fix it in " + there + ", then", again}}
	case t.Work.Conflict != nil && reason != run.ConfigWrite:
		return []Hint{{"Resolve the conflicts in " + there + ", then", again}}
	case reason == run.MergeConflict && t.Work.Baseline != "":
		flag := "--sync --on-conflict"
		if a.r.Item != nil {
			flag = "--on-conflict"
		}
		return []Hint{{"Let an agent resolve it", a.command("recover", flag, "agent")}, {"Or take the target's side", a.command("recover", flag, "target")}}
	case reason == run.ConfigWrite && a.r.Item != nil && t.Work.Conflict == nil:
		return []Hint{
			{"Read the change", a.command("diff")}, {"Commit it to " + a.r.Item.Target + " yourself, or leave it for the agent to undo, then", again},
			{"Or allow exactly that", a.command("recover", "--allow-protected")},
		}
	case reason == run.ConfigWrite:
		return []Hint{
			{"Read the change", a.command("diff")}, {"Allow exactly that", a.command("recover", "--allow-protected")},
			{"Or hand it back to the agent", again},
		}
	case reason == run.Drifted:
		return []Hint{{"Go on from the new tip", a.command("recover", "--adopt")}, {"Or save it as a snapshot and integrate again", a.command("recover", "--rebuild")}}
	case reason == run.DownstreamHold && t.ID == 0 && a.r.Prefix != "":
		return []Hint{{"Keep it, with those changes", again}, {"Or drop it", a.command("cancel")}}
	case reason == run.DownstreamHold && t.Outdated():
		return []Hint{{"Do it again without that result", a.command("rework")}, {"Or keep its own changes", a.command("accept")}, {"Or drop it", a.command("cancel")}}
	case reason == run.DownstreamHold:
		return []Hint{{"Run it all the same", again}, {"Or drop it", a.command("cancel")}}
	case reason == run.OperationInProgress:
		return []Hint{{"Finish or abort it there, then", again}}
	case remedies[reason] != "":
		return []Hint{{remedies[reason], again}}
	}
	return []Hint{{"See what happened", a.command("logs")}, {"Go on", again}}
}
