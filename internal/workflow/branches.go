package workflow

import (
	"fmt"
	"slices"
	"strings"

	"cdg/internal/document"
)

// claim is a branch that the run will make.
type claim struct {
	// key is the name in lower case with a final slash, so that names which Git cannot keep together on macOS are prefixes of each other.
	key   string
	owner string
	// task is the one whose branchName this is, or nil for a name that cdg chooses.
	task *fileTask
}

func (l *loader) checkBranches(workflow string) {
	var claims []claim
	add := func(name, owner string, task *fileTask) {
		claims = append(claims, claim{strings.ToLower(name) + "/", owner, task})
	}
	if !slices.ContainsFunc(l.file.Tasks, func(t fileTask) bool { return t.BranchName != "" }) {
		return
	}
	add("cdg/"+workflow+"/integration", "the integration branch", nil)
	add("cdg/"+workflow+"/snapshots", "the snapshots", nil)
	for i := range l.file.Tasks {
		t := &l.file.Tasks[i]
		owner := fmt.Sprintf("the branch of task %d", t.ID)
		if t.BranchName == "" {
			add(fmt.Sprintf("cdg/%s/t%d-%s", workflow, t.ID, Slug(t.Title)), owner, nil)
		} else if l.checkBranchName(t) {
			add(t.BranchName, owner, t)
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return strings.Compare(a.key, b.key) })
	outer := claims[0]
	for _, inner := range claims[1:] {
		if !strings.HasPrefix(inner.key, outer.key) {
			outer = inner
			continue
		}
		faulty, other := inner, outer
		if faulty.task == nil {
			faulty, other = outer, inner
		}
		if faulty.task != nil {
			l.Error(faulty.task.At("branchName").Pos(), "invalid-branch-name",
				fmt.Sprintf("branchName %s collides with %s", document.Quote(faulty.task.BranchName), other.owner),
				"choose another; Git cannot keep a branch beside one of the same name, or both a and a/b")
		}
	}
}

func (l *loader) checkBranchName(t *fileTask) bool {
	at, quoted := t.At("branchName").Pos(), document.Quote(t.BranchName)
	if l.shared() {
		l.Error(at, "invalid-branch-name", "a shared-workspace workflow makes no branches", "remove branchName, or remove executionMode")
		return false
	}
	if fault := branchFault(t.BranchName); fault != "" {
		l.Error(at, "invalid-branch-name", fmt.Sprintf("%s cannot name a branch: %s", quoted, fault), "use a name such as "+document.Quote("feature/"+Slug(t.Title)))
		return false
	}
	if l.options.BranchHolders != nil {
		if holders := l.options.BranchHolders(t.BranchName); len(holders) > 0 {
			l.Warn(at, "branch-name-conflict", fmt.Sprintf("branch %s is taken, so task %d will be held when its turn comes", quoted, t.ID),
				"choose another name, or free it: "+strings.Join(holders, "; "))
		}
	}
	return true
}
