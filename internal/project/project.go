// Package project finds the primary repository that a folder belongs to, and
// names every place where cdg keeps something for it. It starts no process.
package project

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// DirName is the name of the project folder at the root of the primary.
const DirName = ".codedag"

// SpecDojoConfig is the path of SpecDojo's configuration from a repository's root.
const SpecDojoConfig = ".specdojo/specdojo.config.json"

// itemLogs is the folder under local/logs that holds the register items' logs.
const itemLogs = "exec"

// Project is a primary repository.
type Project struct {
	// Root is the absolute path of the primary's work tree, with symlinks resolved.
	Root string
}

// At returns the project whose primary is root. It need not be set up yet.
func At(root string) *Project {
	return &Project{Root: Resolve(root)}
}

// Dir is the project folder, .codedag.
func (p *Project) Dir() string { return filepath.Join(p.Root, DirName) }

// Local is the folder for what belongs to this machine alone.
func (p *Project) Local() string { return filepath.Join(p.Dir(), "local") }

// StateFile is the database of runs.
func (p *Project) StateFile() string { return filepath.Join(p.Local(), "state.db") }

// EngineLock is the file that the running engine keeps locked.
func (p *Project) EngineLock() string { return filepath.Join(p.Local(), "engine.lock") }

// EngineLog is where the engine writes its own messages.
func (p *Project) EngineLog() string { return filepath.Join(p.Local(), "engine.log") }

// Mirror is the bare repository that cdg keeps for the project.
func (p *Project) Mirror() string { return filepath.Join(p.Local(), "mirror.git") }

// LogFile is the log of the workflow in the given file under dags/:
// "team/search.yaml" has local/logs/team/search.log.
func (p *Project) LogFile(fileUnderDags string) string {
	// Cleaning it as an absolute path drops every leading "..".
	name := filepath.Clean("/" + fileUnderDags)
	// A workflow named like an item's log keeps its extension, so that the two never share a file.
	if !strings.HasPrefix(strings.ToLower(name), "/"+itemLogs+"/pjr-") {
		switch ext := filepath.Ext(name); strings.ToLower(ext) {
		case ".yaml", ".yml", ".json":
			name = strings.TrimSuffix(name, ext)
		}
	}
	return filepath.Join(p.Local(), "logs", name+".log")
}

// ItemLogFile is the log of the register item with the given id.
func (p *Project) ItemLogFile(id string) string {
	return filepath.Join(p.Local(), "logs", itemLogs, id+".log")
}

// Pool is the absolute path of the folder that holds the project's workspaces.
func (p *Project) Pool() string {
	return filepath.Join(globalHome(), "workspaces", poolName(filepath.Base(p.Root))+"-"+p.hash()[:8])
}

// EnsureLocal makes [Project.Local], readable by its owner alone. It never
// makes the project folder, so it can't bring a deleted project back.
func (p *Project) EnsureLocal() error {
	if !isDir(p.Dir()) {
		return &NotFoundError{Dir: p.Root}
	}
	if err := os.Mkdir(p.Local(), 0o700); err != nil && !isDir(p.Local()) {
		return fmt.Errorf("cannot make the project's local folder: %w", err)
	}
	if info, err := os.Stat(p.Local()); err == nil && info.Mode().Perm() == 0o700 {
		return nil
	}
	if err := os.Chmod(p.Local(), 0o700); err != nil { //nolint:gosec // a folder needs its search bit
		return fmt.Errorf("cannot make the project's local folder private: %w", err)
	}
	return nil
}

// IsSpecDojo reports whether the primary has SpecDojo's configuration.
func (p *Project) IsSpecDojo() bool {
	_, err := os.Stat(filepath.Join(p.Root, SpecDojoConfig))
	return err == nil
}

func (p *Project) hash() string {
	sum := sha256.Sum256([]byte(p.Root))
	return hex.EncodeToString(sum[:])
}

// poolName shortens a folder's name, to leave room for the hash in a file name.
func poolName(name string) string {
	return fmt.Sprintf("%.40s", name)
}

// Resolve makes path absolute and resolves the symlinks in as much of it as exists.
func Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
