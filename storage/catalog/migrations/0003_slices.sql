-- The saved results whose batches name their slices, with the keys of those slices one after another. Results of one family
-- differ only in their source files. A row counts only while its key's result is at its location.
CREATE TABLE result_slices (
    warehouse_id TEXT   NOT NULL,
    workflow     TEXT   NOT NULL,
    family       TEXT   NOT NULL,
    port_key     TEXT   NOT NULL,
    location     TEXT   NOT NULL,
    slices       BLOB   NOT NULL,
    noted_at     BIGINT NOT NULL,
    PRIMARY KEY (warehouse_id, workflow, family, port_key)
);
