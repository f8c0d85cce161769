-- What kine does to its file as it starts. The names and columns are those of kine v0.16.
.timeout 30000
.dbconfig no_ckpt_on_close on
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS kine (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, created INTEGER, deleted INTEGER, create_revision INTEGER,
  prev_revision INTEGER, lease INTEGER, value BLOB, old_value BLOB);
CREATE INDEX IF NOT EXISTS kine_name_index ON kine (name);
CREATE INDEX IF NOT EXISTS kine_name_id_index ON kine (name, id);
CREATE INDEX IF NOT EXISTS kine_id_deleted_index ON kine (id, deleted);
CREATE INDEX IF NOT EXISTS kine_prev_revision_index ON kine (prev_revision);
CREATE UNIQUE INDEX IF NOT EXISTS kine_name_prev_revision_uindex ON kine (name, prev_revision);

-- It deletes every marker if there are two, and makes one that is missing.
DELETE FROM kine WHERE name = 'compact_rev_key' AND (SELECT count(*) FROM kine WHERE name = 'compact_rev_key') > 1;
INSERT INTO kine SELECT NULL, 'compact_rev_key', 1, 0, 0, 0, 0, x'', NULL WHERE NOT EXISTS (SELECT 1 FROM kine WHERE name = 'compact_rev_key');

-- Its clients' requests: `INSERT INTO put VALUES (KEY, VALUE, TTL)`, with no value for a deletion, and `INSERT INTO compact VALUES (REVISION)`.
CREATE TEMP VIEW put (name, value, lease) AS SELECT NULL, NULL, NULL;
CREATE TEMP TRIGGER on_put INSTEAD OF INSERT ON put BEGIN
  INSERT INTO kine
  SELECT NULL, new.name, coalesce(last.deleted, 1), new.value IS NULL,
    CASE WHEN coalesce(last.deleted, 1) THEN 0 WHEN last.created THEN last.id ELSE last.create_revision END,
    coalesce(last.id, 0), new.lease, new.value, last.value
  FROM (SELECT max(id) id FROM kine WHERE name = new.name) LEFT JOIN kine last USING (id)
  WHERE new.value IS NOT NULL OR last.deleted = 0;
END;
CREATE TEMP VIEW compact (revision) AS SELECT NULL;
CREATE TEMP TRIGGER on_compact INSTEAD OF INSERT ON compact BEGIN
  DELETE FROM kine WHERE id IN (
    SELECT prev_revision FROM kine WHERE id <= new.revision AND name <> 'compact_rev_key'
    UNION ALL SELECT id FROM kine WHERE id <= new.revision AND deleted);
  UPDATE kine SET prev_revision = max(prev_revision, new.revision) WHERE name = 'compact_rev_key';
END;

INSERT INTO put SELECT '/registry/health', CAST('{"health":"true"}' AS BLOB), 0 WHERE NOT EXISTS (SELECT 1 FROM kine WHERE name = '/registry/health');
