package workflow

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// ErrTaken is in the error of New for a name that a workflow has.
var ErrTaken = errors.New("there is a workflow of that name")

// New returns where a new YAML workflow belongs, given its path under dags/ with or without the extension.
func New(codedagDir, file string) (Ref, error) {
	given := file
	switch file = path.Clean(file); strings.ToLower(path.Ext(file)) {
	case ".json":
		return Ref{}, fmt.Errorf("cannot name a workflow %q: it is written as YAML", given)
	case ".yaml", ".yml":
	default:
		file += ".yaml"
	}
	if !filepath.IsLocal(file) || strings.Contains("/"+file, "/.") {
		return Ref{}, fmt.Errorf("cannot name a workflow %q: give a name such as feature or team/build, with no part that starts with a dot", given)
	}
	ref := Ref{Name: nameOf(withoutExt(file)), File: file, Path: filepath.Join(codedagDir, "dags", file)}
	if message, _ := ref.nameFault(); message != "" {
		return Ref{}, fmt.Errorf("cannot name a workflow %q: %s", given, message)
	}
	others, err := List(codedagDir)
	for _, other := range others {
		if strings.EqualFold(other.Name, ref.Name) {
			return Ref{}, fmt.Errorf("cannot name a workflow %q: %w (%s); choose another", given, ErrTaken, other.Path)
		}
	}
	return ref, err
}
