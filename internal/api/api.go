// Package api is everything that a front end can ask for. Its views and requests are the JSON contract.
//
// A view reads the store in the caller's process, and starts nothing. A command on the user's checkout runs there too,
// under the project's lock. Only a command that changes a run goes to the engine.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"cdg/internal/engine"
	"cdg/internal/git"
	"cdg/internal/proc"
	"cdg/internal/project"
	"cdg/internal/settings"
	"cdg/internal/stage"
	"cdg/internal/store"
)

// Client works on one project, for one user's command or session. It is safe for concurrent use.
type Client struct {
	Project *project.Project
	// Cwd is the folder that relative paths start from, and Env the environment that agents and Git get.
	Cwd string
	Env []string

	repo  *git.Repo
	mu    sync.Mutex
	state *store.Store
}

// Open returns a client of the project that cwd belongs to.
func Open(cwd string, env []string) (*Client, error) {
	p, err := project.Find(cwd)
	if err != nil {
		return nil, err
	}
	return &Client{Project: p, Cwd: cwd, Env: env, repo: git.Open(p.Root, env)}, nil
}

// Close frees the client. Runs go on.
func (c *Client) Close() {
	c.repo.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state != nil {
		_ = c.state.Close()
		c.state = nil
	}
}

// ServeIfEngine becomes the project's engine and exits, if that is what this process was started for.
func ServeIfEngine(args []string) { engine.Main(args) }

func (c *Client) store() (*store.Store, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state != nil && !c.state.Empty() {
		return c.state, nil
	}
	var err error
	c.state, err = store.Read(c.Project.StateFile())
	return c.state, err
}

func (c *Client) settings() (*settings.Settings, error) {
	s, _, err := settings.Load(c.Project.Dir())
	return s, err
}

// ReadOnly returns an error if the caller is an agent that this project started. It stops accidents, and is no sandbox.
func (c *Client) ReadOnly() error {
	if proc.Getenv(c.Env, stage.ProjectEnv) == c.Project.Root {
		return errors.New("cannot change this project from inside one of its tasks: there, cdg only reads; verdicts, approvals and overrides are a person's")
	}
	return nil
}

// WithTaskMark gives env back what ReadOnly goes by, if a process above this one has it. Codex starts an MCP server with
// only a few of its own variables.
func WithTaskMark(env []string) []string {
	if root := cmp.Or(proc.Getenv(env, stage.ProjectEnv), proc.AncestorsGetenv(stage.ProjectEnv)); root != "" {
		return append(slices.Clip(env), stage.ProjectEnv+"="+root)
	}
	return env
}

// do gives the engine a command, starting one if need be.
func (c *Client) do(ctx context.Context, command engine.Command) (engine.Receipt, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return engine.Receipt{}, err
	}
	defer conn.Close()
	command.Env = c.Env
	return conn.Do(ctx, command)
}

func (c *Client) connect(ctx context.Context) (*engine.Conn, error) {
	if err := c.ReadOnly(); err != nil {
		return nil, err
	}
	return engine.Connect(ctx, c.Project, c.Env)
}

func (c *Client) primary() (*git.Worktree, error) {
	w, err := c.repo.Worktree(c.Project.Root)
	if err != nil {
		return nil, fmt.Errorf("cannot use the repository at %s: %w", c.Project.Root, err)
	}
	return w, nil
}
