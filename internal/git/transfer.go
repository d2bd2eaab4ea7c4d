package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Want is what to fetch.
type Want struct {
	Refspec string
	// Shared, if set, is a commit that both sides have. Git then doesn't offer the commits of every ref here to find one.
	Shared string
}

// Fetch copies refs from another repository, and nothing else: no tags, no FETCH_HEAD, no remote-tracking branches.
func (r *Repo) Fetch(ctx context.Context, from string, wants ...Want) error {
	options := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--update-shallow"}
	operands := []string{"--", from}
	for _, want := range wants {
		if operands = append(operands, want.Refspec); want.Shared != "" {
			options = append(options, "--negotiation-tip="+want.Shared)
		}
	}
	return r.do(ctx, Cmd{Config: []string{noHooks}, Args: append(options, operands...)})
}

// Push moves refs of another repository, and nothing else: no tags, no submodules, no hook here.
func (r *Repo) Push(ctx context.Context, to string, refspecs ...string) error {
	return r.do(ctx, Cmd{Config: []string{noHooks}, Args: append([]string{
		"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", to,
	}, refspecs...)})
}

// RemoteRefs lists the names of another repository's refs under a prefix.
func (r *Repo) RemoteRefs(ctx context.Context, of, prefix string) (names []string, err error) {
	out, err := r.Run(ctx, "ls-remote", "--refs", "--", of, prefix+"*")
	for field := range strings.FieldsSeq(out) {
		if strings.HasPrefix(field, prefix) {
			names = append(names, field)
		}
	}
	return names, err
}

// UsesLFS reports whether Git LFS has stored anything in the repository.
func (r *Repo) UsesLFS() bool {
	stored, _ := os.ReadDir(filepath.Join(r.gitDir(), "lfs", "objects"))
	return len(stored) > 0
}

// PushLFS sends the contents that the LFS pointers in a commit's history stand for, as far as this repository has them.
func (r *Repo) PushLFS(ctx context.Context, to, commit string) error {
	return r.lfs(ctx, "push", to, commit)
}

// FetchLFS gets the contents that the LFS pointers in some commits stand for.
func (r *Repo) FetchLFS(ctx context.Context, from string, commits ...string) error {
	return r.lfs(ctx, "fetch", from, commits...)
}

func (r *Repo) lfs(ctx context.Context, verb, remote string, commits ...string) error {
	if filepath.IsAbs(remote) {
		remote = "file://" + remote // Git LFS takes no bare path
	}
	// A server without locks would have Git LFS note that in the user's configuration.
	config := []string{"lfs.allowincompletepush=true", "lfs.locksverify=false", "lfs.fetchinclude=", "lfs.fetchexclude="}
	return r.do(ctx, Cmd{Config: config, Args: append([]string{"lfs", verb, remote}, commits...)})
}
