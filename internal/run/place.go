package run

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// pool hands out the numbered folders of one pool. A folder is made when it is first used.
type pool struct {
	idle []string // the last one was freed last
	used int
}

// needsWorkspace is false for an integration that is clean and has nothing to check.
func (t *Task) needsWorkspace() bool {
	if t.remote() {
		return t.Workspace.Dir == "" && (t.WantsWorkspace || t.revising())
	}
	return t.Workspace.Dir == "" &&
		(!t.whole() || t.WantsWorkspace || t.Next == Executor || len(t.Spec.Checks) > 0 && (t.Work.Output == "" || t.Sync != nil))
}

// replicas returns those that the task may use and that haven't been passed over. A task stays in its clone.
func (t *Task) replicas() []Workspace {
	return slices.DeleteFunc(slices.Clone(t.run.Places), func(w Workspace) bool {
		return t.remote() || t.run.unfit[w.Dir] != nil || t.Work.Clone != "" && t.Work.Clone != w.Dir
	})
}

// canPlace is false while the task must wait for a replica that another task has.
func (s *step) canPlace(t *Task) bool {
	if !t.needsWorkspace() {
		return true
	}
	replicas := t.replicas()
	return len(replicas) == 0 || slices.ContainsFunc(replicas, s.free)
}

func (s *step) free(w Workspace) bool { return s.owners[w.Dir] == nil }

// place gives the task a workspace, or says why none will do.
func (s *step) place(t *Task) *Hold {
	r := t.run
	switch replicas := t.replicas(); {
	case !t.needsWorkspace():
		return nil
	case len(r.Places) == 0 || t.remote():
		t.Workspace = Workspace{s.takeFromPool(r.Pool), Pooled}
	case len(replicas) == 0:
		return r.allUnfit()
	default:
		t.Workspace = replicas[slices.IndexFunc(replicas, s.free)]
	}
	if t.Workspace.Kind != Shared {
		s.owners[t.Workspace.Dir] = t
	}
	return nil
}

// takeFromPool prefers the workspace that was freed last. That is usually the one of the task that this one waited for,
// whose files are nearest its baseline.
func (s *step) takeFromPool(dir string) string {
	p := s.pool(dir)
	if n := len(p.idle); n > 0 {
		last := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return last
	}
	for {
		p.used++
		if next := path.Join(dir, strconv.Itoa(p.used)); s.owners[next] == nil {
			return next
		}
	}
}

func (p *Project) pool(dir string) *pool {
	if p.pools[dir] == nil {
		p.pools[dir] = &pool{}
	}
	return p.pools[dir]
}

func (r *Run) allUnfit() *Hold {
	hold, causes := &Hold{Reason: WorkspaceDirty}, []string{}
	for _, dir := range slices.Sorted(maps.Keys(r.unfit)) {
		causes = append(causes, r.unfit[dir].Diagnostic)
		if len(r.unfit) == 1 {
			hold.Reason = r.unfit[dir].Reason
		}
	}
	hold.Diagnostic = "no workspace can be used: " + strings.Join(causes, "; ")
	return hold
}

// vacate takes the task's workspace away. A replica must first go back to what it had checked out.
func (s *step) vacate(t *Task) {
	if t.Workspace.borrowed() {
		if t.Job == nil {
			s.startJob(t, Job{Stage: Release})
		}
		return
	}
	if dir := t.Workspace.Dir; t.Workspace.Kind == Pooled {
		// A folder past the count is handed out when the count reaches it.
		if n, _ := strconv.Atoi(path.Base(dir)); n <= s.pool(path.Dir(dir)).used {
			s.pool(path.Dir(dir)).idle = append(s.pool(path.Dir(dir)).idle, dir)
		}
	}
	s.disown(t)
}

func (s *step) disown(t *Task) {
	delete(s.owners, t.Workspace.Dir)
	t.Workspace, t.Work.Dir, t.WantsWorkspace = Workspace{}, "", false
	s.changed(t)
}
