package api

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cdg/internal/guide"
	"cdg/internal/proc"
	"cdg/internal/scaffold"
)

// PluginAction is what to do with the guide for agents.
type PluginAction string

// The actions, named as their commands are.
const (
	PluginInstall   PluginAction = "install"
	PluginStatus    PluginAction = "status"
	PluginUpdate    PluginAction = "update"
	PluginUninstall PluginAction = "uninstall"
)

// PluginRequest picks places of the guide. It needs no project.
type PluginRequest struct {
	Action PluginAction
	// With no Agents, install takes those on the PATH, and the other actions take all.
	Agents []string
	// With no Scope, install and uninstall take the user's, and the other actions take all.
	Scope guide.Scope
	Dir   string
	Env   []string
}

// Guide is a place of the guide, as an action left it.
type Guide struct {
	*guide.Place
	Changed bool `json:"changed,omitempty"`
}

// Plugin applies an action to each place. One that is refused doesn't stop the others.
func Plugin(ctx context.Context, req PluginRequest) ([]Guide, error) {
	agents, err := req.agents()
	if err != nil {
		return nil, err
	}
	scopes, root, err := req.scopes(ctx)
	if err != nil {
		return nil, err
	}
	guides := []Guide{}
	var refusals []error
	for _, agent := range agents {
		for _, scope := range scopes {
			place, err := guide.Look(agent, scope, root, req.Env)
			if err != nil {
				refusals = append(refusals, err)
				continue
			}
			before := place.State
			switch {
			case req.Action == PluginUninstall:
				err = place.Uninstall()
			case req.Action == PluginInstall, req.Action == PluginUpdate && (before == guide.Outdated || before == guide.Edited):
				err = place.Install()
			}
			guides, refusals = append(guides, Guide{place, place.State != before}), append(refusals, err)
		}
	}
	return guides, errors.Join(refusals...)
}

func (req PluginRequest) agents() ([]string, error) {
	if len(req.Agents) > 0 {
		return req.Agents, nil
	}
	agents := slices.DeleteFunc(slices.Clone(guide.Agents), func(name string) bool {
		_, err := proc.LookPath(name, req.Dir, req.Env)
		return err != nil && req.Action == PluginInstall
	})
	if len(agents) == 0 {
		return nil, errors.New("cannot install the guide: neither claude nor codex is on the PATH\n  To install it for both all the same:  cdg plugin install --all")
	}
	return agents, nil
}

// scopes also returns the repository's root, if there is one.
func (req PluginRequest) scopes(ctx context.Context) ([]guide.Scope, string, error) {
	all := []guide.Scope{guide.User, guide.Project, guide.Local}
	if req.Scope != "" && !slices.Contains(all, req.Scope) {
		return nil, "", fmt.Errorf("the scope is user, project or local, not %q", req.Scope)
	}
	p, err := scaffold.Locate(ctx, req.Dir, req.Env)
	switch {
	case err != nil && req.Scope != "" && req.Scope != guide.User:
		return nil, "", fmt.Errorf("cannot use the scope %s: %w", req.Scope, err)
	case err != nil:
		return all[:1], "", nil //nolint:nilerr // outside a repository there is only the user's scope
	case req.Action != PluginStatus:
		err = (&Client{Project: p, Env: req.Env}).ReadOnly()
	}
	switch {
	case req.Scope != "":
		return []guide.Scope{req.Scope}, p.Root, err
	case req.Action == PluginInstall || req.Action == PluginUninstall:
		return all[:1], p.Root, err
	}
	return all, p.Root, err
}
