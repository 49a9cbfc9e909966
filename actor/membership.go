package actor

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

// With these, a small cluster gives up on a dead or frozen node after about three seconds.
const (
	probeEvery  = 500 * time.Millisecond
	probeWait   = 200 * time.Millisecond
	streamWait  = 2 * time.Second
	syncEvery   = 3 * time.Second
	rejoinEvery = time.Second
	leaveWait   = time.Second
	forgetAfter = 10 * time.Minute
)

// drainingBytes is what AnnounceDraining adds to a node's metadata.
const drainingBytes = 3

// Membership knows which nodes are alive.
type Membership struct {
	self     *pb.Member
	onChange func(m *pb.Member, alive bool)
	list     *memberlist.Memberlist
	left     chan struct{}

	mutex sync.Mutex
	byID  map[string]*pb.Member
	// sorted is what Members returns, or nil if byID has changed since its last call.
	sorted []*pb.Member
	// meta is what the node tells others of itself.
	meta []byte
	// anchors are the addresses that the node keeps trying to join while no member has them: that of the member that it
	// joined, and those of nodes that have hosted controllers. That mends a cluster after a partition, or after its first node was started
	// again. Each maps to the time when it last had a member.
	anchors map[string]time.Time
	// catalog is the catalog id of the last member seen to host controllers.
	catalog string
}

// StartMembership makes a cluster of one. It calls onChange whenever a member joins or leaves, which must return
// quickly.
func StartMembership(self *pb.Member, keys *transport.Keys, port *transport.Port, log *slog.Logger, onChange func(*pb.Member, bool)) (*Membership, error) {
	m := &Membership{self: self, onChange: onChange, left: make(chan struct{}), byID: map[string]*pb.Member{}, anchors: map[string]time.Time{}}
	var err error
	m.meta, err = proto.Marshal(self)
	if err != nil || len(m.meta)+drainingBytes > memberlist.MetaMaxSize { // memberlist panics on longer metadata
		return nil, pb.Invalidf("the node's name and address must be text of at most 300 bytes")
	}
	advertised, err := net.ResolveUDPAddr("udp", self.Address)
	if err != nil {
		return nil, pb.Invalidf("cannot advertise %s: %v", self.Address, err)
	}
	d := delegate{m}
	c := memberlist.DefaultLANConfig()
	c.Name = self.Id
	c.SecretKey = keys.Gossip
	c.Transport = newGossipTransport(keys, port, advertised)
	c.Delegate = d
	c.Events = d
	c.Alive = d
	c.ProbeInterval = probeEvery
	c.ProbeTimeout = probeWait
	c.TCPTimeout = streamWait
	c.PushPullInterval = syncEvery
	c.SuspicionMaxTimeoutMult = 2
	c.AwarenessMaxMultiplier = 4
	c.Logger = slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	if m.list, err = memberlist.Create(c); err != nil {
		return nil, err
	}
	go m.rejoin()
	return m, nil
}

// Join joins the cluster of a peer. It then contacts every other member directly, so that all know this node when it
// returns.
func (m *Membership) Join(peer string) error {
	if _, err := m.list.Join([]string{peer}); err != nil {
		return fmt.Errorf("cannot join %s: %w", peer, err)
	}
	m.mutex.Lock()
	m.anchors[peer] = time.Now()
	m.mutex.Unlock()
	var group sync.WaitGroup
	for _, other := range m.Members() {
		if other.Id != m.self.Id && other.Address != peer {
			group.Go(func() { _, _ = m.list.Join([]string{other.Address}) }) // a member that is not reached learns by gossip
		}
	}
	group.Wait()
	return nil
}

// rejoin tries the missing anchors at intervals, until Leave.
func (m *Membership) rejoin() {
	ticker := time.NewTicker(rejoinEvery)
	defer ticker.Stop()
	for {
		select {
		case <-m.left:
			return
		case <-ticker.C:
		}
		_, _ = m.list.Join(m.missing())
	}
}

// KeepTrying joins, at intervals until Leave, those of some addresses that no member has. That merges parts of a cluster which
// began apart. The interval grows with the cluster, so that all members together call seeds about once in rejoinEvery.
func (m *Membership) KeepTrying(seeds func() []string) {
	go func() {
		for {
			select {
			case <-m.left:
				return
			case <-time.After(rejoinEvery * time.Duration(len(m.Members()))):
			}
			_, _ = m.list.Join(m.withoutMembers(seeds()))
		}
	}()
}

