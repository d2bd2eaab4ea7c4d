// Package scaffold makes a project's folder, and keeps whatever is there already.
package scaffold

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/agent/catalog"
	"cdg/internal/atomicfile"
	"cdg/internal/git"
	"cdg/internal/project"
	"cdg/internal/settings"
	"cdg/internal/workflow"
)

//go:embed settings.jsonc
var sharedSettings string

const localSettings = `// Settings for this machine alone. A field here replaces the shared field whole.
{
  "$schema": "./settings.schema.json"
}
`

const exampleFile = "dags/untitled_dag.yaml"

// Made is what Make found and did.
type Made struct {
	// Files are the new ones, from the project's folder.
	Files []string
	// Tracked lists what the primary tracks of the folder. Such a folder is neither hidden nor made a repository.
	Tracked []string
}

// Make fills in the project's folder, whose local folder exists.
func Make(ctx context.Context, p *project.Project, env []string) (made Made, err error) {
	listed, err := git.Open(p.Root, env).Run(ctx, "ls-files", "-z", "--", project.DirName)
	if err != nil {
		return made, err
	}
	made.Tracked = strings.FieldsFunc(listed, func(r rune) bool { return r == 0 })
	own := len(made.Tracked) == 0
	if own {
		if err := errors.Join(hide(p), makeRepository(ctx, p, env)); err != nil {
			return made, err
		}
	}
	workflows, err := workflow.List(p.Dir())
	if err != nil {
		return made, err
	}
	first := !exists(schemaFile(p, "workflow"))
	for _, file := range []struct {
		name, content string
		wanted        bool
	}{
		// This one holds even where the shared .gitignore is someone else's.
		{"local/.gitignore", "*\n", true},
		{".gitignore", "local/\n", own},
		{settings.SharedFile, fmt.Sprintf(sharedSettings, agentDefaults()), true},
		{settings.LocalFile, localSettings, true},
		// An example that was deleted stays deleted.
		{exampleFile, SchemaLine(exampleFile) + workflow.Example, len(workflows) == 0 || first && own && !hasExample(workflows)},
	} {
		path := filepath.Join(p.Dir(), file.name)
		if !file.wanted || exists(path) {
			continue
		}
		if err := write(path, []byte(file.content)); err != nil {
			return made, err
		}
		made.Files = append(made.Files, file.name)
	}
	return made, writeSchemas(p)
}

func hasExample(workflows []workflow.Ref) bool {
	return slices.ContainsFunc(workflows, func(r workflow.Ref) bool { return strings.EqualFold(r.Name, "untitled_dag") })
}

func agentDefaults() string {
	var lines []string
	for _, name := range catalog.Names() {
		agent, _ := catalog.Builtin(name)
		lines = append(lines, fmt.Sprintf(`    %q: { "mode": %q }`, name, catalog.EditMode(agent.Protocol)))
	}
	return strings.Join(lines, ",\n")
}

// hide keeps the folder out of git status. The pattern has no closing slash, so that it matches a symlink too.
func hide(p *project.Project) error {
	_, common, err := project.GitDir(p.Root)
	if err != nil {
		return err
	}
	file, pattern := filepath.Join(common, "info", "exclude"), "/"+project.DirName
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(strings.Fields(string(text)), pattern) {
		return nil
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text, '\n')
	}
	return write(file, append(text, pattern+"\n"...))
}

func makeRepository(ctx context.Context, p *project.Project, env []string) error {
	if exists(filepath.Join(p.Dir(), ".git")) {
		return nil
	}
	_, err := git.Open(p.Dir(), env).Run(ctx, "init", "--quiet")
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, content, 0o666)
}
