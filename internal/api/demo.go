package api

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cdg/internal/demo"
	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/project"
)

// Demo is a scratch project whose workflow is ready to submit.
type Demo struct {
	*Client
	// Dir holds all of it: the project and its pool.
	Dir      string
	Workflow string
	// Program is how a shell in the project calls this cdg.
	Program string
}

// NewDemo makes the project in dir, which must be new or empty, or under the temporary folder if dir is "". It moves
// this process's global folder there, so that the demo leaves nothing anywhere else.
func NewDemo(ctx context.Context, cwd string, env []string, dir string) (*Demo, error) {
	if _, err := git.Version(ctx, env); err != nil {
		return nil, err
	}
	if dir != "" {
		dir = pathFrom(cwd, dir)
	}
	d := &Demo{Workflow: demo.Workflow}
	if err := d.make(ctx, env, dir); err != nil {
		return nil, fmt.Errorf("cannot make the demo: %w", err)
	}
	return d, nil
}

func (d *Demo) make(ctx context.Context, env []string, dir string) error {
	dir, err := demo.Folder(dir)
	if err != nil {
		return err
	}
	d.Dir = project.Resolve(dir)
	home, p := filepath.Join(d.Dir, "pool"), project.At(filepath.Join(d.Dir, "tally"))
	if err := os.Setenv(project.GlobalHomeEnv, home); err != nil {
		return err
	}
	env = append(slices.Clip(env), project.GlobalHomeEnv+"="+home)
	if err := demo.Write(ctx, p, env); err != nil {
		return err
	}
	if _, err := Init(ctx, p.Root, env, InitRequest{}); err != nil {
		return err
	}
	if err := d.keepProgram(env); err != nil {
		return err
	}
	d.Client, err = Open(p.Root, env)
	return err
}

// keepProgram copies this binary unless it is the cdg on the PATH. One that go run built is deleted when it exits.
func (d *Demo) keepProgram(env []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if found, err := proc.LookPath("cdg", "", env); err == nil && project.Resolve(found) == project.Resolve(self) {
		d.Program = "cdg"
		return nil
	}
	d.Program = "../cdg"
	kept := filepath.Join(d.Dir, "cdg")
	if os.Link(project.Resolve(self), kept) == nil {
		return nil
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(kept, binary, 0o777)
}

// Result describes what the run made: its commits, and the files that they change.
func (d *Demo) Result(ctx context.Context, w *Workflow) (string, error) {
	span := w.BaseCommit + ".." + git.Heads + w.IntegrationBranch
	commits, err := d.repo.Run(ctx, "log", "--graph", "--no-color", "--no-show-signature", "--format=%h %s", span, "--")
	if err != nil {
		return "", err
	}
	files, err := d.repo.Run(ctx, "diff", "--stat", "--no-color", span, "--")
	return commits + "\n\n" + files, err
}

// Next lists what to try once the run has ended. The commands work when they are pasted in order.
func (d *Demo) Next() []Hint {
	return []Hint{
		{"Go there", "cd " + plain.ShellQuote(d.Project.Root)},
		{"Read the workflow", "cat .codedag/dags/demo.yaml"},
		{"See a check catch a mistake", d.Program + " task logs 3 -w demo"},
		{"Read one task's change", d.Program + " task diff 3 -w demo"},
		{"Take the result into main", d.Program + " dag merge demo"},
		{"Run it", "sh tally.sh 2 3 4"},
	}
}
