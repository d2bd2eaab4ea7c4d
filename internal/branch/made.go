package branch

import (
	"strings"

	"cdg/internal/run"
)

// Made returns the branch that cdg has made for a task, or "". A task that waits for its name has made none.
func Made(r *run.Run, t *run.Task) string {
	switch {
	case t.ID == 0 && r.Prefix != "" && r.Item == nil && !r.Plan.Shared:
		return Integration(&r.Setting)
	case t.ID != 0 && t.Work.Tip != "":
		return t.Work.Branch
	}
	return ""
}

// Rescues reports whether a private ref holds work that no branch has: what was found in a workspace, or was uncommitted
// at a submission.
func Rescues(ref string) bool {
	return strings.HasPrefix(ref, run.PrivateRoot+"rescued/") || strings.HasPrefix(ref, run.PrivateRoot+"uncommitted/")
}