// withoutMembers drops from some addresses those that a member advertises.
func (m *Membership) withoutMembers(addresses []string) []string {
	present := map[string]bool{}
	for _, member := range m.Members() {
		present[member.Address] = true
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return present[address] })
}

// missing returns the anchors that have no member. While some member hosts controllers, it forgets those long gone.
func (m *Membership) missing() (addresses []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	present := map[string]bool{}
	controlled := false
	for _, member := range m.byID {
		present[member.Address] = true
		controlled = controlled || member.Controls
	}
	for address, last := range m.anchors {
		switch {
		case present[address]:
			m.anchors[address] = time.Now()
		case controlled && time.Since(last) > forgetAfter:
			delete(m.anchors, address)
		default:
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Catalog returns the id of the cluster's catalog, also while no member has it open.
func (m *Membership) Catalog() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.catalog
}

// Self returns this node.
func (m *Membership) Self() *pb.Member { return m.self }

// Members returns the live members, oldest first. If a node was restarted at the same address, only its last start
// counts. Callers share the list, since a controller asks for it at each event, and must not change it.
func (m *Membership) Members() []*pb.Member {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.sorted != nil {
		return m.sorted
	}
	latest := map[string]*pb.Member{}
	for _, member := range m.byID {
		if member.StartedUnixNanos >= latest[member.Address].GetStartedUnixNanos() {
			latest[member.Address] = member
		}
	}
	latest[m.self.Address] = m.self
	m.sorted = slices.Clip(slices.SortedFunc(maps.Values(latest), func(a, b *pb.Member) int {
		return cmp.Or(cmp.Compare(a.StartedUnixNanos, b.StartedUnixNanos), cmp.Compare(a.Id, b.Id))
	}))
	return m.sorted
}

// AnnounceDraining tells the others that this node takes no new work. Those that host controllers are told directly, so that they
// know when it returns.
func (m *Membership) AnnounceDraining() {
	draining := proto.CloneOf(m.self)
	draining.Draining = true
	m.mutex.Lock()
	m.meta, _ = proto.Marshal(draining) // all else in it was marshalled at the start
	m.mutex.Unlock()
	_ = m.list.UpdateNode(time.Millisecond) // this only stops waiting for the gossip, which goes on
	var group sync.WaitGroup
	for _, other := range m.Members() {
		if other.Controls && other.Id != m.self.Id {
			group.Go(func() { _, _ = m.list.Join([]string{other.Address}) })
		}
	}
	group.Wait()
}

// Leave tells the others, if they can be reached in time, and stops.
func (m *Membership) Leave() {
	close(m.left)
	_ = m.list.Leave(leaveWait)
	_ = m.list.Shutdown()
}

// delegate is a Membership as memberlist sees it.
type delegate struct{ *Membership }

func (delegate) NotifyMsg([]byte)                {}
func (delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (delegate) LocalState(bool) []byte          { return nil }
func (delegate) MergeRemoteState([]byte, bool)   {}

func (d delegate) NodeMeta(int) []byte {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.meta
}

func (d delegate) NotifyUpdate(n *memberlist.Node) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.byID[n.Name] != nil {
		d.byID[n.Name] = memberOf(n)
		d.sorted = nil
	}
}

func memberOf(n *memberlist.Node) *pb.Member {
	var member pb.Member
	_ = proto.Unmarshal(n.Meta, &member) // what cannot be read has no warehouse, and is refused
	return &member
}

// NotifyAlive keeps out another cluster that has the same secret and has come up at an old address.
func (d delegate) NotifyAlive(n *memberlist.Node) error {
	if m := memberOf(n); m.WarehouseId != d.self.WarehouseId || m.Controls && d.self.Controls && m.CatalogId != d.self.CatalogId {
		return errors.New("it has another warehouse or catalog")
	}
	return nil
}

func (d delegate) NotifyJoin(n *memberlist.Node) {
	member := memberOf(n)
	d.mutex.Lock()
	d.byID[n.Name] = member
	d.sorted = nil
	if member.Controls {
		d.anchors[member.Address] = time.Now()
		d.catalog = member.CatalogId
	}
	d.mutex.Unlock()
	d.onChange(member, true)
}

func (d delegate) NotifyLeave(n *memberlist.Node) {
	d.mutex.Lock()
	delete(d.byID, n.Name)
	d.sorted = nil
	d.mutex.Unlock()
	d.onChange(memberOf(n), false)
}
