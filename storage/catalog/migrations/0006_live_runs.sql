-- The runs that have not ended, in a cluster whose nodes share the catalog. It is their queue, and it holds what another
-- node needs to take one over. A row is deleted when its run ends.
CREATE TABLE live_runs (
    id           TEXT   NOT NULL PRIMARY KEY,
    warehouse_id TEXT   NOT NULL,
    -- Orders the runs by their submission.
    place        BIGINT NOT NULL,
    -- The id of the member that controls the run, or empty once that has handed it over.
    node         TEXT   NOT NULL,
    -- When that member last showed that it is alive, in seconds by the database's clock.
    renewed_at   BIGINT NOT NULL,
    -- Rises whenever the run changes hands. A controller may write only while the term is its own.
    term         BIGINT NOT NULL,
    -- How many controllers were lost.
    losses       BIGINT NOT NULL,
    cancelled    BIGINT NOT NULL,
    -- Why the run must not be started again, or empty.
    unrepeatable TEXT   NOT NULL,
    -- The request, encrypted, since it may hold passwords.
    request      BLOB   NOT NULL
);
