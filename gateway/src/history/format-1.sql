CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    cluster TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    is_listed INTEGER NOT NULL,
    submitted INTEGER NOT NULL,
    resumes TEXT UNIQUE,
    inheritance TEXT NOT NULL,
    ended INTEGER,
    ending TEXT,
    bytes INTEGER NOT NULL
);
CREATE INDEX runs_by_owner ON runs (owner, is_listed, number);
CREATE INDEX runs_by_digest ON runs (digest);
CREATE INDEX runs_by_end ON runs (ended, is_listed, bytes);

CREATE TABLE jobs (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    json BLOB NOT NULL
);

CREATE TABLE keys (
    owner TEXT NOT NULL,
    key TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (owner, key)
);
CREATE INDEX keys_by_run ON keys (run);

-- The events from number `first` up to `next`, as lines of JSON. The run's last event is made from its `ending`.
CREATE TABLE events (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    first INTEGER NOT NULL,
    next INTEGER NOT NULL,
    lines BLOB NOT NULL,
    PRIMARY KEY (run, next)
);

CREATE TABLE results (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    step INTEGER NOT NULL,
    node TEXT,
    columns TEXT NOT NULL,
    rows INTEGER NOT NULL,
    is_complete INTEGER NOT NULL
);
CREATE INDEX results_by_run ON results (run);

-- The rows from number `first` up to `next`, in the form that cells.rs describes.
CREATE TABLE cells (
    result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    first INTEGER NOT NULL,
    next INTEGER NOT NULL,
    cells BLOB NOT NULL,
    PRIMARY KEY (result, next)
);
