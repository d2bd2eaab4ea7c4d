package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cdg/internal/proc"
)

// Config is what cdg needs to know of a repository's configuration.
type Config struct {
	Sign      bool   // commit.gpgSign
	HooksPath string // core.hooksPath, as written
	Anonymous bool   // there is no identity to commit with
}

// Config reads the configuration.
func (r *Repo) Config(ctx context.Context) (Config, error) {
	records, err := r.list(ctx, Cmd{Args: []string{"config", "-z", "--list"}})
	var c Config
	values := map[string]string{}
	for _, record := range records {
		key, value, assigned := strings.Cut(record, "\n")
		if !assigned {
			value = "true"
		}
		values[key] = value
	}
	c.Sign = !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(values["commit.gpgsign"]))
	c.HooksPath = values["core.hookspath"]
	if values["user.name"] == "" || values["user.email"] == "" {
		_, noAuthor := r.Run(ctx, "var", "GIT_AUTHOR_IDENT")
		_, noCommitter := r.Run(ctx, "var", "GIT_COMMITTER_IDENT")
		c.Anonymous = noAuthor != nil || noCommitter != nil
	}
	return c, err
}

// NewCommit describes a commit to write.
type NewCommit struct {
	Tree    string
	Parents []string
	Message string
	Sign    bool
	// Anonymous commits as "cdg", which works where no identity is configured.
	Anonymous bool
}

// Commit writes a commit. It runs no hook and moves no ref.
func (r *Repo) Commit(ctx context.Context, c NewCommit) (string, error) {
	cmd := Cmd{Args: []string{"commit-tree", "--no-gpg-sign", c.Tree}, Stdin: strings.TrimSpace(strings.ReplaceAll(c.Message, "\x00", "")) + "\n"}
	if c.Sign {
		cmd.Args[1] = "-S"
	}
	for _, parent := range c.Parents {
		cmd.Args = append(cmd.Args, "-p", parent)
	}
	if c.Anonymous {
		cmd.Env = anonymous
	}
	return r.line(ctx, cmd)
}

var anonymous = []string{"GIT_AUTHOR_NAME=cdg", "GIT_AUTHOR_EMAIL=cdg@localhost", "GIT_COMMITTER_NAME=cdg", "GIT_COMMITTER_EMAIL=cdg@localhost"}

// Commit is a stored commit.
type Commit struct {
	Tree    string
	Parents []string
	Message string
}

// ReadCommit returns a commit's tree, parents and message.
func (r *Repo) ReadCommit(id string) (Commit, error) {
	raw, err := r.Read(id)
	var c Commit
	headers, message, _ := strings.Cut(string(raw), "\n\n")
	c.Message = message
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = value
		case "parent":
			c.Parents = append(c.Parents, value)
		}
	}
	return c, err
}

// Version returns Git's version, and an error if it is older than cdg needs.
func Version(ctx context.Context, env []string) (string, error) {
	out, err := newRunner("/", env).Run(ctx, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	numbers := strings.Split(version+".", ".")
	major, _ := strconv.Atoi(numbers[0])
	minor, _ := strconv.Atoi(numbers[1])
	if major < 2 || major == 2 && minor < 38 {
		path, _ := proc.LookPath("git", "/", env)
		return version, fmt.Errorf("%s is Git %s, and cdg needs 2.38 or newer", path, version)
	}
	return version, nil
}
