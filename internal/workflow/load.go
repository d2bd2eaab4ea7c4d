package workflow

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/agent/catalog"
	"cdg/internal/document"
	"cdg/internal/settings"
)

// Options is what a plan depends on besides its file and the settings.
type Options struct {
	// TaskAutoAccepted and DagAutoAccepted are the flags of submit, or empty.
	TaskAutoAccepted, DagAutoAccepted string
	// Env is the environment that agents will get. Its PATH decides which are installed.
	Env []string
	// BranchHolders, if set, describes each holder of a branch name with the command that frees it.
	BranchHolders func(name string) []string
}

// loader resolves one workflow, or one piece of work with an empty file.
type loader struct {
	document.Report
	file     file
	settings *settings.Settings
	options  Options

	taskFlag  settings.Acceptance
	checks    []Check // of a task that has none of its own
	installed map[string]bool
}

// Load reads a workflow, lists every problem in it, and applies the flags, the settings and the defaults. The plan is nil if any problem is an error.
func Load(ref Ref, s *settings.Settings, o Options) (*Plan, []Problem) {
	raw, err := document.ReadFile(ref.Path)
	if err != nil {
		var r document.Report
		r.Error(ref.start(), "unreadable", "cannot read the workflow: "+err.Error(), "check that the file exists and that you may read it")
		return nil, r.Problems()
	}
	return parse(ref, raw, s, o)
}

func parse(ref Ref, raw []byte, s *settings.Settings, o Options) (*Plan, []Problem) {
	l := &loader{settings: s, options: o, installed: map[string]bool{}}
	if message, fix := ref.nameFault(); message != "" {
		l.Error(ref.start(), "invalid-name", message, fix)
	}
	if !document.Decode(document.Source{File: ref.Path, Raw: raw, UnknownCode: "unsupported-field"}, &l.file, &l.Report) {
		return nil, l.Problems()
	}
	l.checkDependencies()
	l.checkRunOn(l.file.RunOn, l.file.Place)
	l.checkBranches(ref.Name)
	plan := l.plan(ref)
	problems := l.Problems()
	if document.Err(problems) != nil {
		return nil, problems
	}
	return plan, problems
}

// Single resolves one piece of work that has no workflow file. An empty agentName is the default agent.
// Its error is a *document.InvalidError.
func Single(title, prompt, agentName string, s *settings.Settings, o Options) (Task, error) {
	l := &loader{settings: s, options: o, installed: map[string]bool{}, taskFlag: settings.Always}
	l.checks = l.checksOr(s.Checks, nil)
	task := l.task(&fileTask{ID: 1, Title: title, Prompt: prompt, Agent: agentName})
	if err := document.Err(l.Problems()); err != nil {
		return Task{}, err
	}
	return task, nil
}

func (r Ref) start() document.Position { return document.Position{File: r.Path, Line: 1, Column: 1} }

func (l *loader) shared() bool { return l.file.ExecutionMode == "shared-workspace" }

func (l *loader) plan(ref Ref) *Plan {
	f, s := &l.file, l.settings
	l.taskFlag = l.flag("--task-auto-accepted", l.options.TaskAutoAccepted)
	l.checks = l.checksOr(f.Checks, l.checksOr(s.Checks, nil))
	concurrency := 4
	if l.shared() {
		concurrency = 1
	}
	p := &Plan{
		Name:              ref.Name,
		File:              ref.File,
		Shared:            l.shared(),
		MaxConcurrency:    max(0, *cmp.Or(f.MaxConcurrency, s.MaxConcurrency, &concurrency)),
		AutoAccepted:      cmp.Or(l.flag("--dag-auto-accepted", l.options.DagAutoAccepted), f.DagAutoAccepted, s.DagAutoAccepted) != settings.None,
		BaseRef:           strings.TrimSpace(f.BaseRef),
		ExcludeWorkspaces: l.excluded(),
		Budget:            Budget(f.Budget),
		Integration:       l.common(&fileTask{Title: "Integrate " + ref.Name}),
		Tasks:             make([]Task, 0, len(f.Tasks)),
	}
	p.Integration.AutoAccepted = true
	p.Integration.ConflictAgent = l.conflictAgent(catalog.Agent{})
	p.Integration.Agent = p.Integration.ConflictAgent
	for i := range f.Tasks {
		if t := &f.Tasks[i]; t.Pos().Line > 0 { // else it was no mapping
			p.Tasks = append(p.Tasks, l.task(t))
		}
	}
	slices.SortFunc(p.Tasks, func(a, b Task) int { return cmp.Compare(a.ID, b.ID) })
	return p
}

func (l *loader) flag(name, value string) (a settings.Acceptance) {
	if value == "" {
		return ""
	}
	if err := a.UnmarshalText([]byte(value)); err != nil {
		l.Error(document.Position{}, "invalid-value", fmt.Sprintf("%s cannot be %s", name, document.Quote(value)), err.Error())
	}
	return a
}

// excluded gives each excluded workspace as replicaWorkdirs spells it, and the primary as ".".
func (l *loader) excluded() []string {
	if len(l.file.ExcludeWorkspaces) == 0 {
		return nil
	}
	primary := filepath.Dir(l.settings.Dir)
	locate := func(dir string) string {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(primary, dir)
		}
		target, _ := filepath.EvalSymlinks(dir)
		return cmp.Or(target, filepath.Clean(dir))
	}
	registered := map[string]string{}
	for _, dir := range append(slices.Clone(l.settings.ReplicaWorkdirs), ".") {
		registered[locate(dir)] = dir
	}
	var dirs []string
	list := l.file.At("excludeWorkspaces")
	for i, written := range l.file.ExcludeWorkspaces {
		dir, ok := registered[locate(written)]
		if !ok {
			l.Error(list.Item(i).Pos(), "unknown-workspace", document.Quote(written)+" is not a registered workspace",
				`use "." for the primary, or a folder given to cdg init --replica-workdirs`)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}
