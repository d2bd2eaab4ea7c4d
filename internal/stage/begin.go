package stage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cdg/internal/branch"
	"cdg/internal/git"
	"cdg/internal/run"
)

// begin resolves a run's base, picks the folder for its branches and makes its integration branch.
func (j *job) begin() (err error) {
	start := &j.outcome.Start
	start.Prefix = "cdg/" + j.Setting.Plan.Name
	if j.shared() {
		dir := j.Setting.Places[0].Dir
		start.Base, err = j.repoAt(dir).Resolve("HEAD")
		return err
	}
	if start.Base, start.Origin, err = j.base(); err != nil {
		return err
	}
	if j.Work.Common, err = j.noteCommon(); err != nil {
		return err
	}
	// The mark is made with the branch, so a repeat of this job knows that branch for its own.
	mark := j.Setting.Private("base/")
	var taken []string
	for _, dir := range append([]string{""}, j.Setting.Clones...) {
		refs, err := j.repoAt(dir).Refs(j.ctx, git.Heads+"cdg", mark)
		if err != nil {
			return err
		}
		for _, ref := range refs {
			if prefix, ok := strings.CutPrefix(ref.Name, mark); ok {
				start.Prefix, start.Base = prefix, ref.ID
				return nil
			}
			taken = append(taken, strings.ToLower(strings.TrimPrefix(ref.Name, git.Heads))+"/")
		}
	}
	if slices.Contains(taken, "cdg/") {
		return errors.New("a branch is named cdg, and Git can't keep cdg/… beside it; rename it: git branch -m cdg NEW-NAME")
	}
	stamped := start.Prefix + "-" + branch.Stamp(j.Job.At)
	for n := 1; slices.ContainsFunc(taken, func(name string) bool { return strings.HasPrefix(name, strings.ToLower(start.Prefix)+"/") }); n++ {
		if start.Prefix = stamped; n > 1 {
			start.Prefix = fmt.Sprintf("%s-%d", stamped, n)
		}
	}
	return j.repo.UpdateRefs(
		git.RefUpdate{Ref: git.Heads + branch.Integration(&run.Setting{Start: *start}), New: start.Base},
		git.RefUpdate{Ref: mark + start.Prefix, New: start.Base},
	)
}

func (j *job) base() (commit, origin string, err error) {
	s, primary := &j.Setting, j.commits.Primary
	switch {
	case s.From != "":
		return s.From, s.Origin, nil
	case s.Plan.BaseRef != "" && s.Plan.BaseRef != "HEAD":
		if commit, origin, err = j.repo.ResolveCommit(j.ctx, s.Plan.BaseRef); err != nil {
			err = fmt.Errorf("baseRef %w", err)
		}
		return commit, origin, err
	}
	if commit, err = primary.Head(); err != nil || commit == "" {
		return "", "", errors.Join(err, errors.New("the repository has no commit yet"))
	}
	origin, err = primary.Branch(j.ctx)
	return commit, origin, err
}
