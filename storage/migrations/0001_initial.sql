-- One row for each saved result that a later run may reuse. Times are nanoseconds.
-- The draws are a reprise.v1.DrawList in protobuf's binary form.
CREATE TABLE operator_port_cache (
    warehouse_id  TEXT   NOT NULL,
    workflow      TEXT   NOT NULL,
    port_key      TEXT   NOT NULL,
    port_name     TEXT   NOT NULL,
    canonical     TEXT   NOT NULL,
    location      TEXT   NOT NULL,
    row_count     BIGINT NOT NULL,
    byte_count    BIGINT NOT NULL,
    compute_nanos BIGINT NOT NULL,
    run_id        TEXT   NOT NULL,
    written_at    BIGINT NOT NULL,
    used_at       BIGINT NOT NULL,
    draws         BLOB   NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, port_key)
);

-- What each port was made from when it was last planned, and its size when it last ran.
CREATE TABLE port_history (
    warehouse_id TEXT   NOT NULL,
    workflow     TEXT   NOT NULL,
    port_name    TEXT   NOT NULL,
    recipe       TEXT   NOT NULL,
    byte_count   BIGINT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, port_name)
);

-- Which keys were made from which, saved or not.
CREATE TABLE port_lineage (
    warehouse_id TEXT NOT NULL,
    workflow     TEXT NOT NULL,
    input_key    TEXT NOT NULL,
    port_key     TEXT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, input_key, port_key)
);

-- How long the step behind a key took, its ancestors not counted.
CREATE TABLE port_timing (
    warehouse_id TEXT   NOT NULL,
    workflow     TEXT   NOT NULL,
    port_key     TEXT   NOT NULL,
    busy_nanos   BIGINT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, port_key)
);

-- The report is a reprise.v1.Report in protobuf's binary form, and the state is its RunState.
-- The digest is that of the workflow's text.
CREATE TABLE runs (
    id           TEXT   NOT NULL PRIMARY KEY,
    warehouse_id TEXT   NOT NULL,
    workflow     TEXT   NOT NULL,
    started_at   BIGINT NOT NULL,
    digest       TEXT   NOT NULL,
    report       BLOB   NOT NULL,
    state        BIGINT NOT NULL
);
CREATE INDEX runs_by_state ON runs (warehouse_id, state);
CREATE INDEX runs_by_workflow ON runs (warehouse_id, workflow, started_at);

-- Fingerprints of source files, and what readers inferred from their content. Any row may be dropped.
-- The name is the SHA-256 of what the fact is about.
CREATE TABLE source_facts (
    name  BLOB NOT NULL PRIMARY KEY,
    value BLOB NOT NULL
);

-- One row, by which the nodes of a cluster tell that they have the same catalog.
CREATE TABLE catalog_identity (
    one BIGINT NOT NULL PRIMARY KEY,
    id  BLOB   NOT NULL
);
