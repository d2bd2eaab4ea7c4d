package replica

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/project"
)

func makeMirror(ctx context.Context, p *project.Project, env []string) error {
	primary := git.Open(p.Root, env)
	format, err := primary.Run(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	// No template: the hooks that it may hold are meant for the user's own repositories.
	if _, err := primary.Run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format, p.Mirror()); err != nil {
		return err
	}
	// Git refuses a push from a shallow repository without this.
	_, err = primary.Run(ctx, "config", "--file", filepath.Join(p.Mirror(), "config"), "receive.shallowUpdate", "true")
	return err
}

// remote returns where the repository in dir looks for the mirror, or "".
func remote(ctx context.Context, dir string, env []string) (string, error) {
	return git.Open(dir, env).Run(ctx, "config", "--local", "--default=", "--get", "remote."+branch.MirrorRemote+".url")
}

func connect(ctx context.Context, dir, mirror string, env []string) error {
	url, err := remote(ctx, dir, env)
	if err != nil || url == mirror {
		return err
	}
	verb := "set-url"
	if url == "" {
		verb = "add"
	}
	_, err = git.Open(dir, env).Run(ctx, "remote", verb, branch.MirrorRemote, mirror)
	return err
}

func disconnect(ctx context.Context, dir string, env []string) error {
	url, err := remote(ctx, dir, env)
	if err != nil || url == "" {
		return err
	}
	_, err = git.Open(dir, env).Run(ctx, "remote", "remove", branch.MirrorRemote)
	return err
}

// Verify returns what Register would have to mend.
func Verify(ctx context.Context, p *project.Project, env []string, replicas []Replica) error {
	var clones []string
	for _, r := range replicas {
		if r.Clone {
			clones = append(clones, r.Dir)
		}
		if owner, err := project.MarkedPrimary(r.Dir); err != nil {
			return err
		} else if owner != p.Root && r.Dir != p.Root {
			return fmt.Errorf("%s is listed, but isn't marked as a replica of this project", r.Dir)
		}
	}
	if len(clones) == 0 {
		return nil
	}
	if _, err := os.Stat(filepath.Join(p.Mirror(), "HEAD")); err != nil {
		return fmt.Errorf("the mirror %s is missing", p.Mirror())
	}
	for _, dir := range append(clones, p.Root) {
		if url, err := remote(ctx, dir, env); err != nil {
			return err
		} else if url != p.Mirror() {
			return fmt.Errorf("the remote %s of %s doesn't lead to the mirror", branch.MirrorRemote, dir)
		}
	}
	return nil
}
