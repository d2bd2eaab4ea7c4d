package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/agent/catalog"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/project"
	"cdg/internal/replica"
	"cdg/internal/run"
	"cdg/internal/scaffold"
	"cdg/internal/settings"
)

// InitRequest sets a project up, or changes how it is set up. What it leaves unset stays as it is.
type InitRequest struct {
	// Primary is any folder of the primary repository.
	Primary string `json:"primary,omitempty"`
	// Replicas replaces the list. One that is empty, and not nil, returns to the pool.
	Replicas       []string `json:"replicas,omitzero"`
	MaxConcurrency *int     `json:"maxConcurrency,omitempty"`
	DefaultAgent   string   `json:"defaultAgent,omitempty"`
}

// Initialized is the project as Init left it.
type Initialized struct {
	Primary string `json:"primary"`
	Dir     string `json:"dir"`
	// Created lists the new files, from Dir.
	Created []string `json:"created"`
	// Tasks run in Replicas or, with none, in Pool.
	Replicas []string `json:"replicas,omitempty"`
	Mirror   string   `json:"mirror,omitempty"`
	Pool     string   `json:"pool,omitempty"`
	// Stranded are the branches whose commits are only in a clone that was dropped.
	Stranded []KeptRef `json:"stranded,omitempty"`
	Remarks  []string  `json:"remarks,omitempty"`
}

// KeptRef is a branch, or a private ref by its full name, that holds work.
type KeptRef struct {
	Name string `json:"name"`
	// Clone is where it is, if not in the primary, and Fetch the command that brings it home.
	Clone string `json:"clone,omitempty"`
	Fetch string `json:"fetch,omitempty"`
}

// Schema returns the JSON Schema of a "workflow" or of the "settings".
func Schema(kind string) ([]byte, error) { return scaffold.Schema(kind) }

// Init makes the project's folder in the repository that holds cwd. It can be run again. A request that it refuses changes nothing.
func Init(ctx context.Context, cwd string, env []string, req InitRequest) (Initialized, error) {
	if _, err := git.Version(ctx, env); err != nil {
		return Initialized{}, err
	}
	p, err := scaffold.Locate(ctx, pathFrom(cwd, req.Primary), env)
	if err != nil {
		return Initialized{}, fmt.Errorf("cannot set up a project: %w", err)
	}
	c := &Client{Project: p, Cwd: cwd, Env: env, repo: git.Open(p.Root, env)}
	defer c.Close()
	if err := c.ReadOnly(); err != nil {
		return Initialized{}, err
	}
	s, err := c.settings()
	if err != nil {
		return Initialized{}, err
	}
	if req.DefaultAgent != "" {
		a, known := s.Agent(req.DefaultAgent)
		if !known {
			message, fix := s.UnknownAgent(req.DefaultAgent)
			return Initialized{}, fmt.Errorf("cannot set the default agent: %s; %s", message, fix)
		}
		req.DefaultAgent = a.Name
	}
	replicas, dropped, err := c.replicaChange(ctx, s, req.Replicas)
	if err != nil {
		return Initialized{}, err
	}
	result := Initialized{Primary: p.Root, Dir: p.Dir(), Created: []string{}}
	if err := c.setUp(ctx, req, s, replicas, dropped, &result); err != nil {
		return result, fmt.Errorf("cannot set up %s: %w", p.Dir(), err)
	}
	return result, nil
}

func (c *Client) replicaDirs(s *settings.Settings) (dirs []string) {
	for _, dir := range s.ReplicaWorkdirs {
		dirs = append(dirs, c.fromRoot(dir))
	}
	return dirs
}

// replicaChange checks the list that will hold, and returns it with the folders that it drops.
func (c *Client) replicaChange(ctx context.Context, s *settings.Settings, given []string) (replicas []replica.Replica, dropped []string, err error) {
	dirs := c.replicaDirs(s)
	if given != nil {
		old := dirs
		dirs = nil
		for _, dir := range given {
			dirs = append(dirs, pathFrom(c.Cwd, dir))
		}
		dropped = slices.DeleteFunc(old, func(dir string) bool { return slices.Contains(dirs, dir) })
	}
	if replicas, err = replica.Check(ctx, c.Project, c.Env, dirs); err != nil && given == nil {
		err = fmt.Errorf("%w\n  To change the list:  cdg init --replica-workdirs DIR", err)
	}
	if err != nil || len(dropped) == 0 {
		return replicas, nil, err
	}
	runs, err := c.unfinishedRuns()
	for _, r := range runs {
		for _, dir := range dropped {
			if slices.ContainsFunc(r.Places, func(w run.Workspace) bool { return w.Dir == dir && w.Kind != run.Shared }) {
				return nil, nil, fmt.Errorf("cannot drop the replica %s: %s runs there, and hasn't ended\n  Let it end, or give it up:  %s",
					dir, r.Name(), command("dag cancel", r.Name()))
			}
		}
	}
	return replicas, dropped, err
}

