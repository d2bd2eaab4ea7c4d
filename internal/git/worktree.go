package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/project"
)

// Worktree is a checkout: files, an index and a HEAD.
type Worktree struct {
	runner
	// Repo holds its objects and refs, and may be shared with other worktrees.
	Repo              *Repo
	GitDir, CommonDir string
}

// Worktree returns the checkout at dir, which must be the repository's own or one of its linked worktrees.
func (r *Repo) Worktree(dir string) (*Worktree, error) {
	gitDir, commonDir, err := project.GitDir(dir)
	if err != nil {
		return nil, err
	}
	return &Worktree{runner{Dir: dir, env: r.env}, r, gitDir, commonDir}, nil
}

// AddWorktree registers a new, empty worktree, also in place of one whose folder was deleted.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit string) error {
	return r.do(ctx, Cmd{Args: []string{"worktree", "add", "--quiet", "-f", "-f", "--detach", "--no-checkout", "--", dir, commit}, Config: []string{noHooks}})
}

// Checkout is one of a repository's worktrees.
type Checkout struct {
	Dir, Head string
	// Branch is the full name of the branch that it has checked out, or is rebasing.
	Branch string
}

// Checkouts lists the worktrees whose folders exist.
func (r *Repo) Checkouts(ctx context.Context) ([]Checkout, error) {
	out, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
	var checkouts []Checkout
	for record := range strings.SplitSeq(out, "\x00\x00") {
		fields := map[string]string{}
		for line := range strings.SplitSeq(record, "\x00") {
			key, value, _ := strings.Cut(line, " ")
			fields[key] = value
		}
		c := Checkout{Dir: fields["worktree"], Head: fields["HEAD"], Branch: fields["branch"]}
		if c.Dir == "" {
			continue
		}
		gitDir, _, err := project.GitDir(c.Dir)
		if err != nil {
			continue
		}
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			if name, err := os.ReadFile(filepath.Join(gitDir, state, "head-name")); err == nil {
				c.Branch = strings.TrimSpace(string(name))
			}
		}
		checkouts = append(checkouts, c)
	}
	return checkouts, err
}

// HeadRef is the name under which every worktree of the repository knows this one's HEAD.
func (w *Worktree) HeadRef() string {
	if w.GitDir == w.CommonDir {
		return "main-worktree/HEAD"
	}
	return "worktrees/" + filepath.Base(w.GitDir) + "/HEAD"
}

// Head returns the commit that is checked out, or "" if the branch has none yet.
func (w *Worktree) Head() (string, error) { return w.Repo.Resolve(w.HeadRef()) }

