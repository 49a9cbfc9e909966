package node

import (
	"cmp"
	"fmt"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/health"

	"github.com/reprise-flow/reprise/actor"
	"github.com/reprise-flow/reprise/internal/net/rpc"
	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/worker"
)

// probeWait is how long a node may take to say who it is.
const probeWait = 3 * time.Second

// member is what a listening node has beyond an embedded one.
type member struct {
	keys       *transport.Keys
	port       *transport.Port
	exchange   *worker.Exchange
	membership *actor.Membership
	// seeds is set if the node has Config.Join, and welcomer is the address of the member that it joins, if any.
	seeds    seeds
	welcomer string
	health   *health.Server
	// departures is signalled when a member has left.
	departures chan struct{}

	mutex sync.Mutex
	// remotes holds a connection to each node that calls have been forwarded to, by address.
	remotes map[string]*rpc.Remote
}

// listen opens the port, settles who the node is, and connects its actor system. Nothing is served yet.
func (n *Node) listen() (err error) {
	c := n.config
	m := &member{remotes: map[string]*rpc.Remote{}, departures: make(chan struct{}, 1)}
	if m.keys, err = transport.LoadKeys(c.Secret, c.SecretFile, c.Join == ""); err != nil {
		return err
	}
	if m.keys.Weak {
		c.Log.Warn("the cluster's secret is short, so anyone who can reach a node could guess it")
	}
	if m.port, err = m.keys.Listen(c.Listen); err != nil {
		return fmt.Errorf("cannot listen on %s: %w", c.Listen, err)
	}
	n.member = m
	m.exchange = worker.NewExchange(m.keys)
	n.onClose(m.port.Close)
	n.onClose(m.closeRemotes)
	n.onClose(m.exchange.Close)

	n.self.Address = cmp.Or(c.Advertise, m.port.Addr().String())
	host, port, err := net.SplitHostPort(n.self.Address)
	if ip := net.ParseIP(host); err != nil || host == "" || ip.IsUnspecified() || port == "0" {
		return pb.Invalidf("others cannot reach the node at %s; give its own HOST:PORT with --advertise", n.self.Address)
	}
	n.self.Name = cmp.Or(c.Name, n.self.Address)
	// This comes before any other use of gRPC, because the actor library replaces gRPC's logger without a lock.
	return n.system.Connect(n.self, m.keys, m.port.Listener(transport.Control))
}

// memberChanged logs a change of membership. If a member has left, it ends all that this node was doing with it.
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
	if n.controllers != nil {
		n.controllers.MemberLeft(m)
	}
	n.member.closeRemote(m.Address)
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

// closeRemote closes the connection to a node that has left, which ends the calls that were forwarded to it.
func (m *member) closeRemote(address string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if remote := m.remotes[address]; remote != nil {
		delete(m.remotes, address)
		go remote.Close() //nolint:errcheck // closing may wait for a frozen peer, and there is nothing to do if it fails
	}
}

func (m *member) closeRemotes() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, remote := range m.remotes {
		_ = remote.Close()
	}
}
