package store

import (
	"database/sql"
	"encoding/json"

	"cdg/internal/crashpoint"
	"cdg/internal/logfile"
	"cdg/internal/run"
)

const (
	saveRun = `INSERT INTO runs (id, name, finished, rev, summary, state) VALUES (?, ?, ?, 1, ?, ?)
		ON CONFLICT (id) DO UPDATE SET finished = excluded.finished, rev = rev + 1, summary = excluded.summary, state = excluded.state`
	saveLatest = `INSERT INTO latest (name, run) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET run = excluded.run WHERE excluded.run > run`
	saveTask   = `INSERT INTO tasks (run, id, rev, state, log) VALUES (?1, ?2, (SELECT rev FROM runs WHERE id = ?1), ?3, ?4)
		ON CONFLICT (run, id) DO UPDATE SET rev = excluded.rev, state = excluded.state, log = excluded.log`
	saveSpec = `INSERT OR REPLACE INTO specs (run, id, spec) VALUES (?, ?, ?)`
)

// Save stores an event's changes, all or none. place says where a task's lines are in its log.
func (s *Store) Save(c run.Changes, place func(*run.Task) logfile.Place) error {
	if len(c.Runs) == 0 {
		return nil
	}
	crashpoint.At("before the store")
	defer crashpoint.At("after the store")
	return s.explain(s.save(c, place))
}

func (s *Store) save(c run.Changes, place func(*run.Task) logfile.Place) error {
	if err := s.prepare(c.Durable); err != nil {
		return err
	}
	// place may read the store, whose one connection the transaction takes.
	places := make([]logfile.Place, len(c.Tasks))
	for i, t := range c.Tasks {
		places[i] = place(t)
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	w := writer{tx: tx, statements: s.statements}
	for _, r := range c.Runs {
		w.exec(saveRun, r.ID, r.Name(), r.Summary.Finished, w.json(r.Summary), w.json(r))
		w.exec(saveLatest, r.Name(), r.ID)
	}
	for i, t := range c.Tasks {
		w.exec(saveTask, t.Ref().Run, t.ID, w.json(t), w.json(places[i]))
	}
	for _, t := range c.Specs {
		w.exec(saveSpec, t.Ref().Run, t.ID, w.json(t.Spec))
	}
	if w.err != nil {
		_ = tx.Rollback()
		return w.err
	}
	return tx.Commit()
}

// prepare readies the statements and the sync. Every write survives the death of the process. A durable one survives that
// of the machine too and, since the write-ahead log is sequential, so does every write before it.
func (s *Store) prepare(durable bool) (err error) {
	for _, query := range []string{saveRun, saveLatest, saveTask, saveSpec} {
		if s.statements[query] == nil {
			if s.statements[query], err = s.db.Prepare(query); err != nil {
				return err
			}
		}
	}
	if durable != s.durable {
		s.durable = durable
		_, err = s.db.Exec(map[bool]string{true: "PRAGMA synchronous = full", false: "PRAGMA synchronous = normal"}[durable])
	}
	return err
}

// writer keeps the first error of a transaction.
type writer struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil {
		_, w.err = w.tx.Stmt(w.statements[query]).Exec(args...)
	}
}

func (w *writer) json(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		w.err = err
	}
	return string(text)
}
