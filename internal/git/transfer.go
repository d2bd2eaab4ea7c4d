package git

import (
	"context"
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
