-- state, summary, spec and log hold JSON. rev is the number of the write that last changed the row.
CREATE TABLE runs (
  id       INTEGER PRIMARY KEY,
  name     TEXT NOT NULL,
  finished INTEGER NOT NULL,
  rev      INTEGER NOT NULL,
  summary  TEXT NOT NULL,
  state    TEXT NOT NULL
);
CREATE INDEX unfinished_runs ON runs (id) WHERE finished = 0;

CREATE TABLE latest (
  name TEXT PRIMARY KEY,
  run  INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE tasks (
  run   INTEGER NOT NULL,
  id    INTEGER NOT NULL,
  rev   INTEGER NOT NULL,
  state TEXT NOT NULL,
  log   TEXT NOT NULL,
  PRIMARY KEY (run, id)
);
CREATE INDEX changed_tasks ON tasks (run, rev);

-- Apart from the task's state, so that a long prompt is written once.
CREATE TABLE specs (
  run  INTEGER NOT NULL,
  id   INTEGER NOT NULL,
  spec TEXT NOT NULL,
  PRIMARY KEY (run, id)
);
