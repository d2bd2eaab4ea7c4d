package workflow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cdg/internal/document"
)

// Ref is a workflow file that has not been read.
type Ref struct {
	Name string `json:"name"`
	// File is the path under dags/, with its extension and forward slashes.
	File string `json:"file"`
	Path string `json:"path"`
	// rival is another file with the same name.
	rival string
}

// NotFoundError says that no workflow file goes by what the user typed.
type NotFoundError struct {
	Arg string
	// Nearest is the name that Arg may be a slip for, or empty.
	Nearest string
	// Dir is the dags folder.
	Dir string
}

func (e *NotFoundError) Error() string {
	message := fmt.Sprintf("cannot find workflow %q in %s", e.Arg, e.Dir)
	if e.Nearest != "" {
		return fmt.Sprintf("%s: did you mean %q?", message, e.Nearest)
	}
	return message + "\n  List the workflows:  cdg status"
}

// List finds the workflow files under dags/ without reading them. It passes over hidden files and folders, which editors leave.
// A file whose name cannot be used is listed; Find and Load refuse it.
func List(codedagDir string) ([]Ref, error) {
	var refs []Ref
	dags := filepath.Join(codedagDir, "dags")
	first := map[string]int{}
	// The separator makes the walk enter a dags/ that is a symbolic link.
	root := dags + string(filepath.Separator)
	err := filepath.WalkDir(root, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			return nil
		case !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(at))):
			return nil
		}
		file := filepath.ToSlash(strings.TrimPrefix(at, root))
		ref := Ref{Name: nameOf(withoutExt(file)), File: file, Path: at}
		if i, taken := first[strings.ToLower(ref.Name)]; taken {
			ref.rival, refs[i].rival = refs[i].File, file
		} else {
			first[strings.ToLower(ref.Name)] = len(refs)
		}
		refs = append(refs, ref)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the workflows: %w", err)
	}
	return refs, nil
}

// Find returns the workflow that arg names: by a path to it from cwd, by its name or its path under dags/ in any letter case,
// or by a file name that only it has. If there is none, the error is a *NotFoundError.
func Find(codedagDir, cwd, arg string) (Ref, error) {
	refs, err := List(codedagDir)
	if err != nil {
		return Ref{}, err
	}
	given := arg
	if !filepath.IsAbs(given) {
		given = filepath.Join(cwd, arg)
	}
	givenInfo, _ := os.Stat(given)
	for _, matches := range []func(Ref) bool{
		func(r Ref) bool { return r.Path == given },
		func(r Ref) bool {
			return strings.EqualFold(r.Name, arg) || strings.EqualFold(r.File, arg) || strings.EqualFold(withoutExt(r.File), arg)
		},
		func(r Ref) bool {
			info, err := os.Stat(r.Path)
			return err == nil && os.SameFile(info, givenInfo)
		},
		func(r Ref) bool { return strings.EqualFold(path.Base(r.File), arg) },
	} {
		found := slices.DeleteFunc(slices.Clone(refs), func(r Ref) bool { return !matches(r) })
		if len(found) == 0 {
			continue
		}
		if message, fix := found[0].nameFault(); message != "" {
			return Ref{}, fmt.Errorf("cannot use workflow %q: %s; %s", arg, message, fix)
		}
		if len(found) > 1 {
			return Ref{}, fmt.Errorf("cannot tell which workflow %q is: name it as %q or %q", arg, found[0].File, found[1].File)
		}
		return found[0], nil
	}
	dags := filepath.Join(codedagDir, "dags")
	if givenInfo != nil && givenInfo.Mode().IsRegular() {
		return Ref{}, fmt.Errorf("cannot use %q as a workflow: it is not a .yaml, .yml or .json file under %s; move it there", arg, dags)
	}
	names := make([]string, len(refs))
	for i, r := range refs {
		names[i] = r.Name
	}
	return Ref{}, &NotFoundError{Arg: arg, Nearest: document.Nearest(withoutExt(arg), names), Dir: dags}
}

func (r Ref) nameFault() (message, fix string) {
	switch {
	case strings.EqualFold(r.Name, "exec"):
		return `the name "exec" is kept for the register's runs`, fmt.Sprintf("rename %q", r.File)
	case r.rival != "":
		return fmt.Sprintf("%q and %q have the same name, %q", r.File, r.rival, r.Name), "rename one of them"
	}
	return "", ""
}

func withoutExt(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
