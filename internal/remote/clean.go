package remote

import (
	"context"
	"slices"
	"strings"

	"cdg/internal/git"
	"cdg/internal/run"
)

// Clean removes from a remote the refs of this repository's runs that have ended, those that an earlier try left too.
// It fetches them first, since a job that was stopped while the remote was away has its work only there.
func Clean(ctx context.Context, repo *git.Repo, url string, unfinished func(key string) bool) error {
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
			// Other people's runs may use the same remote.
			own, err := repo.Refs(ctx, (&run.Setting{Key: key}).Private("base/"))
			if err != nil {
				return err
			}
			if len(own) == 0 || unfinished(key) {
				continue
			}
			if err := repo.Fetch(ctx, url, git.Want{Refspec: "+" + jobRefs + key + "/*:" + collected(key) + "*"}); err != nil {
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
