package node

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// admit settles whether a listening node may join, and returns its catalog if it is to host controllers.
//
// All controllers of a cluster must have one catalog. A SQLite file is safe for one machine only, so a joining node
// opens it only to take the place of a first node that is down, and only if it is that very file on that machine.
func (n *Node) admit(ctx context.Context) (db *catalog.Catalog, err error) {
	c := n.config
	var welcome *pb.Welcome // nil if the node begins the cluster
	if c.Join != "" {
		if n.member.seeds, err = newSeeds(c, n.Address(), n.self.Address); err != nil {
			return nil, err
		}
		if welcome, n.member.welcomer, err = n.findCluster(ctx); err != nil {
			return nil, err
		}
	}
	live := func(is func(*pb.Member) bool) bool {
		return slices.ContainsFunc(welcome.GetMembers(), func(m *pb.Member) bool { return is(m) && cluster{n}.Answers(ctx, m) })
	}
	if live(func(m *pb.Member) bool { return m.Name == n.self.Name }) {
		return nil, pb.Invalidf("the cluster has a node named %s already", n.self.Name)
	}
	shared := catalog.IsPostgres(c.Catalog)
	if !shared && live((*pb.Member).GetControls) {
		return nil, nil
	}
	if db, err = n.openCatalog(ctx); err != nil {
		return nil, err
	}
	id, err := db.ID(ctx)
	if !shared {
		machine, _ := os.Hostname()
		id += fmt.Sprintf("@%x", xxh3.HashString(machine))
	}
	if err == nil && (welcome == nil || id == welcome.CatalogId) {
		n.self.CatalogId = id
		return db, nil
	}
	if err == nil && shared {
		err = pb.Invalidf("this catalog is not the cluster's; give every node the same --catalog, or this one none")
	}
	_ = db.Close()
	return nil, err
}

// welcome answers a greeting. One without a mark is a probe, which only asks who this node is.
func (n *Node) welcome(greeting *pb.Greeting) (welcome *pb.Welcome, err error) {
	welcome = &pb.Welcome{Member: n.self, Protocol: rpc.Protocol, Operators: n.identities}
	if greeting.Mark == "" {
		return welcome, nil
	}
	welcome.Members = n.member.membership.Members()
	welcome.CatalogId = n.member.membership.Catalog()
	welcome.Warehouse = []byte(n.warehouse.String())
	welcome.SeesMark, err = n.warehouse.Sees(greeting.Mark)
	return welcome, err
}
