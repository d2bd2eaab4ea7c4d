// Package git runs the real git, so that hooks, filters and configuration behave as they do for the user.
//
// A Repo needs only the object store and the refs. A Worktree has files and an index too.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"cdg/internal/crashpoint"
	"cdg/internal/proc"
)

// Error is a git command that exited with a failure.
type Error struct {
	Verb   string
	Exit   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit %d", e.Verb, e.Exit)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

// Exited reports whether err is git's exit with that code.
func Exited(err error, code int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Exit == code
}

// Cmd is one git command.
type Cmd struct {
	Args   []string
	Config []string // key=value, for this command alone
	Env    []string // added to the environment
	Stdin  string
	Stdout io.Writer // if set, the output goes here and is not returned
	dir    string
}

// always holds the settings of every command. Objects and refs reach the disk before git exits, a busy ref is waited for,
// and no command leaves a daemon or a repack behind.
var always = []string{
	"core.fsync=objects,reference", "core.filesRefLockTimeout=10000", "core.packedRefsTimeout=10000",
	"gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false",
}

const noHooks = "core.hooksPath=/dev/null"

// located lists the variables that would point git at another repository or change what a path means.
var located = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_FLUSH",
}

// CleanEnv returns env without the variables that a Git hook inherits from its repository.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(kv string) bool {
		key, _, _ := strings.Cut(kv, "=")
		return slices.Contains(located, key)
	})
}

// runner starts git in one folder.
type runner struct {
	// Dir is the folder that git runs in.
	Dir string
	env []string
	// patient is set by WaitForIndex.
	patient bool
}

func newRunner(dir string, env []string) runner {
	return runner{Dir: dir, env: append(CleanEnv(env), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_EDITOR=true")}
}

func (r runner) command(ctx context.Context, c Cmd) (*exec.Cmd, error) {
	program, err := proc.LookPath("git", r.Dir, r.env)
	if err != nil {
		return nil, fmt.Errorf("cannot run git: %w", err)
	}
	var args []string
	for _, setting := range slices.Concat(always, c.Config) {
		args = append(args, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, program, append(args, c.Args...)...)
	cmd.Dir, cmd.Env = cmp.Or(c.dir, r.Dir), slices.Concat(r.env, c.Env)
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd, nil
}

// Exec runs a command and returns its standard output, also when it fails.
func (r runner) Exec(ctx context.Context, c Cmd) (out string, err error) {
	if !r.patient {
		return r.once(ctx, c)
	}
	err = whileIndexBusy(ctx, func() (err error) {
		out, err = r.once(ctx, c)
		return err
	})
	return out, err
}

func (r runner) once(ctx context.Context, c Cmd) (string, error) {
	cmd, err := r.command(ctx, c)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	err = cmd.Run()
	crashpoint.At("git " + c.Args[0])
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // git succeeded, and a helper such as gpg-agent kept its pipes
	}
	return stdout.String(), failure(c.Args[0], err, stderr.String())
}

// Run runs git with those arguments and returns its output without the last newline.
func (r runner) Run(ctx context.Context, args ...string) (string, error) {
	return r.line(ctx, Cmd{Args: args})
}

func (r runner) line(ctx context.Context, c Cmd) (string, error) {
	out, err := r.Exec(ctx, c)
	return strings.TrimSuffix(out, "\n"), err
}

func (r runner) do(ctx context.Context, c Cmd) error {
	_, err := r.Exec(ctx, c)
	return err
}

// list runs a command whose output is a list of NUL-terminated records.
func (r runner) list(ctx context.Context, c Cmd) ([]string, error) {
	out, err := r.Exec(ctx, c)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

func failure(verb string, err error, stderr string) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{verb, exit.ExitCode(), strings.TrimSpace(stderr)}
	}
	if err != nil {
		return fmt.Errorf("git %s: %w", verb, err)
	}
	return nil
}

func terminated(records []string) string {
	if len(records) == 0 {
		return ""
	}
	return strings.Join(records, "\x00") + "\x00"
}

// Repo is a repository's objects and refs. It is safe for concurrent use.
type Repo struct {
	runner
	objects, refs, blobs, trees, commits batch
	treeOf, bases                        recent[string]
	changes                              recent[[]Change]
	// patterns holds the latest commit that Git made: for the user, and for nobody.
	patterns  [2]atomic.Pointer[pattern]
	lfsConfig func() LFSConfig
}

// Open returns the repository that holds dir. It starts nothing yet. Close ends the processes that its methods keep.
func Open(dir string, env []string) *Repo {
	r := &Repo{runner: newRunner(dir, env)}
	r.lfsConfig = sync.OnceValue(r.readLFSConfig)
	r.objects = batch{runner: r.runner, cmd: Cmd{Args: []string{"cat-file", "--batch-command"}}}
	r.refs = batch{runner: r.runner, cmd: Cmd{Args: []string{"update-ref", "-m", "cdg", "-z", "--stdin"}, Config: []string{noHooks}}}
	// Not mktree, which reads no configuration and so syncs nothing to disk. --literally lets a tree keep the quirks of an old one.
	for kind, b := range map[string]*batch{"blob": &r.blobs, "tree": &r.trees, "commit": &r.commits} {
		b.runner, b.cmd = r.runner, Cmd{Args: []string{"hash-object", "-w", "-t", kind, "--literally", "--no-filters", "--stdin-paths"}}
	}
	return r
}

// Start starts the processes that read objects and move refs, for a caller that will soon need them and has other things to wait for.
func (r *Repo) Start() {
	for _, b := range []*batch{&r.objects, &r.refs} {
		_ = b.talk(func() error { return nil }) // a failure comes again at the first use
	}
}

// Close ends the repository's long-lived processes. The Repo stays usable.
func (r *Repo) Close() {
	for _, b := range []*batch{&r.objects, &r.refs, &r.blobs, &r.trees, &r.commits} {
		b.close()
	}
}
