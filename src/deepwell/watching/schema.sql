-- A site file, or one site of a combined file.
CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    file TEXT NOT NULL,         -- from the folder of this database
    member TEXT NOT NULL,       -- its name in a combined file
    given_terms TEXT NOT NULL,  -- those that the watch was given
    signature TEXT NOT NULL,    -- a digest of what it asks and reads
    guesses TEXT,               -- JSON: the wrappers that were guessed beyond the file's own
    reported_at TEXT            -- when the last run began that read it and was reported
);

-- The results of one query on a site. Only a batch has several.
CREATE TABLE lists (
    id INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL REFERENCES sites,
    label TEXT NOT NULL,
    volatile TEXT NOT NULL,     -- JSON: the ranks and parts of links that are not compared
    UNIQUE (site_id, label)
);

-- A query as it was sent, with its relative dates written out.
CREATE TABLE queries (
    id INTEGER PRIMARY KEY,
    description TEXT NOT NULL UNIQUE  -- JSON
);

CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL REFERENCES lists,
    key TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('listed', 'removed', 'left')),
    version_id INTEGER REFERENCES versions,        -- the latest
    query_id INTEGER NOT NULL REFERENCES queries,  -- the latest that found it
    link TEXT NOT NULL,                            -- a digest of its row's first link
    pages_read_at TEXT                             -- null if they must be opened again
);
CREATE INDEX records_by_key ON records (list_id, status, key);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    record_id INTEGER NOT NULL REFERENCES records,
    record TEXT NOT NULL,       -- JSON
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    version_id INTEGER NOT NULL REFERENCES versions,
    change TEXT NOT NULL CHECK (change IN ('added', 'changed', 'removed')),
    before TEXT,                -- JSON: the old values
    found_at TEXT NOT NULL,
    reported_at TEXT            -- null until the output and the report have been written
);
CREATE INDEX unreported_changes ON changes (id) WHERE reported_at IS NULL;

-- Every version of every record. `status` is 'replaced' for all but a record's latest.
CREATE VIEW history AS
SELECT
    sites.name AS site,
    records.key,
    versions.record_id,
    versions.id AS version_id,
    CASE WHEN versions.id = records.version_id THEN records.status ELSE 'replaced' END AS status,
    versions.first_seen,
    versions.last_seen,
    versions.record
FROM versions
JOIN records ON records.id = versions.record_id
JOIN lists ON lists.id = records.list_id
JOIN sites ON sites.id = lists.site_id;
