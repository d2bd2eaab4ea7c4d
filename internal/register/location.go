package register

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/project"
	"cdg/internal/textfile"
)

const (
	defaultDir     = "docs/register"
	defaultProject = "prj-0001"
)

// Location is where a register is.
type Location struct {
	// Dir is the folder from the repository's root as Git knows it: with
	// slashes, and through no symlink. It need not exist yet.
	Dir string
	// Project starts the id in a new item's front matter.
	Project string
	// SpecDojo is true if SpecDojo reads this register too.
	SpecDojo bool
}

// specDojoConfig is the part of SpecDojo's configuration that places a register.
type specDojoConfig struct {
	Current  string `json:"current_project"`
	Projects map[string]struct {
		Base     string `json:"base_path"`
		Register string `json:"project_register_path"`
	} `json:"projects"`
}

// Dir returns the register of the repository at root: settingsDir (the setting
// register.dir), else that of SpecDojo's project projectID or of its current
// one, else docs/register. A folder that the repository can't commit is refused.
func Dir(root, settingsDir, projectID string) (Location, error) {
	loc, err := locate(root, settingsDir, projectID)
	if err != nil {
		return Location{}, fmt.Errorf("cannot find the register: %w", err)
	}
	return loc, nil
}

func locate(root, dir, id string) (Location, error) {
	config, err := readConfig(root)
	if err != nil {
		return Location{}, err
	}
	known := slices.Sorted(maps.Keys(config.Projects))
	if id = cmp.Or(id, config.Current); id == "" && len(known) == 1 {
		id = known[0]
	}
	chosen, isSpecDojo := config.Projects[id]
	switch {
	case isSpecDojo || len(known) == 0:
	case id != "":
		return Location{}, fmt.Errorf("%s has no project %q; give --project one of %s", project.SpecDojoConfig, id, strings.Join(known, ", "))
	case dir == "":
		return Location{}, fmt.Errorf("%s has no current_project; give --project one of %s", project.SpecDojoConfig, strings.Join(known, ", "))
	}
	origin := "register.dir"
	if register := strings.TrimSpace(chosen.Register); dir == "" && register != "" {
		dir, origin = filepath.Join(strings.TrimSpace(chosen.Base), register), "project_register_path in "+project.SpecDojoConfig
	}
	if dir, err = inRepository(root, cmp.Or(dir, defaultDir)); err != nil {
		return Location{}, fmt.Errorf("%w; change %s", err, origin)
	}
	return Location{Dir: dir, Project: cmp.Or(id, defaultProject), SpecDojo: isSpecDojo}, nil
}

func readConfig(root string) (config specDojoConfig, err error) {
	raw, err := os.ReadFile(filepath.Join(root, project.SpecDojoConfig))
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	} else if err != nil {
		return config, err
	}
	text, err := textfile.Decode(raw)
	if err == nil {
		err = json.Unmarshal([]byte(text), &config)
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return config, fmt.Errorf("%s, line %d: %w", project.SpecDojoConfig, 1+strings.Count(text[:e.Offset], "\n"), err)
	} else if err != nil {
		return config, fmt.Errorf("%s: %w", project.SpecDojoConfig, err)
	}
	return config, nil
}

// inRepository returns dir as a path from root.
func inRepository(root, dir string) (string, error) {
	full := dir
	if !filepath.IsAbs(dir) {
		full = filepath.Join(root, dir)
	}
	rel, err := filepath.Rel(project.Resolve(root), project.Resolve(full))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the repository", dir)
	}
	for part := range strings.SplitSeq(strings.ToLower(rel), "/") {
		if part == ".git" || part == project.DirName {
			return "", fmt.Errorf("%s is inside %s, which the repository doesn't commit", dir, part)
		}
	}
	return rel, nil
}
