// Package demo writes a small project with a workflow and a scripted agent. It needs only Git and sh.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/settings"
)

//go:embed files
var files embed.FS

// Workflow is the name of the demo's workflow.
const Workflow = "demo"

// Folder returns an empty folder: dir or, if that is "", a new one under the temporary folder.
func Folder(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "cdg-demo-")
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; name a new folder, or none", dir)
	}
	return dir, os.MkdirAll(dir, 0o777)
}

// Write makes the project's repository, with one commit, its workflow and its settings.
func Write(ctx context.Context, p *project.Project, env []string) error {
	if err := unpack("files/project", p.Root); err != nil {
		return err
	}
	// The repository sets all that the user's own configuration could lack, or have in a way that needs their attention.
	steps := [][]string{{"init", "--quiet", "--template=", "--initial-branch=main"}}
	for _, setting := range [][]string{
		{"user.name", "cdg demo"}, {"user.email", "demo@example.invalid"}, {"commit.gpgSign", "false"},
		{"core.hooksPath", os.DevNull}, {"core.excludesFile", os.DevNull}, {"core.attributesFile", os.DevNull}, {"core.autocrlf", "false"},
	} {
		steps = append(steps, append([]string{"config"}, setting...))
	}
	for _, args := range append(steps, []string{"add", "--all"}, []string{"commit", "--quiet", "--message=Start tally"}) {
		if _, err := git.Open(p.Root, env).Run(ctx, args...); err != nil {
			return err
		}
	}
	if err := unpack("files/codedag", p.Dir()); err != nil {
		return err
	}
	file := filepath.Join(p.Dir(), settings.SharedFile)
	return errors.Join(
		settings.Set(file, "agents", map[string]settings.CustomAgent{"scripted": {Command: []string{"sh", filepath.Join(p.Dir(), "agent.sh")}}}),
		settings.Set(file, "defaultAgent", "scripted"),
		settings.Set(file, "checks", []settings.Check{{ID: "test", Run: "sh test.sh"}}),
	)
}

func unpack(from, to string) error {
	tree, err := fs.Sub(files, from)
	if err != nil {
		return err
	}
	return os.CopyFS(to, tree)
}
