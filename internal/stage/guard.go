package stage

import (
	"maps"
	"slices"

	"cdg/internal/run"
)

// guard holds a task whose own changes include a protected file.
func (j *job) guard() error {
	if j.Spec.Run != "" || j.ws == nil && !j.remote() {
		return nil
	}
	baseline, err := j.objects().TreeOf(j.Work.Baseline)
	if err != nil {
		return err
	}
	return j.guardBetween(baseline, j.Work.Tree)
}

func (j *job) guardBetween(from, to string) error {
	changes, err := j.objects().Changes(from, to)
	if err != nil {
		return err
	}
	found, err := j.tampered()
	if err != nil {
		return err
	}
	for _, c := range changes {
		if j.rules.Match(c.Path) {
			found[c.Path] = c.New.Mode + " " + c.New.ID
		}
	}
	maps.DeleteFunc(found, func(path, digest string) bool {
		approved, ok := j.Work.Approved[path]
		return ok && approved == digest
	})
	if j.Work.Protected = found; len(found) > 0 {
		return hold(run.ConfigWrite, "protected files were changed: %s", listed(slices.Sorted(maps.Keys(found))))
	}
	return nil
}

// tampered returns the digests of the protected files that no commit holds, and that aren't as the agent got them.
func (j *job) tampered() (map[string]string, error) {
	if j.ws == nil {
		return map[string]string{}, nil
	}
	now, err := j.ws.Uncommitted(j.ctx, j.rules)
	if err != nil {
		return nil, err
	}
	for path, digest := range j.Work.Given {
		switch {
		case now[path] == digest:
			delete(now, path)
		case now[path] == "" && j.rules.Match(path) && !j.ws.Has(path):
			now[path] = "deleted"
		}
	}
	return now, nil
}

func (j *job) noteTampering() error {
	found, err := j.tampered()
	j.Work.Tampered = slices.Sorted(maps.Keys(found))
	return err
}

// noteGiven records those files as they are now. A change since the agent stopped is a person's or setup's, and counts as
// given; one of the agent's own doesn't.
func (j *job) noteGiven() error {
	given, err := j.ws.Uncommitted(j.ctx, j.rules)
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(j.Work.Tampered, slices.Collect(maps.Keys(j.Work.Protected))) {
		if delete(given, path); j.Work.Given[path] != "" {
			given[path] = j.Work.Given[path]
		}
	}
	j.Work.Given = given
	return nil
}
