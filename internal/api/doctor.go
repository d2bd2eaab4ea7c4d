package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cdg/internal/agent"
	"cdg/internal/agent/catalog"
	"cdg/internal/document"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/settings"
)

// Level is how much a finding matters.
type Level string

// A failure stops work, and a warning may.
const (
	LevelOK      Level = "ok"
	LevelWarning Level = "warning"
	LevelFailure Level = "failure"
)

// Finding is one thing that Doctor looked at.
type Finding struct {
	// Check is git, agent, project, repository, settings, workflows, state, engine, replicas, remote, pool or rescued.
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Checkup is all that Doctor found. It is OK if nothing failed.
type Checkup struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

func (u *Checkup) add(check string, level Level, message, fix string) {
	u.Findings = append(u.Findings, Finding{check, level, message, fix})
	u.OK = u.OK && level != LevelFailure
}

// failed adds a failure if there is an error, which says itself what to do.
func (u *Checkup) failed(check string, err error) bool {
	if err != nil {
		u.add(check, LevelFailure, err.Error(), "")
	}
	return err != nil
}

// Doctor looks at the machine and, if cwd is in one, at the project. It starts no engine and moves no ref.
func Doctor(ctx context.Context, cwd string, env []string) Checkup {
	u := Checkup{OK: true}
	version, noGit := git.Version(ctx, env)
	if !u.failed("git", noGit) {
		u.add("git", LevelOK, "Git "+version, "")
	}
	c, err := Open(cwd, env)
	if err != nil {
		(&Client{Env: env}).examineAgents(ctx, &u, settings.Default())
		u.add("project", LevelWarning, err.Error(), "")
		return u
	}
	defer c.Close()
	u.add("project", LevelOK, c.Project.Root, "")
	s := c.examineSettings(&u)
	if s != nil {
		c.examineAgents(ctx, &u, s)
	}
	if s != nil && noGit == nil {
		c.examineWorkflows(ctx, &u)
		c.examineReplicas(ctx, &u, s)
		c.examineRemote(ctx, &u, s)
	}
	if noGit == nil {
		u.failed("repository", c.examineRepository(ctx, &u))
		u.failed("rescued", c.examineRescued(ctx, &u))
	}
	u.failed("state", c.examineState(&u))
	c.examinePool(&u)
	return u
}

func (c *Client) examineAgents(ctx context.Context, u *Checkup, s *settings.Settings) {
	names := slices.DeleteFunc(catalog.Names(), func(name string) bool { _, own := s.Agents[name]; return own || !s.Available(name) })
	names = append(names, slices.Sorted(maps.Keys(s.Agents))...)
	preferred, none := c.agentNamed(s, "")
	findings := make([]Finding, len(names))
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() {
			a, _ := s.Agent(name)
			_, own := s.Agents[name]
			findings[i] = c.examineAgent(ctx, a, own, name == preferred.Name)
		})
	}
	probes.Wait()
	for _, f := range findings {
		u.add("agent", f.Level, f.Message, f.Fix)
	}
	switch {
	case none == nil:
	case s.DefaultAgent != "":
		u.failed("agent", none)
	default:
		u.add("agent", LevelWarning, "there is no default agent, so every task must name one or be a command",
			`install Codex or Claude Code, or set "defaultAgent" in the settings`)
	}
}

func (c *Client) examineAgent(ctx context.Context, a catalog.Agent, own, preferred bool) Finding {
	trouble, note := LevelWarning, ""
	if preferred {
		trouble, note = LevelFailure, " (the default)"
	}
	switch installed := a.Installed(c.Env); {
	case !installed && own:
		return Finding{Level: trouble, Message: fmt.Sprintf("%s: there is no program %q", a.Name, a.Command[0]), Fix: "install it, or correct its command in the settings"}
	case !installed:
		return Finding{Level: LevelOK, Message: a.Name + " is not installed"}
	}
	version, err := agent.Version(ctx, a, c.Env)
	switch {
	case errors.Is(err, agent.ErrTooOld):
		return Finding{Level: trouble, Message: err.Error()}
	case err != nil:
		return Finding{Level: LevelWarning, Message: err.Error()}
	case version == "":
		version = "runs " + plain.Line(strings.Join(a.Command, " "), 80)
	}
	return Finding{Level: LevelOK, Message: a.Name + " " + version + note}
}

func (c *Client) examineSettings(u *Checkup) *settings.Settings {
	s, problems, err := settings.Load(c.Project.Dir())
	for _, p := range problems {
		level := LevelWarning
		if p.Severity == document.Error {
			level = LevelFailure
		}
		u.add("settings", level, fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message), p.Fix)
	}
	if len(problems) == 0 && !u.failed("settings", err) {
		u.add("settings", LevelOK, fmt.Sprintf("valid (checks: %d)", len(s.Checks)), "")
	}
	return s
}

// examineWorkflows only warns: one that is still being written stops no other.
func (c *Client) examineWorkflows(ctx context.Context, u *Checkup) {
	results, err := c.Validate(ctx, nil)
	if u.failed("workflows", err) {
		return
	}
	valid := 0
	for _, v := range results {
		if v.Valid {
			valid++
			continue
		}
		cause := v.Problems[slices.IndexFunc(v.Problems, func(p Problem) bool { return p.Severity == document.Error })]
		u.add("workflows", LevelWarning, v.File+" can't run: "+cause.Message, command("dag validate", v.File))
	}
	if valid > 0 || len(results) == 0 {
		u.add("workflows", LevelOK, fmt.Sprintf("%d valid", valid), "")
	}
}
