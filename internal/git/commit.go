package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cdg/internal/proc"
)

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
	c.Message = strings.TrimSpace(strings.ReplaceAll(c.Message, "\x00", "")) + "\n"
	cmd, latest := Cmd{Args: []string{"commit-tree", "--no-gpg-sign", c.Tree}, Stdin: c.Message}, &r.patterns[0]
	for _, parent := range c.Parents {
		cmd.Args = append(cmd.Args, "-p", parent)
	}
	if c.Anonymous {
		cmd.Env, latest = anonymous, &r.patterns[1]
	}
	if c.Sign {
		cmd.Args[1] = "-S"
		return r.line(ctx, cmd)
	}
	if p := latest.Load(); p != nil && time.Since(p.at) < patternLife && r.ordinary(c) {
		return r.commitLike(p.headers, c)
	}
	id, err := r.line(ctx, cmd)
	if err != nil {
		return "", err
	}
	if raw, err := r.Read(id); err == nil {
		headers, _, _ := strings.Cut(string(raw), "\n\n")
		latest.Store(&pattern{headers, time.Now().Round(0)})
	}
	return id, nil
}

// pattern is a commit for which Git worked out the author, the committer and the time zone. Those that follow it closely
// take its headers, and so need no process of their own.
type pattern struct {
	headers string
	at      time.Time
}

const patternLife = time.Minute

// ordinary reports whether git commit-tree would write a commit just as it is described, and with the present time.
func (r *Repo) ordinary(c NewCommit) bool {
	for i, parent := range c.Parents {
		if _, err := r.TreeOf(parent); err != nil || !isID(parent) || slices.Contains(c.Parents[:i], parent) {
			return false
		}
	}
	tree, _ := r.TreeOf(c.Tree)
	return tree == c.Tree && utf8.ValidString(c.Message) && proc.Getenv(r.env, "GIT_AUTHOR_DATE")+proc.Getenv(r.env, "GIT_COMMITTER_DATE") == ""
}

func (r *Repo) commitLike(headers string, c NewCommit) (string, error) {
	lines := []string{"tree " + c.Tree}
	for _, parent := range c.Parents {
		lines = append(lines, "parent "+parent)
	}
	for line := range strings.SplitSeq(headers, "\n") {
		switch words := strings.Split(line, " "); words[0] {
		case "tree", "parent":
		case "author", "committer":
			words[len(words)-2] = fmt.Sprint(time.Now().Unix()) // the last word is the zone
			lines = append(lines, strings.Join(words, " "))
		default:
			lines = append(lines, line)
		}
	}
	return r.commits.store([]byte(strings.Join(lines, "\n") + "\n\n" + c.Message))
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
