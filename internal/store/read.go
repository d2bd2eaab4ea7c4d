package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"cdg/internal/logfile"
	"cdg/internal/run"
)

// Head is a run without its tasks or its plan.
type Head struct {
	ID      int64
	Name    string
	Summary run.Summary
}

// Latest returns the latest run of each workflow and item, in submission order.
func (s *Store) Latest() ([]Head, error) {
	return s.heads("SELECT id, runs.name, summary FROM latest JOIN runs ON id = latest.run ORDER BY id")
}

// Unfinished returns the runs that aren't finished, in submission order.
func (s *Store) Unfinished() ([]Head, error) {
	return s.heads("SELECT id, name, summary FROM runs WHERE finished = 0 ORDER BY id")
}

// All returns every run, in submission order.
func (s *Store) All() ([]Head, error) {
	return s.heads("SELECT id, name, summary FROM runs ORDER BY id")
}

func (s *Store) heads(query string) (heads []Head, err error) {
	err = s.each(s.db, query, nil, func(rows *sql.Rows) error {
		var h Head
		err := rows.Scan(&h.ID, &h.Name, decoded{&h.Summary})
		heads = append(heads, h)
		return err
	})
	return heads, err
}

// Find returns the id of the latest run with a name, or 0.
func (s *Store) Find(name string) (int64, error) {
	return s.number("SELECT run FROM latest WHERE name = ?", name)
}

// Finished returns the id of the finished run with a key, or 0.
func (s *Store) Finished(key string) (int64, error) {
	return s.number("SELECT id FROM runs WHERE finished = 1 AND state ->> 'key' = ? ORDER BY id DESC LIMIT 1", key)
}

// LastID returns the id of the latest run, or 0.
func (s *Store) LastID() (int64, error) {
	return s.number("SELECT id FROM runs ORDER BY id DESC LIMIT 1")
}

func (s *Store) number(query string, args ...any) (n int64, err error) {
	err = s.each(s.db, query, args, func(rows *sql.Rows) error { return rows.Scan(&n) })
	return n, err
}

// Revision is a run as it stood after one write, with those of its tasks that were asked for.
type Revision struct {
	*run.Run
	Rev int64
}

// Load returns a run with all its tasks.
func (s *Store) Load(id int64) (*run.Run, error) {
	r, err := s.Since(id, 0)
	return r.Run, err
}

// Since returns a run with the tasks that changed after a revision.
func (s *Store) Since(id, rev int64) (Revision, error) {
	return s.load(id, "tasks.rev > ?", rev)
}

// LoadTask returns a run with its own task and, if it has one, the task with that id.
func (s *Store) LoadTask(id int64, task int) (*run.Run, error) {
	r, err := s.load(id, "tasks.id IN (0, ?)", task)
	return r.Run, err
}

func (s *Store) load(id int64, which string, arg any) (Revision, error) {
	var r Revision
	if s.db == nil {
		return r, fmt.Errorf("there is no run %d", id)
	}
	tx, err := s.db.Begin()
	if err != nil {
		return r, s.explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	err = s.each(tx, "SELECT rev, state FROM runs WHERE id = ?", []any{id}, func(rows *sql.Rows) error {
		return rows.Scan(&r.Rev, decoded{&r.Run})
	})
	if err != nil {
		return r, err
	}
	if r.Run == nil {
		return r, fmt.Errorf("there is no run %d", id)
	}
	// The + keeps SQLite from reading every task in id order when the index of revisions would do.
	query := "SELECT state, spec FROM tasks JOIN specs USING (run, id) WHERE run = ? AND " + which + " ORDER BY +id"
	err = s.each(tx, query, []any{id, arg}, func(rows *sql.Rows) error {
		t := &run.Task{}
		r.Tasks = append(r.Tasks, t)
		return rows.Scan(decoded{t}, decoded{&t.Spec})
	})
	return r, err
}

// Place says where a task's lines are in its run's log.
func (s *Store) Place(ref run.Ref) (place logfile.Place, err error) {
	err = s.each(s.db, "SELECT log FROM tasks WHERE run = ? AND id = ?", []any{ref.Run, ref.Task}, func(rows *sql.Rows) error {
		return rows.Scan(decoded{&place})
	})
	return place, err
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

func (s *Store) each(q querier, query string, args []any, scan func(*sql.Rows) error) error {
	if s.db == nil {
		return nil
	}
	rows, err := q.Query(query, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return s.damaged(err)
		}
	}
	return s.explain(rows.Err())
}

// decoded scans a column of JSON.
type decoded struct{ into any }

func (d decoded) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return errors.New("a column is not text")
	}
	return json.Unmarshal([]byte(text), d.into)
}
