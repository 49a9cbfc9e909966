-- What each of a port's latest results was computed from, as JSON. A row counts only while its key's result is at its location.
CREATE TABLE result_bases (
    warehouse_id TEXT   NOT NULL,
    workflow     TEXT   NOT NULL,
    port_key     TEXT   NOT NULL,
    location     TEXT   NOT NULL,
    port_name    TEXT   NOT NULL,
    basis        BLOB   NOT NULL,
    noted_at     BIGINT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, port_key)
);
CREATE INDEX result_bases_by_port ON result_bases (warehouse_id, workflow, port_name, noted_at);

-- The further keys that early cut-off has found a saved result to serve, each with the executions that it then stands for.
-- A row counts only while the result of saved_key is at its location.
CREATE TABLE result_aliases (
    warehouse_id TEXT NOT NULL,
    workflow     TEXT NOT NULL,
    alias_key    TEXT NOT NULL,
    canonical    TEXT NOT NULL,
    draws        BLOB NOT NULL,
    saved_key    TEXT NOT NULL,
    location     TEXT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, alias_key)
);
