package node

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/apache/arrow/go/v17/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

const (
	// maxRequest is twice the largest workflow.
	maxRequest = 32 << 20
	// drainWait is how long a closing node lets clients' calls finish.
	drainWait      = 2 * time.Second
	housekeepEvery = 2 * time.Second
	// quietBytes is the most that an idle node allocates in housekeepEvery.
	quietBytes = 4 << 20
)

// serve answers on the port and joins the cluster.
func (n *Node) serve() (err error) {
	m, log := n.member, n.config.Log
	data := grpc.NewServer(transport.ServerOptions(math.MaxInt32, log)...)
	flight.RegisterFlightServiceServer(data, m.exchange)
	go func() { _ = data.Serve(m.port.Listener(transport.Data)) }()
	n.onClose(data.Stop)

	if m.membership, err = actor.StartMembership(n.self, m.keys, m.port, log, n.memberChanged); err != nil {
		return err
	}
	n.onClose(m.membership.Leave)
	if m.welcomer != "" {
		if err := m.membership.Join(m.welcomer); err != nil {
			return err
		}
	}
	if n.config.Join != "" {
		m.membership.KeepTrying(m.seeds.others)
	}

	clients := grpc.NewServer(append(transport.ServerOptions(maxRequest, log), grpc.ChainUnaryInterceptor(interceptClient))...)
	m.health = health.NewServer()
	pb.RegisterRepriseServer(clients, server{service: service{n}})
	grpc_health_v1.RegisterHealthServer(clients, m.health)
	go func() { _ = clients.Serve(m.port.Listener(transport.Clients)) }()
	scrapes := &http.Server{Handler: n.metrics(), ReadHeaderTimeout: transport.ConnectTimeout, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug)}
	go func() { _ = scrapes.Serve(m.port.Listener(transport.Metrics)) }()

	ctx, stopHousekeeping := context.WithCancel(context.Background())
	go n.housekeep(ctx)
	if n.controllers != nil && n.controllers.Shared() {
		go n.controllers.TendQueue(ctx)
	}
	n.onClose(func() {
		log.Info("node is leaving")
		stopHousekeeping()
		m.health.Shutdown()
		if n.controllers != nil {
			n.controllers.Close(pb.Unavailablef("node %s, which controlled the run, was shut down; submit it again, and what had finished is reused", n.self.Name))
		}
		defer time.AfterFunc(drainWait, clients.Stop).Stop()
		clients.GracefulStop()
		_ = scrapes.Close()
	})
	log.Info("node is ready", "name", n.self.Name, "address", n.self.Address, "cores", n.self.Cores, "controls", n.self.Controls, "warehouse", n.warehouse.String())
	return nil
}

// housekeep runs until ctx ends. It records as failed the runs of nodes that have left, and returns memory to the
// system once the node is idle, for which Go would otherwise wait two minutes.
func (n *Node) housekeep(ctx context.Context) {
	ticker := time.NewTicker(housekeepEvery)
	defer ticker.Stop()
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var before uint64
	// It takes two collections to empty a sync.Pool.
	const collections = 2
	departed := true
	due := 0 // collections still to make
	for {
		if departed && n.controllers != nil {
			if err := n.controllers.FailOrphans(ctx); err != nil && ctx.Err() == nil {
				n.config.Log.Error("cannot record lost runs", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-n.member.departures:
			departed = true
		case <-ticker.C:
			metrics.Read(allocated)
			if now := allocated[0].Value.Uint64(); now-before > quietBytes {
				due = collections
			} else if due > 0 {
				debug.FreeOSMemory()
				due--
			}
			departed = false
			before = allocated[0].Value.Uint64()
		}
	}
}
