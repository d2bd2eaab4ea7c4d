// Package committer makes commits as the repository wants them: through its commit-msg hook, and signed if it signs.
package committer

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"cdg/internal/git"
	"cdg/internal/plain"
	"cdg/internal/proc"
	"cdg/internal/workflow"
)

// Committer commits on behalf of one repository's user. It is safe for concurrent use.
type Committer struct {
	// Primary is the user's checkout. The commit-msg hook runs there, where the tools that it calls are installed.
	Primary *git.Worktree
	Config  git.Config
	env     []string
	hooks   bool
	// template is tried on cdg's own messages if the hook refuses them as they are.
	template string
	messages sync.Map
}

// New reads the configuration of the primary.
func New(ctx context.Context, primary *git.Worktree, env []string, hooks bool, template string) (*Committer, error) {
	config, err := primary.Repo.Config(ctx)
	return &Committer{Primary: primary, Config: config, env: git.CleanEnv(env), hooks: hooks, template: template}, err
}

// RejectedError is a commit that the repository won't have: its hook refused the message, or it couldn't be signed.
type RejectedError struct{ Cause string }

func (e *RejectedError) Error() string { return e.Cause }

// Hook returns the command that runs a hook in a worktree, or nil if there is none or hooks are off.
func (c *Committer) Hook(w *git.Worktree, name string, args ...string) []string {
	if !c.hooks {
		return nil
	}
	return w.Hook(c.Config, c.Primary.Dir, name, args...)
}

// Verbatim reports whether a commit is written just as it is given, so that a checkpoint can serve as one.
func (c *Committer) Verbatim() bool { return !c.Config.Sign && c.Hook(c.Primary, "commit-msg") == nil }

// Message passes a message through the commit-msg hook, which may rewrite or refuse it.
func (c *Committer) Message(ctx context.Context, message string) (string, error) {
	if c.Hook(c.Primary, "commit-msg") == nil {
		return message, nil
	}
	file, err := os.CreateTemp(proc.TempDir(), "cdg-message-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(strings.TrimSpace(message) + "\n")
	if closed := file.Close(); err != nil || closed != nil {
		return "", fmt.Errorf("cannot write %s", file.Name())
	}
	output := plain.NewExcerpt(2000, 2000)
	command := proc.Command{Args: c.Hook(c.Primary, "commit-msg", file.Name()), Dir: c.Primary.Dir, Env: c.env}
	if exit, err := proc.Run(ctx, command, nil, output, output); err != nil {
		return "", err
	} else if exit != 0 {
		subject, _, _ := strings.Cut(message, "\n")
		return "", &RejectedError{strings.TrimSpace(fmt.Sprintf("the commit-msg hook refuses %q\n%s", subject, output))}
	}
	rewritten, err := os.ReadFile(file.Name())
	return string(rewritten), err
}

// Commit writes a commit whose message is a person's.
func (c *Committer) Commit(ctx context.Context, repo *git.Repo, tree, message string, parents ...string) (string, error) {
	message, err := c.Message(ctx, message)
	if err != nil {
		return "", err
	}
	return c.sign(ctx, repo, tree, message, parents)
}

// Routine writes a commit that cdg words itself, such as a merge. If the hook refuses the message, commitTemplate is tried
// on it. Nobody could mend a message of cdg's, so one that the hook refuses both ways is used all the same.
func (c *Committer) Routine(ctx context.Context, repo *git.Repo, tree, message string, parents ...string) (string, error) {
	subject, body, _ := strings.Cut(message, "\n")
	templated := workflow.FillTemplate(c.template, strings.ToLower(subject[:1])+subject[1:]) + "\n" + body
	for _, candidate := range []string{message, templated} {
		if passed, err := c.Message(ctx, candidate); err == nil {
			return c.sign(ctx, repo, tree, passed, parents)
		} else if ctx.Err() != nil {
			return "", err
		}
	}
	return c.sign(ctx, repo, tree, templated, parents)
}

// sign writes the commit. The end of ctx interrupts a hook, but Git is left to finish.
func (c *Committer) sign(ctx context.Context, repo *git.Repo, tree, message string, parents []string) (string, error) {
	id, err := repo.Commit(context.WithoutCancel(ctx), git.NewCommit{Tree: tree, Parents: parents, Message: message, Sign: c.Config.Sign, Anonymous: c.Config.Anonymous})
	if err != nil && c.Config.Sign && ctx.Err() == nil {
		return "", &RejectedError{"commit.gpgSign is set, and a commit can't be signed: " + err.Error()}
	}
	return id, err
}

// Plumbing writes a commit with no hook and no signature, for a checkpoint or a snapshot.
func (c *Committer) Plumbing(ctx context.Context, repo *git.Repo, tree, message string, parents ...string) (string, error) {
	return repo.Commit(ctx, git.NewCommit{Tree: tree, Parents: parents, Message: message, Anonymous: c.Config.Anonymous})
}

// Try finds out before any agent has run whether commits with those messages can be made.
func (c *Committer) Try(ctx context.Context, messages []string) error {
	for _, message := range messages {
		if _, tried := c.messages.LoadOrStore(message, true); tried {
			continue
		}
		if _, err := c.Message(ctx, message); err != nil {
			return fmt.Errorf("%w\n  Set commitTemplate in .codedag/settings.jsonc (such as \"feat: {title}\"), or the task's commitMessage", err)
		}
	}
	if !c.Config.Sign {
		return nil
	}
	tree, err := c.Primary.Repo.WriteTree(nil)
	if err != nil {
		return err
	}
	if _, err := c.sign(ctx, c.Primary.Repo, tree, "Try signing", nil); err != nil {
		return fmt.Errorf("%w\n  No commitTemplate can mend that: make the key available, or turn commit.gpgSign off for this repository", err)
	}
	return nil
}
