package remote

import (
	"context"
	"path"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
	"cdg/internal/workspace"
)

// Clean removes from a remote the refs of the runs that have ended, those that an earlier try left too. Other projects'
// runs may use the same remote, and ended is false for them.
func Clean(ctx context.Context, repo *git.Repo, url string, ended func(key string) bool) error {
	return transfer(ctx, "remove the refs of ended runs from "+url, func() error {
		// They are listed before the question is asked, so a run that is opened again meanwhile loses none.
		refs, err := repo.RemoteRefs(ctx, url, jobRefs)
		if err != nil {
			return err
		}
		deletions := map[string][]string{}
		for _, ref := range refs {
			key, _, _ := strings.Cut(strings.TrimPrefix(ref, jobRefs), "/")
			deletions[key] = append(deletions[key], ":"+ref)
		}
		for key, refspecs := range deletions {
			if !ended(key) {
				continue
			}
			if err := fetchOutstanding(ctx, repo, url, key); err != nil {
				return err
			}
			for some := range slices.Chunk(refspecs, 1000) {
				if err := repo.Push(ctx, url, some...); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// fetchOutstanding brings home the work of a run's jobs that were stopped while the remote was away, and is only there.
func fetchOutstanding(ctx context.Context, repo *git.Repo, url, key string) error {
	s := &run.Setting{Key: key}
	refs, err := repo.Refs(ctx, s.Private(""))
	if err != nil {
		return err
	}
	// After cdg clean, nothing here says which those are.
	if !slices.ContainsFunc(refs, func(ref git.Ref) bool { return strings.HasPrefix(ref.Name, s.Private("base/")) }) {
		return repo.Fetch(ctx, url, git.Want{Refspec: "+" + jobRefs + key + "/*:" + workspace.Rescued + "*"})
	}
	var wants []git.Want
	for _, ref := range refs {
		if here, name := path.Split(ref.Name); name == outstanding {
			wants = append(wants, git.Want{Refspec: Ticket{Key: key, Token: path.Base(here)}.attemptsInto(here), Shared: ref.ID})
		}
	}
	if len(wants) == 0 {
		return nil
	}
	return repo.Fetch(ctx, url, wants...)
}
