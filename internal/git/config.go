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
	LFS       LFSConfig
	Anonymous bool // there is no identity to commit with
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
	c.LFS = LFSConfig{values["lfs.storage"], LFSFilter{values["lfs.fetchinclude"], values["lfs.fetchexclude"]}}
	if values["user.name"] == "" || values["user.email"] == "" {
		_, noAuthor := r.Run(ctx, "var", "GIT_AUTHOR_IDENT")
		_, noCommitter := r.Run(ctx, "var", "GIT_COMMITTER_IDENT")
		c.Anonymous = noAuthor != nil || noCommitter != nil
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
