package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how a node with Config.Join finds its cluster, or decides to begin it.
//
// A node that is itself a seed may begin the cluster when no other seed answers. Several may do so at once, or while a name
// does not list them all yet. That is harmless as long as they have one catalog: members keep trying the seeds, so the
// parts merge. Nodes on PostgreSQL have one anyway. Of nodes on SQLite, the warehouse lets only those with one file begin.

const (
	// DefaultJoinWait is the default of Config.JoinWait.
	DefaultJoinWait = 5 * time.Second
	// The pause between two rounds of greetings doubles from the first of these to the second.
	shortestPause, longestPause = 100 * time.Millisecond, time.Second
	greetingsAtOnce             = 8
)

// findCluster returns a member's welcome and the address at which it was reached, or nil if this node is to begin the cluster.
//
// It checks that both see one warehouse. Equal ids would not show that, since a copy has the same id, so this node writes a
// mark and the other looks for it.
func (n *Node) findCluster(ctx context.Context) (welcome *pb.Welcome, address string, err error) {
	mark, remove, err := n.warehouse.Mark()
	if err != nil {
		return nil, "", err
	}
	defer remove()
	deadline := time.Now().Add(cmp.Or(n.config.JoinWait, DefaultJoinWait))
	var waiting sync.Once
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		others, isSeed, unresolved := n.member.seeds.resolve(ctx)
		if welcome, address, err = n.greetAny(ctx, others, mark, isSeed); welcome != nil || err != nil && !isAbsence(err) {
			return welcome, address, err
		}
		if isSeed {
			awaited, err := n.awaitedFounder()
			if awaited == "" {
				return nil, "", err
			}
			waiting.Do(func() {
				n.config.Log.Warn("waiting for the node with the catalog", "catalog", awaited,
					"cure", "start that node or, if it is gone for good, delete "+n.warehouse.Path(warehouse.FounderName))
			})
		} else if time.Now().After(deadline) {
			return nil, "", cmp.Or(err, unresolved)
		}
		select {
		case <-ctx.Done():
			return nil, "", ctx.Err()
		case <-time.After(pause):
		}
	}
}

// isAbsence reports whether a greeting failed for want of a node that serves, and was not refused by one.
func isAbsence(err error) bool {
	failure, ok := errors.AsType[*pb.Failure](err)
	unavailable := ok && failure.Kind == pb.FailureKind_FAILURE_KIND_UNAVAILABLE && !strings.Contains(err.Error(), transport.OtherSecret)
	return unavailable || errors.Is(err, context.DeadlineExceeded)
}

// greetAny greets some addresses until one welcomes this node. If none does, it returns a refusal if there was one, and else any
// failure. A seed is impatient, since the other seeds do not answer while they are looking for it in turn.
func (n *Node) greetAny(ctx context.Context, addresses []string, mark string, impatient bool) (welcome *pb.Welcome, from string, failure error) {
	round, stop := context.WithCancel(ctx)
	defer stop()
	if impatient {
		var release context.CancelFunc
		round, release = context.WithTimeout(round, probeWait)
		defer release()
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(greetingsAtOnce)
	for _, i := range rand.Perm(len(addresses)) {
		if round.Err() != nil {
			break
		}
		group.Go(func() error {
			answer, err := n.greet(round, addresses[i], mark)
			mutex.Lock()
			defer mutex.Unlock()
			if err == nil {
				welcome, from = answer, addresses[i]
				stop()
			} else if failure == nil || isAbsence(failure) {
				failure = err
			}
			return nil
		})
	}
	_ = group.Wait()
	if welcome != nil {
		return welcome, from, nil
	}
	return nil, "", cmp.Or(ctx.Err(), failure)
}

// greet introduces this node to the one at an address.
func (n *Node) greet(ctx context.Context, address, mark string) (*pb.Welcome, error) {
	peer, err := rpc.Connect(n.member.keys, address)
	if err != nil {
		return nil, err
	}
	defer peer.Close()
	welcome, err := peer.Greet(ctx, &pb.Greeting{Mark: mark})
	if err != nil {
		return nil, err
	}
	if !welcome.SeesMark || welcome.Member.GetWarehouseId() != n.warehouse.ID() {
		return nil, pb.Invalidf("the warehouse %s is not the cluster's, which node %s has at %s; all nodes must see one folder or S3 prefix",
			n.warehouse, welcome.Member.GetName(), welcome.Warehouse)
	}
	return welcome, nil
}

// awaitedFounder returns the machine and file of the SQLite catalog whose node alone may begin the cluster, or "" if this one may.
func (n *Node) awaitedFounder() (string, error) {
	c := n.config
	if catalog.IsPostgres(c.Catalog) {
		return "", nil
	}
	own, err := os.Hostname()
	if err != nil {
		return "", err
	}
	if c.Catalog != "" || n.warehouse.IsRemote() { // else the file is the warehouse's own, under whichever path
		file, err := filepath.Abs(cmp.Or(c.Catalog, filepath.Join(c.Dir, DefaultWarehouse, warehouse.CatalogName)))
		if err != nil {
			return "", err
		}
		own = fmt.Sprintf("%s:%s", own, file)
	}
	founder, err := n.warehouse.Founder(own)
	if err != nil || founder == own {
		return "", err
	}
	return cmp.Or(founder, "unknown"), nil
}
