package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

const (
	// postgresVariable holds the URL of a database in which the measure may make a schema. .ci/servers.sh sets it.
	postgresVariable = "REPRISE_TEST_POSTGRES"
	copyFactor       = 1.5
	databaseBudget   = 256 * megabyte

	ordersColumns = `id bigint, customer integer, placed timestamp, due date, amount numeric(12,2), weight double precision, paid boolean,
		status text, note text`
	// ordersRows makes the rows from i, which counts from 0.
	ordersRows = `i, i * 7919 % 100003, timestamp '2024-01-01' + i * interval '7 seconds', date '2024-01-01' + (i % 700)::int,
		i * 7919 % 1000003 / 100.0, i * 31 % 9973 / 8.0, i % 3 = 0, (array['open', 'sent', 'returned'])[i % 3 + 1], CASE WHEN i % 5 > 0 THEN md5(i::text) END`
)

var databaseSizes = []int64{100_000, 5_000_000}

// measureDatabase compares whole first runs that read and write PostgreSQL with psql's COPY of the same table to and from a file.
func (b bench) measureDatabase(ctx context.Context, sizes []int64) (figures []figure, err error) {
	server := postgresServer{url: os.Getenv(postgresVariable), schema: "reprise_" + strings.ToLower(rand.Text())}
	if server.url == "" {
		log.Printf("leaving out the database: %s is not set", postgresVariable)
		return nil, nil
	}
	if _, _, err := server.psql(ctx, "CREATE SCHEMA "+server.schema); err != nil {
		return nil, err
	}
	defer server.psql(context.WithoutCancel(ctx), "DROP SCHEMA "+server.schema+" CASCADE") //nolint:errcheck // the figures stand without it
	for _, rows := range sizes {
		log.Printf("reading and writing %d rows of PostgreSQL", rows)
		more, err := b.measureTable(ctx, server, rows)
		if err != nil {
			return nil, err
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

func (b bench) measureTable(ctx context.Context, server postgresServer, rows int64) ([]figure, error) {
	source, target := fmt.Sprintf("%s.orders_%d", server.schema, rows), fmt.Sprintf("%s.copy_%d", server.schema, rows)
	text, parquet := filepath.Join(b.scratch, "orders.txt"), filepath.Join(b.scratch, "orders.parquet")
	defer os.Remove(text)
	defer os.Remove(parquet)
	_, _, err := server.psql(ctx, fmt.Sprintf("CREATE TABLE %s (%s); CREATE TABLE %s (LIKE %[1]s)", source, ordersColumns, target),
		fmt.Sprintf("INSERT INTO %s SELECT %s FROM generate_series(0::bigint, %d) AS i", source, ordersRows, rows-1), "VACUUM ANALYZE "+source, "CHECKPOINT")
	if err != nil {
		return nil, err
	}
	first := func(name, table string, run func(engine.Workflow) (engine.Cost, error)) trial {
		return func() (engine.Cost, error) {
			warehouse, err := b.warehouse()
			if err != nil {
				return engine.Cost{}, err
			}
			defer os.RemoveAll(warehouse)
			return run(b.Workflow("database/"+name, warehouse).With("DATABASE_URL="+server.url).Within(fmt.Sprint(databaseBudget)).Set("table", table))
		}
	}
	withFile := func(w engine.Workflow) (engine.Cost, error) { return w.Set("file", parquet).RunUnchecked(ctx) }
	if _, err := first("export.yaml", source, withFile)(); err != nil {
		return nil, err
	}
	copying := func(commands ...string) trial {
		return func() (engine.Cost, error) {
			_, cost, err := server.psql(ctx, commands...)
			return cost, err
		}
	}
	costs, err := inTurns(b.runs,
		first("read.yaml", source, func(w engine.Workflow) (engine.Cost, error) { return w.Run(ctx, numbersBelow(rows)) }),
		copying(fmt.Sprintf(`\copy %s TO '%s'`, source, text)),
		copying("BEGIN", "TRUNCATE "+target, fmt.Sprintf(`\copy %s FROM '%s'`, target, text), "COMMIT"),
		func() (engine.Cost, error) { // a row is taken away first, so that the check below cannot pass on psql's rows
			if _, _, err := server.psql(ctx, "DELETE FROM "+target+" WHERE id = 0"); err != nil {
				return engine.Cost{}, err
			}
			return first("write.yaml", target, withFile)()
		})
	if err == nil {
		err = server.checkEqual(ctx, source, target)
	}
	if err != nil {
		return nil, err
	}
	size := fmt.Sprintf("%d rows", rows)
	return []figure{
		compare("Reading PostgreSQL, "+size, costs[0], costs[1]).atMost(copyFactor, "COPY"),
		compare("Writing PostgreSQL, "+size, costs[3], costs[2]).atMost(copyFactor, "COPY"),
		peakBelow("Peak memory of either, "+size, max(costs[0].PeakBytes, costs[3].PeakBytes), databaseBudget),
	}, nil
}

type postgresServer struct{ url, schema string }

func (s postgresServer) psql(ctx context.Context, commands ...string) ([]byte, engine.Cost, error) {
	args := []string{"--no-psqlrc", "--quiet", "--tuples-only", "--set", "ON_ERROR_STOP=1", "--dbname", s.url}
	for _, command := range commands {
		args = append(args, "--command", command)
	}
	out, cost, err := engine.Execute(ctx, "", nil, "psql", args...)
	if err != nil {
		err = fmt.Errorf("%s", strings.ReplaceAll(err.Error(), s.url, "$"+postgresVariable)) // it may have a password
	}
	return out, engine.Cost{Wall: cost.Wall}, err // most of the CPU time is the server's
}

// checkEqual returns an error unless two tables have the same rows.
func (s postgresServer) checkEqual(ctx context.Context, a, b string) error {
	const digest = "(SELECT (count(*), sum(hashtextextended(t::text, 0)))::text FROM %s AS t)"
	out, _, err := s.psql(ctx, fmt.Sprintf("SELECT "+digest+" = "+digest, a, b))
	if err == nil && strings.TrimSpace(string(out)) != "t" {
		err = fmt.Errorf("%s was written with other rows than %s has", b, a)
	}
	return err
}
