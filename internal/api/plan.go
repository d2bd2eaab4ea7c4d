package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/document"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/planner"
	"cdg/internal/project"
	"cdg/internal/scaffold"
	"cdg/internal/settings"
	"cdg/internal/textfile"
	"cdg/internal/workflow"
)

// PlanRequest asks an agent for a workflow.
type PlanRequest struct {
	// Goal says what is wanted. From names a file that says so, or says more.
	Goal string `json:"goal,omitempty"`
	From string `json:"from,omitempty"`
	// Name is the new workflow's path under dags/. By default it is made from the goal.
	Name  string `json:"name,omitempty"`
	Agent string `json:"agent,omitempty"`
	// OnText, if set, gets what the agent does.
	OnText func(text string) `json:"-"`
}

// Planned is a valid workflow that has been saved, and not submitted.
type Planned struct {
	Workflow string `json:"workflow"`
	Path     string `json:"path"`
	Tasks    []Task `json:"tasks"`
	Graph    string `json:"graph"`
	// Problems are warnings, and Remarks what to look at before running it.
	Problems []Problem   `json:"problems,omitempty"`
	Remarks  []string    `json:"remarks,omitempty"`
	Turns    int         `json:"turns"`
	Usage    agent.Usage `json:"usage,omitzero"`
}

// agentNamed returns an agent that can run. The empty name is the default one.
func (c *Client) agentNamed(s *settings.Settings, name string) (catalog.Agent, error) {
	task, err := workflow.Single("-", "-", name, s, workflow.Options{Env: c.Env})
	return task.Agent, err
}

// Plan has an agent read a throwaway checkout of HEAD and write a workflow. It overwrites no file, and starts nothing.
func (c *Client) Plan(ctx context.Context, req PlanRequest) (Planned, error) {
	if err := c.ReadOnly(); err != nil {
		return Planned{}, err
	}
	job := planner.Job{OnText: req.OnText}
	if job.OnText == nil {
		job.OnText = func(string) {}
	}
	var err error
	if job.Goal, err = c.goal(req); err != nil {
		return Planned{}, err
	}
	if job.Settings, err = c.settings(); err != nil {
		return Planned{}, err
	}
	if job.Agent, err = c.agentNamed(job.Settings, req.Agent); err != nil {
		return Planned{}, err
	}
	ref, err := workflow.New(c.Project.Dir(), req.Name)
	if req.Name == "" {
		ref, err = c.freeWorkflow(nameFor(job.Goal))
	}
	if err != nil {
		return Planned{}, err
	}
	scratch, err := os.MkdirTemp("", "cdg-plan-")
	if err != nil {
		return Planned{}, err
	}
	defer os.RemoveAll(scratch)
	job.Dir = filepath.Join(project.Resolve(scratch), "checkout")
	job.Env = c.agentEnv(job.Dir)
	if _, err := c.throwawayCheckout(ctx, c.Project.Root, "HEAD", job.Dir); err != nil {
		return Planned{}, fmt.Errorf("cannot plan: %w", err)
	}
	job.Validate = func(text string) ([]Problem, error) {
		draft := workflow.Ref{Name: ref.Name, File: ref.File, Path: filepath.Join(scratch, "draft.yaml")}
		if err := os.WriteFile(draft.Path, []byte(text), 0o600); err != nil {
			return nil, err
		}
		_, problems := workflow.Load(draft, job.Settings, workflow.Options{Env: c.Env})
		return problems, nil
	}
	draft, err := job.Run(ctx)
	if err != nil {
		return Planned{}, errors.Join(fmt.Errorf("cannot plan: %w", err), c.keepDraft(ref, draft.Text))
	}
	return c.savePlan(ctx, ref, draft, job.Settings)
}

func (c *Client) goal(req PlanRequest) (string, error) {
	goal := req.Goal
	if req.From != "" {
		raw, err := document.ReadFile(pathFrom(c.Cwd, req.From))
		if err != nil {
			return "", fmt.Errorf("cannot read the goal: %w", err)
		}
		text, err := textfile.Decode(raw)
		if err != nil {
			return "", fmt.Errorf("cannot read the goal in %s: %w", req.From, err)
		}
		goal += "\n\n" + text
	}
	if goal = strings.TrimSpace(goal); goal == "" {
		return "", errors.New("cannot plan: the goal is empty\n  Say what you want:  cdg plan \"Add search\"  or  cdg plan --from FILE")
	}
	return goal, nil
}