// Branch returns the short name of the branch that is checked out, or "" if HEAD is detached.
func (w *Worktree) Branch(ctx context.Context) (string, error) {
	if branch := w.seenOn(); branch != "" {
		return branch, nil
	}
	ref, err := w.Run(ctx, "symbolic-ref", "-q", "HEAD")
	if Exited(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(ref, Heads), err
}

// Detach returns the update that points HEAD at a commit, leaving the files and the index alone.
func (w *Worktree) Detach(commit string) RefUpdate {
	return RefUpdate{Ref: w.HeadRef(), New: commit, Force: true}
}

// Attach points HEAD at a branch, leaving the files and the index alone.
func (w *Worktree) Attach(ctx context.Context, branch string) error {
	return w.do(ctx, Cmd{Args: []string{"symbolic-ref", "HEAD", Heads + branch}, Config: []string{noHooks}})
}

// whole makes a command see and write every file, whatever an earlier user of the workspace configured.
var whole = []string{noHooks, "core.sparseCheckout=false", "core.ignoreStat=false", "submodule.recurse=false", "checkout.workers=0"}

// Switch checks out a branch or, if it is empty, a commit. With force it overwrites whatever is in the way.
// Without, it refuses to overwrite any file, ignored ones too.
func (w *Worktree) Switch(ctx context.Context, branch, commit string, force bool) error {
	args := []string{"checkout", "--quiet", "--no-overwrite-ignore", "--ignore-other-worktrees", "--no-guess", branch, "--"}
	if force {
		args[2] = "--force"
	}
	if branch == "" {
		args[4], args[5] = "--detach", commit
	}
	return w.do(ctx, Cmd{Args: args, Config: whole})
}

// ResetFiles makes the index and the tracked files those of a tree, leaving HEAD alone.
func (w *Worktree) ResetFiles(ctx context.Context, tree string) error {
	return w.do(ctx, Cmd{Args: []string{"read-tree", "--reset", "-u", tree}, Config: whole})
}

// UpdateSubmodules checks out the commits that the index records, but for the submodules that are set to update=none.
func (w *Worktree) UpdateSubmodules(ctx context.Context) error {
	if _, err := os.Lstat(filepath.Join(w.Dir, ".gitmodules")); err != nil {
		return nil //nolint:nilerr // no file, no submodules
	}
	// --checkout keeps a submodule from being merged with what was there before, but it overrides update=none too.
	modes := map[string]string{}
	for _, source := range []string{"--file=.gitmodules", "--includes"} {
		records, err := w.list(ctx, Cmd{Args: []string{"config", source, "-z", "--get-regexp", `^submodule\..*\.update$`}})
		if err != nil && !Exited(err, 1) {
			return err
		}
		for _, record := range records {
			key, mode, _ := strings.Cut(record, "\n")
			modes[strings.TrimSuffix(key, ".update")] = mode
		}
	}
	// --init would write to the configuration that the user's checkout shares; submodule.active does the same in memory.
	config := []string{noHooks, "submodule.active=."}
	for submodule, mode := range modes {
		// Git ends the key of a -c at its first equals sign.
		if mode == "none" && !strings.Contains(submodule, "=") {
			config = append(config, submodule+".active=false")
		}
	}
	return w.do(ctx, Cmd{Args: []string{"submodule", "--quiet", "update", "--recursive", "--checkout"}, Config: config})
}

// StartMerge merges a commit into the files and the index, and stops before the commit. A conflict is not an error.
func (w *Worktree) StartMerge(ctx context.Context, commit string) error {
	err := w.do(ctx, Cmd{
		Args:   []string{"merge", "--quiet", "--no-commit", "--no-ff", "--no-rerere-autoupdate", "--no-autostash", "--no-verify-signatures", commit},
		Config: append([]string{"rerere.enabled=false"}, whole...), Env: anonymous,
	})
	if Exited(err, 1) && w.Operation() == "merge" {
		return nil
	}
	return err
}

var operations = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_START", "bisect"},
}

// Operation names the Git operation that is half done, if any.
func (w *Worktree) Operation() string {
	for _, op := range operations {
		if _, err := os.Lstat(filepath.Join(w.GitDir, op[0])); err == nil {
			return op[1]
		}
	}
	return ""
}

// ForgetOperation drops the record of a half-done operation, and changes no file or ref.
func (w *Worktree) ForgetOperation() error {
	names := []string{"MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "AUTO_MERGE", "REBASE_HEAD", "BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES", "refs/bisect"}
	for _, op := range operations {
		names = append(names, op[0])
	}
	return w.forget(names...)
}

// ForgetSettings removes the configuration that belongs to this linked worktree alone, such as a sparse checkout.
func (w *Worktree) ForgetSettings() error { return w.forget("info/sparse-checkout", "config.worktree") }

func (w *Worktree) forget(names ...string) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, os.RemoveAll(filepath.Join(w.GitDir, name)))
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, fs.ErrNotExist) })...)
}

// IsOn reports whether HEAD is seen, without starting Git, to point at a branch. Where refs aren't files, it never is.
func (w *Worktree) IsOn(branch string) bool { return branch != "" && w.seenOn() == branch }

func (w *Worktree) seenOn() string {
	head, _ := os.ReadFile(filepath.Join(w.GitDir, "HEAD"))
	// A repository with a reftable has a HEAD file that names the branch .invalid.
	if branch, ok := strings.CutPrefix(strings.TrimSuffix(string(head), "\n"), "ref: "+Heads); ok && branch != ".invalid" {
		return branch
	}
	return ""
}