// unfinishedRuns returns each run that hasn't ended, with no task but its own.
func (c *Client) unfinishedRuns() ([]*run.Run, error) {
	s, err := c.store()
	if err != nil {
		return nil, err
	}
	heads, err := s.Unfinished()
	runs := make([]*run.Run, len(heads))
	for i, h := range heads {
		if runs[i], err = s.LoadTask(h.ID, 0); err != nil {
			return nil, err
		}
	}
	return runs, err
}

func (c *Client) setUp(ctx context.Context, req InitRequest, s *settings.Settings, replicas []replica.Replica, dropped []string, result *Initialized) error {
	p := c.Project
	if err := scaffold.Claim(p); err != nil {
		return err
	}
	unlock, err := p.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	made, err := scaffold.Make(ctx, p, c.Env)
	if err != nil {
		return err
	}
	result.Created = append(result.Created, made.Files...)
	// A setting is written where it takes effect: in the local file, if that has it.
	set := func(key string, value any) error {
		return settings.Set(cmp.Or(s.At(key).Pos().File, filepath.Join(p.Dir(), settings.SharedFile)), key, value)
	}
	if req.MaxConcurrency != nil {
		err = set("maxConcurrency", *req.MaxConcurrency)
	}
	if req.DefaultAgent != "" {
		err = errors.Join(err, set("defaultAgent", req.DefaultAgent))
	}
	if err != nil {
		return err
	}
	if err := c.replaceReplicas(ctx, replicas, dropped, result); err != nil {
		return err
	}
	if req.Replicas != nil {
		if err := settings.Set(filepath.Join(p.Dir(), settings.LocalFile), "replicaWorkdirs", append([]string{}, result.Replicas...)); err != nil {
			return err
		}
	}
	result.Remarks, err = c.initRemarks(made)
	return err
}

func (c *Client) replaceReplicas(ctx context.Context, replicas []replica.Replica, dropped []string, result *Initialized) error {
	for _, dir := range dropped {
		names, err := replica.Drop(ctx, c.Project, c.Env, dir)
		if err != nil {
			return err
		}
		for _, name := range names {
			result.Stranded = append(result.Stranded, c.keptIn(dir, name))
		}
	}
	for _, r := range replicas {
		if result.Replicas = append(result.Replicas, r.Dir); r.Clone {
			result.Mirror = c.Project.Mirror()
		}
	}
	if len(replicas) == 0 {
		result.Pool = c.Project.Pool()
	}
	if len(replicas)+len(dropped) == 0 {
		return nil
	}
	return replica.Register(ctx, c.Project, c.Env, replicas)
}

// keptIn describes a clone's branch. If the primary has one of that name, the command gives it another.
func (c *Client) keptIn(clone, name string) KeptRef {
	home := name
	if taken, _ := c.repo.Resolve(git.Heads + name); taken != "" {
		home += "-from-clone"
	}
	return KeptRef{name, clone, "git fetch " + plain.ShellQuote(clone) + " " + plain.ShellQuote(name+":"+home)}
}

func (c *Client) initRemarks(made scaffold.Made) (remarks []string, err error) {
	s, err := c.settings()
	if err != nil {
		return nil, err
	}
	var set, unset []string
	for _, name := range catalog.Names() {
		if a, _ := s.Agent(name); a.Mode != "" {
			set = append(set, name+": "+a.Mode)
		} else if mode := catalog.EditMode(a.Protocol); mode != "" && a.Installed(c.Env) {
			unset = append(unset, fmt.Sprintf(`%q: {"mode": %q}`, name, mode))
		}
	}
	if slices.Contains(made.Files, settings.SharedFile) {
		remarks = append(remarks, "agentDefaults in settings.jsonc gives each agent its narrowest mode that edits a workspace without asking ("+strings.Join(set, "; ")+").")
	} else if len(unset) > 0 {
		remarks = append(remarks, "Your settings were kept, and leave an agent's mode to its own configuration. To let it edit a workspace without asking, add to agentDefaults:  "+strings.Join(unset, ", "))
	}
	if _, err := c.agentNamed(s, ""); err != nil {
		remarks = append(remarks, "The default agent isn't installed; see  cdg doctor.")
	}
	if len(made.Tracked) > 0 {
		remarks = append(remarks, "The repository tracks .codedag, so it is not hidden and gets no repository of its own. Git ignores its local/ folder.")
	}
	if slices.ContainsFunc(made.Tracked, func(path string) bool { return strings.HasPrefix(path, project.DirName+"/local/") }) {
		remarks = append(remarks, "Files in .codedag/local belong to one machine, but are tracked. To stop that:  git rm -r --cached .codedag/local")
	}
	head, err := c.repo.Resolve("HEAD")
	if head == "" {
		remarks = append(remarks, "The repository has no commit yet, and tasks start from one. Make one before the first run.")
	}
	return remarks, err
}