// nameFor makes a name of the goal's first words that is easy to type.
func nameFor(goal string) string {
	line, _, _ := strings.Cut(strings.ToLower(goal), "\n")
	words := strings.FieldsFunc(line, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if name := fmt.Sprintf("%.40s", strings.Join(words[:min(len(words), 4)], "-")); name != "exec" {
		return cmp.Or(name, "plan")
	}
	return "plan"
}

// freeWorkflow numbers the name if it is taken.
func (c *Client) freeWorkflow(stem string) (workflow.Ref, error) {
	ref, err := workflow.New(c.Project.Dir(), stem)
	for n := 2; errors.Is(err, workflow.ErrTaken); n++ {
		ref, err = workflow.New(c.Project.Dir(), fmt.Sprintf("%s-%d", stem, n))
	}
	return ref, err
}

// throwawayCheckout checks a revision of the repository at from out in dir, and returns its commit. It makes a clone and
// not a worktree, so that an agent that does write there reaches none of the user's refs or configuration.
func (c *Client) throwawayCheckout(ctx context.Context, from, revision, dir string) (string, error) {
	source := git.Open(from, c.Env)
	defer source.Close()
	commit, err := source.Resolve(revision)
	if err != nil {
		return "", err
	}
	if commit == "" {
		return "", fmt.Errorf("%s has no commit at %s for the agent to read", from, revision)
	}
	format, err := source.Run(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return "", err
	}
	if _, err := source.Run(ctx, "init", "--quiet", "--template=", "--object-format="+format, dir); err != nil {
		return "", err
	}
	// It borrows the objects. git clone --shared would copy those of a shallow repository, and only what its branches hold.
	_, common, err := project.GitDir(from)
	if err != nil {
		return "", err
	}
	gitDir := filepath.Join(dir, ".git")
	if shallow, absent := os.ReadFile(filepath.Join(common, "shallow")); absent == nil {
		err = createFile(filepath.Join(gitDir, "shallow"), string(shallow))
	}
	alternates := createFile(filepath.Join(gitDir, "objects/info/alternates"), filepath.Join(common, "objects")+"\n")
	if err := errors.Join(err, alternates, project.Mark(gitDir, c.Project.Root)); err != nil {
		return "", err
	}
	_, err = git.Open(dir, c.Env).Exec(ctx, git.Cmd{
		Args: []string{"checkout", "--quiet", "--detach", commit}, Config: []string{"core.hooksPath=" + os.DevNull}, Env: []string{"GIT_LFS_SKIP_SMUDGE=1"},
	})
	return commit, err
}

// keepDraft saves what the agent was paid for, and returns where, as a line of the error.
func (c *Client) keepDraft(ref workflow.Ref, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if err := c.Project.EnsureLocal(); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.Project.Local(), ref.Name+"-draft-*.yaml")
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close(), errors.New("  The last draft is in "+file.Name()))
}

func (c *Client) savePlan(ctx context.Context, ref workflow.Ref, draft planner.Draft, s *settings.Settings) (Planned, error) {
	// The name may have been taken while the agent worked.
	free, err := workflow.New(c.Project.Dir(), ref.File)
	if errors.Is(err, workflow.ErrTaken) {
		free, err = c.freeWorkflow(strings.TrimSuffix(ref.File, filepath.Ext(ref.File)))
	}
	if err == nil {
		err = createFile(free.Path, scaffold.SchemaLine("dags/"+free.File)+draft.Text)
	}
	if err != nil {
		return Planned{}, errors.Join(fmt.Errorf("cannot save the plan: %w", err), c.keepDraft(ref, draft.Text))
	}
	planned := Planned{Workflow: free.Name, Path: free.Path, Turns: draft.Turns, Usage: draft.Usage}
	plan, problems := workflow.Load(free, s, c.options(ctx))
	if planned.Problems = problems; plan == nil {
		return planned, document.Err(problems)
	}
	for i := range plan.Tasks {
		planned.Tasks = append(planned.Tasks, plannedTask(&plan.Tasks[i]))
	}
	planned.Remarks = liberties(plan, s)
	planned.Graph, err = workflow.Graph(plan, "text")
	return planned, err
}

func createFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}

// liberties lists what a plan would do that the settings don't, since no person has written it.
func liberties(plan *workflow.Plan, s *settings.Settings) (remarks []string) {
	if plan.Shared {
		remarks = append(remarks, "The plan works in your own checkout (shared-workspace).")
	}
	known := map[string]bool{"": true}
	for _, check := range s.Checks {
		known[check.Run] = true
	}
	for _, t := range append(plan.Tasks, plan.Integration) {
		if t.Run != "" {
			remarks = append(remarks, fmt.Sprintf("Task %d runs the command:  %s", t.ID, plain.Line(t.Run, 200)))
		} else if usual, _ := s.Agent(t.Agent.Name); t.ID != 0 && t.Agent.Mode != usual.Mode {
			remarks = append(remarks, fmt.Sprintf("Task %d sets its agent's mode to %s.", t.ID, t.Agent.Mode))
		}
		if len(t.AllowProtected) > 0 {
			remarks = append(remarks, fmt.Sprintf("Task %d may change protected files:  %s", t.ID, plain.Line(strings.Join(t.AllowProtected, " "), 200)))
		}
		if t.ID != 0 && len(t.Checks) == 0 && len(s.Checks) > 0 {
			remarks = append(remarks, fmt.Sprintf("Task %d turns the project's checks off.", t.ID))
		}
		for _, check := range t.Checks {
			if !known[check.Run] {
				known[check.Run], remarks = true, append(remarks, "The plan adds the check:  "+plain.Line(check.Run, 200))
			}
		}
	}
	return remarks
}
