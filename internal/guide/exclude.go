package guide

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cdg/internal/atomicfile"
	"cdg/internal/project"
)

// hide puts the guide into the repository's info/exclude, or takes it out. The comment tells cdg's line from the user's.
func (p *Place) hide(hidden bool) error {
	if p.root == "" {
		return nil
	}
	_, common, err := project.GitDir(p.root)
	if err != nil {
		return err
	}
	file := filepath.Join(common, "info", "exclude")
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read what Git ignores: %w", err)
	}
	lines := "\n# cdg plugin install -s local\n" + strings.TrimPrefix(p.Path, p.root) + "\n"
	before, after, found := strings.Cut(string(text), lines)
	switch {
	case found == hidden:
		return nil
	case hidden:
		after = lines
	case after != "" && before != "" && before[len(before)-1] != '\n' && after[0] != '\n':
		before += "\n"
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return fmt.Errorf("cannot hide the guide from Git: %w", err)
	}
	return atomicfile.Write(file, []byte(before+after), 0o666)
}
