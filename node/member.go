package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/rpc"
	"github.com/reprise-flow/reprise/internal/transport"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/worker"
)

const (
	// joinWait is how long a node tries to reach its peer, so that nodes can be started together.
	joinWait  = 5 * time.Second
	probeWait = 3 * time.Second
)

// member is what a listening node has beyond an embedded one.
type member struct {
	keys       *transport.Keys
	port       *transport.Port
	exchange   *worker.Exchange
	membership *actor.Membership
	// departures is signalled when a member has left.
	departures chan struct{}

	mutex sync.Mutex
	// remotes holds a connection for each address that clients have been passed on to.
	remotes map[string]*rpc.Remote
}

// listen opens the port, settles who the node is, and connects its actor system. Nothing is served yet.
func (n *Node) listen(ctx context.Context) (err error) {
	c, m := n.config, &member{remotes: map[string]*rpc.Remote{}, departures: make(chan struct{}, 1)}
	if m.keys, err = transport.LoadKeys(c.Secret, c.SecretFile, c.Join == ""); err != nil {
		return err
	}
	if m.keys.Weak {
		c.Log.Warn("the cluster's secret is short, so anyone who can reach a node could guess it")
	}
	if m.port, err = m.keys.Listen(c.Listen); err != nil {
		return fmt.Errorf("cannot listen on %s: %w", c.Listen, err)
	}
	n.member, m.exchange = m, worker.NewExchange(m.keys)
	n.onClose(m.port.Close)
	n.onClose(m.closeRemotes)

	n.self.Address = cmp.Or(c.Advertise, m.port.Addr().String())
	host, port, err := net.SplitHostPort(n.self.Address)
	if ip := net.ParseIP(host); err != nil || host == "" || ip.IsUnspecified() || port == "0" {
		return pb.Invalidf("others cannot reach the node at %s; give its own HOST:PORT with --advertise", n.self.Address)
	}
	n.self.Name = cmp.Or(c.Name, n.self.Address)
	if c.Join != "" {
		welcome, err := n.greet(ctx)
		if err != nil {
			return err
		}
		n.self.Controls = storage.IsPostgres(c.Catalog) || !welcome.ClusterHasController
	}
	return n.system.Connect(n.self, m.keys, m.port.Listener(transport.Control))
}

// greet proves to the peer that both see one warehouse. Its id is not enough, since a copy has the same.
func (n *Node) greet(ctx context.Context) (*pb.Welcome, error) {
	mark, remove, err := n.warehouse.Mark()
	if err != nil {
		return nil, fmt.Errorf("cannot write to the warehouse %s: %w", n.warehouse, err)
	}
	defer remove()
	peer, err := n.member.remote(n.config.Join)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(joinWait); ; time.Sleep(100 * time.Millisecond) {
		welcome, err := peer.Greet(ctx, &pb.Greeting{Mark: mark})
		if failure, ok := errors.AsType[*pb.Failure](err); ok && failure.Kind == pb.FailureKind_FAILURE_KIND_UNAVAILABLE && time.Now().Before(deadline) {
			continue
		} else if err != nil {
			return nil, err
		}
		if !welcome.SeesMark || welcome.Member.GetWarehouseId() != n.warehouse.ID() {
			return nil, pb.Invalidf("the warehouse %s is not the cluster's, which node %s has at %s; all nodes must see one folder or S3 prefix",
				n.warehouse, welcome.Member.GetName(), welcome.Warehouse)
		}
		return welcome, nil
	}
}

// welcome is the other side of greet.
func (n *Node) welcome(ctx context.Context, greeting *pb.Greeting) (welcome *pb.Welcome, err error) {
	welcome = &pb.Welcome{Member: n.self, Protocol: rpc.Protocol}
	if greeting.Mark == "" {
		return welcome, nil
	}
	for _, m := range n.member.membership.Members() {
		welcome.ClusterHasController = welcome.ClusterHasController || m.Controls && (m == n.self || cluster{n}.Answers(ctx, m))
	}
	welcome.Warehouse = []byte(n.warehouse.String())
	welcome.SeesMark, err = n.warehouse.Sees(greeting.Mark)
	return welcome, err
}

func (n *Node) memberChanged(m *pb.Member, alive bool) {
	if m.Id == n.self.Id {
		return
	}
	n.config.Log.Info(map[bool]string{true: "node joined", false: "node left"}[alive], "node", m.Name, "address", m.Address)
	if alive {
		return
	}
	n.system.Send(n.host, worker.MemberLeft{Member: m})
	n.system.Disconnect(m)
	select {
	case n.member.departures <- struct{}{}:
	default:
	}
}

func (m *member) remote(address string) (*rpc.Remote, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.remotes[address] == nil {
		remote, err := rpc.Connect(m.keys, address)
		if err != nil {
			return nil, err
		}
		m.remotes[address] = remote
	}
	return m.remotes[address], nil
}

func (m *member) closeRemotes() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, remote := range m.remotes {
		_ = remote.Close()
	}
}

// cluster is a node as its controllers see it.
type cluster struct{ *Node }

func (c cluster) Self() *pb.Member { return c.self }

func (c cluster) Members() []*pb.Member {
	if c.member == nil {
		return []*pb.Member{c.self}
	}
	return c.member.membership.Members()
}

func (c cluster) Host(m *pb.Member) *actor.PID {
	if m.Id == c.self.Id {
		return c.host
	}
	return actor.At(m, hostName)
}

// Answers cannot ask without the secret, so an embedded node takes every member to be there.
func (c cluster) Answers(ctx context.Context, m *pb.Member) bool {
	if c.member == nil {
		return true
	}
	if m.Address == c.self.Address {
		return m.Id == c.self.Id
	}
	peer, err := rpc.Connect(c.member.keys, m.Address)
	if err != nil {
		return false
	}
	defer peer.Close()
	probe, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	welcome, _ := peer.Greet(probe, &pb.Greeting{})
	return welcome.GetMember().GetId() == m.Id || ctx.Err() != nil
}
