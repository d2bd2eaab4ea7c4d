package git

import (
	"context"
	"fmt"
	"strings"

	"cdg/internal/crashpoint"
)

// Heads is the prefix of a branch's full name.
const Heads = "refs/heads/"

// RefUpdate moves a ref by compare-and-swap. An empty Old means that it must not exist, and an empty New deletes it.
type RefUpdate struct {
	Ref string `json:"ref"`
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Force skips the comparison. It is for private refs and a workspace's HEAD.
	Force bool `json:"-"`
}

func (u RefUpdate) request() string {
	switch {
	case u.Force && u.New == "":
		return fmt.Sprintf("option no-deref\x00delete %s\x00\x00", u.Ref)
	case u.Force:
		return fmt.Sprintf("option no-deref\x00update %s\x00%s\x00\x00", u.Ref, u.New)
	case u.Old == u.New:
		return fmt.Sprintf("verify %s\x00%s\x00", u.Ref, u.Old)
	case u.Old == "":
		return fmt.Sprintf("create %s\x00%s\x00", u.Ref, u.New)
	case u.New == "":
		return fmt.Sprintf("delete %s\x00%s\x00", u.Ref, u.Old)
	}
	return fmt.Sprintf("update %s\x00%s\x00%s\x00", u.Ref, u.New, u.Old)
}

// UpdateRefs makes all the updates or none.
func (r *Repo) UpdateRefs(updates ...RefUpdate) error { return r.UpdateRefsAround(nil, updates...) }

// UpdateRefsAround locks and compares the refs, calls during, and moves them if it succeeds. during must not update refs.
func (r *Repo) UpdateRefsAround(during func() error, updates ...RefUpdate) error {
	if len(updates) == 0 && during == nil {
		return nil
	}
	var prepare strings.Builder
	for _, u := range updates {
		prepare.WriteString(u.request())
	}
	return r.refs.talk(func() error {
		for _, request := range []string{"start\x00", prepare.String() + "prepare\x00"} {
			if _, err := r.refs.ask(request); err != nil {
				return err
			}
		}
		crashpoint.At("refs locked")
		if during != nil {
			if err := during(); err != nil {
				return err // at the end of its input, git abandons the transaction
			}
		}
		_, err := r.refs.ask("commit\x00")
		crashpoint.At("refs moved")
		return err
	})
}

// Ref is a full ref name and what it points at.
type Ref struct{ Name, ID string }

// Refs lists the refs that match the patterns of git for-each-ref, by name.
func (r *Repo) Refs(ctx context.Context, patterns ...string) ([]Ref, error) {
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)...)
	var refs []Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{name, id})
	}
	return refs, err
}

// Clashes returns the branches that stand in the way of a new one: itself, those under it, and any that it would be under.
// Letter case is ignored, as on the file systems of macOS.
func (r *Repo) Clashes(ctx context.Context, branch string) ([]string, error) {
	refs, err := r.Refs(ctx, Heads)
	var clashes []string
	want := strings.ToLower(branch) + "/"
	for _, ref := range refs {
		name := strings.TrimPrefix(ref.Name, Heads)
		if have := strings.ToLower(name) + "/"; strings.HasPrefix(want, have) || strings.HasPrefix(have, want) {
			clashes = append(clashes, name)
		}
	}
	return clashes, err
}

// ResolveCommit returns the one commit that a person's revision names, and the branch that it names, if any.
func (r *Repo) ResolveCommit(ctx context.Context, revision string) (commit, branch string, err error) {
	commit, err = r.Run(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", "", fmt.Errorf("%q does not name one commit (%w)", revision, err)
	}
	// Git only warns of a name that is both a tag and a branch, and takes the tag.
	for _, pattern := range []string{"refs/%s", "refs/tags/%s", Heads + "%s", "refs/remotes/%s"} {
		name := revision
		if i := strings.IndexAny(name, "~^:@ \n"); i >= 0 {
			name = name[:i]
		}
		ref := fmt.Sprintf(pattern, name)
		id, err := r.Resolve(ref + strings.ReplaceAll(revision[len(name):], "\n", " ") + "^{commit}")
		switch {
		case err != nil:
			return "", "", err
		case id != "" && id != commit:
			return "", "", fmt.Errorf("%q is ambiguous: %s is another commit; give the full ref name", revision, ref)
		case id != "" && name == revision && strings.HasPrefix(ref, Heads):
			branch = strings.TrimPrefix(ref, Heads)
		}
	}
	if name, ok := strings.CutPrefix(revision, Heads); ok {
		branch = name
	}
	return commit, branch, nil
}
