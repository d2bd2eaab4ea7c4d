// Package store keeps runs and tasks in SQLite. The engine is its only writer; anyone may read it.
package store

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrDamaged is in the error for a state file that is corrupt, and not just unreadable for now.
var ErrDamaged = errors.New("damaged")

// Store is an open state file.
type Store struct {
	path string
	db   *sql.DB // nil if there is no state yet
	// The writer's alone:
	statements map[string]*sql.Stmt
	durable    bool
}

// Read opens the state for reading. Where there is none yet, it holds no runs.
func Read(path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return &Store{path: path}, nil
	}
	s, version, err := open(path, "mode=ro")
	if err == nil && version == 0 {
		return &Store{path: path}, s.Close()
	}
	return s, err
}

// Write opens the state for the engine, making or migrating it.
func Write(path string) (*Store, error) {
	s, version, err := open(path, "_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(1)
	s.statements = map[string]*sql.Stmt{}
	if err := s.migrate(version); err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

func open(path, options string) (s *Store, version int, err error) {
	s = &Store{path: path}
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(10000)&" + options}
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return nil, 0, s.explain(err)
	}
	err = s.explain(s.db.QueryRow("PRAGMA user_version").Scan(&version))
	if known := len(steps()); err == nil && version > known {
		err = fmt.Errorf("%s has format %d, from a newer cdg; this one reads up to format %d. Upgrade cdg", path, version, known)
	}
	if err != nil {
		return nil, 0, errors.Join(err, s.Close())
	}
	return s, version, nil
}

// steps lists the migrations. The format's version is the number of those that have run.
func steps() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	return names
}

func (s *Store) migrate(version int) error {
	for i, name := range steps()[version:] {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		if _, err := s.db.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", script, version+i+1)); err != nil {
			return err
		}
	}
	return nil
}

// Empty reports whether there was no state when the store was opened.
func (s *Store) Empty() bool { return s.db == nil }

// Close closes the file.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// Check runs SQLite's integrity check.
func (s *Store) Check() error {
	if s.db == nil {
		return nil
	}
	var result string
	if err := s.db.QueryRow("PRAGMA integrity_check(1)").Scan(&result); err != nil {
		return s.explain(err)
	}
	if result != "ok" {
		return s.damaged(errors.New(result))
	}
	return nil
}

// explain names the file in an error, and says how to go on.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
			return s.damaged(err)
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
			return fmt.Errorf("cannot use %s: %w\n  If the disk is full, free some space; then  cdg dag wait  goes on where the run stopped", s.path, err)
		}
	}
	return fmt.Errorf("cannot use %s: %w", s.path, err)
}

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("the state file %s is %w: %w\n  Branches, snapshots and workspaces are intact. To set the file aside and go on:  cdg doctor --reset-state", s.path, ErrDamaged, cause)
}
