package databasetest

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/client"
)

const (
	manyRows = "r: {type: range, count: 30000}\nd: {type: derive, input: r, columns: {s: \"repeat('x', 100)\"}}\n"
	// partWay is about a third of their bytes.
	partWay = 1 << 20
)

// fate is what a proxy does with the rest of a connection's bytes.
type fate int

const (
	pass fate = iota
	cut
	swallow
)

// viaProxy runs a function with a URL that leads through a proxy. That calls midway once a connection has carried partWay
// bytes in one direction.
func (p *project) viaProxy(midway func() fate, during func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	address, direct := p.address(), p.url
	server := address.Host
	address.Host = listener.Addr().String()
	var group sync.WaitGroup
	carry := func(to, from net.Conn) {
		if _, err := io.CopyN(to, from, partWay); err == nil {
			if rest := map[fate]io.Writer{pass: to, swallow: io.Discard}[midway()]; rest != nil {
				_, _ = io.Copy(rest, from)
			}
		}
		_ = errors.Join(to.Close(), from.Close())
	}
	group.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", server); err == nil {
				group.Go(func() { carry(near, far) })
				group.Go(func() { carry(far, near) })
			}
		}
	})
	p.url = address.String()
	defer func() {
		p.url = direct
		p.must(listener.Close())
		group.Wait()
	}()
	during()
}

func TestAConnectionIsCutWhileReading(t *testing.T) {
	on(t, func(p *project) {
		p.run(manyRows + "w: {type: write_database, input: d, url: URL, table: t}")
		const flow = "t: {type: read_database, url: URL, table: t, refresh: never}\nout: {type: aggregate, input: t, columns: {n: count(s)}}"
		cuts := make(chan fate, 2)
		cuts <- cut
		cuts <- pass
		p.viaProxy(func() fate { return <-cuts }, func() {
			p.fails(flow, "the connection was lost")
			p.gives(flow, `{"n":30000}`)
		})
	}, postgres, mysql)
}

func TestAReadIsOneSnapshot(t *testing.T) {
	on(t, func(p *project) {
		// Far more than the sockets hold, so the server has not come to the end when the rows change.
		p.run("r: {type: range, count: 4000}\nd: {type: derive, input: r, columns: {s: \"repeat('x', 5000)\"}}\nw: {type: write_database, input: d, url: URL, table: t}")
		change := func() fate {
			if _, err := p.db.ExecContext(p.Context(), "DELETE FROM t WHERE i >= 3000"); err != nil {
				p.Error(err)
			}
			return pass
		}
		p.viaProxy(change, func() {
			p.gives("t: {type: read_database, url: URL, table: t}\nout: {type: aggregate, input: t, columns: {n: count(s)}}", `{"n":4000}`)
		})
		p.holds("SELECT count(*) FROM t", "3000")
	}, postgres, mysql)
}

func TestAWriteThatIsCutOrCancelledLeavesNoTrace(t *testing.T) {
	on(t, func(p *project) {
		p.exec("CREATE TABLE t (i bigint primary key, s text)", "INSERT INTO t VALUES (1, 'old')")
		for _, settings := range []string{"table: t", "table: t, mode: upsert, keys: i", "table: fresh"} {
			flow := manyRows + "w: {type: write_database, input: d, url: URL, " + settings + "}"
			p.viaProxy(func() fate { return cut }, func() { p.fails(flow, "the connection was lost") })

			ctx, cancel := context.WithCancel(p.Context())
			p.viaProxy(func() fate { cancel(); return swallow }, func() {
				if _, err := p.client.Run(ctx, p.load(flow), client.Options{}); err == nil {
					p.Error("the run was not cancelled")
				}
			})
			p.holds("SELECT * FROM t", "1|old")
		}
		p.holds(p.tables(), "t")
	}, postgres, mysql)
}

func TestCancellingStopsTheStatementOnTheServer(t *testing.T) {
	on(t, func(p *project) {
		slow, running := "select count(*) as n from pg_sleep(600)", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
		if p.engine == mysql {
			slow, running = "select sum(seq % 7) as n from seq_1_to_99999999999", "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT q.%'"
		}
		await := func(want int) {
			ticker, deadline := time.NewTicker(10*time.Millisecond), time.Now().Add(30*time.Second)
			defer ticker.Stop()
			for count := -1; count != want; <-ticker.C {
				if p.must(p.db.QueryRowContext(p.Context(), running).Scan(&count)); time.Now().After(deadline) {
					p.Fatalf("%d statements run, want %d", count, want)
				}
			}
		}
		run, err := p.client.Submit(p.Context(), p.load("out: {type: read_database, url: URL, query: "+quoted(slow)+"}"), client.Options{})
		p.must(err)
		await(1)
		err = run.Cancel(p.Context())
		p.must(err)
		await(0)
	}, postgres, mysql)
}
