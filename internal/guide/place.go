package guide

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"cdg/internal/atomicfile"
	"cdg/internal/plain"
	"cdg/internal/proc"
)

// Scope is whom a guide is for.
type Scope string

// The scopes. Project and Local are the same file, which Local hides from Git.
const (
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// State is what is at a guide's place.
type State string

// The states. Only a Current or an Outdated file is ever replaced or removed.
const (
	Absent   State = "absent"
	Current  State = "current"
	Outdated State = "outdated"
	Edited   State = "edited"
	Foreign  State = "foreign" // cdg didn't write it
)

// Agents are those that a guide can be installed for.
var Agents = []string{"claude", "codex"}

// Place is where one agent looks for the guide, and what is there.
type Place struct {
	Agent string `json:"agent"`
	Scope Scope  `json:"scope"`
	Path  string `json:"path"`
	State State  `json:"state"`

	// root is the repository, unless the scope is User.
	root  string
	stamp stamp
}

// Look finds an agent's place, and reads it. root is the repository's, which the scope User doesn't need.
func Look(agent string, scope Scope, root string, env []string) (*Place, error) {
	p := &Place{Agent: agent, Scope: scope, State: Absent, root: root}
	base, moved := root, ""
	if scope == User {
		base, p.root = proc.Getenv(env, "HOME"), ""
		if agent == "claude" {
			moved = proc.Getenv(env, "CLAUDE_CONFIG_DIR")
		}
	}
	if base == "" && moved == "" {
		return nil, errors.New("cannot find the place for the guide: HOME is not set")
	}
	folder := map[string]string{"claude": ".claude", "codex": ".agents"}[agent]
	p.Path = filepath.Join(cmp.Or(moved, filepath.Join(base, folder)), "skills", "cdg", "SKILL.md")

	info, err := os.Lstat(p.Path)
	var text []byte
	if err == nil && info.Mode().IsRegular() { // a link is the user's, whatever it leads to
		text, err = os.ReadFile(p.Path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the guide: %w", err)
	}
	if p.State, p.stamp = classify(string(text)); p.taken() {
		p.State = Absent
	}
	return p, nil
}

// taken reports whether the file is the guide of the repository's other scope.
func (p *Place) taken() bool {
	return p.Scope != User && p.stamp.scope != "" && p.stamp.scope != p.Scope
}

// theirs refuses to touch a file that is the user's.
func (p *Place) theirs(verb string) error {
	cause := map[State]string{Edited: "it was edited since cdg wrote it", Foreign: "cdg didn't write it"}[p.State]
	if cause == "" {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %s, so it stays\n  If you don't need it, remove it and try again:  rm %s", verb, p.Path, cause, plain.ShellQuote(p.Path))
}

// Install writes the guide, or brings it up to date.
func (p *Place) Install() error {
	if p.taken() {
		return fmt.Errorf("cannot install %s: it is there with the scope %s\n  To take that away first:  cdg plugin uninstall --%s -s %[2]s", p.Path, p.stamp.scope, p.Agent)
	}
	if err := p.theirs("replace"); err != nil {
		return err
	}
	if err := p.hide(p.Scope == Local); err != nil || p.State == Current {
		return err
	}
	for dir := filepath.Dir(p.Path); missing(dir); dir = filepath.Dir(dir) {
		p.stamp.folders++
	}
	if err := os.MkdirAll(filepath.Dir(p.Path), 0o777); err != nil {
		return fmt.Errorf("cannot install the guide: %w", err)
	}
	p.stamp.scope, p.stamp.sum = p.Scope, sum(Text)
	if err := atomicfile.Write(p.Path, fmt.Appendf(nil, "%s\n%s\n", Text, p.stamp), 0o666); err != nil {
		return err
	}
	p.State = Current
	return nil
}

// Uninstall removes the guide, and those of the folders made for it that hold nothing else.
func (p *Place) Uninstall() error {
	if p.taken() {
		return nil
	}
	if err := p.theirs("remove"); err != nil {
		return err
	}
	if p.State != Absent {
		if err := os.Remove(p.Path); err != nil {
			return fmt.Errorf("cannot remove the guide: %w", err)
		}
	}
	p.State = Absent
	// Unlike os.Remove, Rmdir leaves a link to a folder.
	for dir, left := filepath.Dir(p.Path), p.stamp.folders; left > 0 && syscall.Rmdir(dir) == nil; left-- {
		dir = filepath.Dir(dir)
	}
	return p.hide(false)
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
