package worker

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

// spareTime is how long a data connection is kept after its stream has ended. The next region usually wants it at once.
const spareTime = 5 * time.Second

// connections holds a node's data connections that carry no stream, which spares each pair of nodes a handshake for each region.
type connections struct {
	keys  *transport.Keys
	mutex sync.Mutex
	// spare is by the members' ids.
	spare map[string][]spareConnection
}

type spareConnection struct {
	conn   *grpc.ClientConn
	expiry *time.Timer
}

// take returns a connection for one stream. The caller closes it or gives it back.
func (c *connections) take(to *pb.Member) (*grpc.ClientConn, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	spare := c.spare[to.Id]
	if len(spare) == 0 {
		return c.keys.Connect(to.Address, transport.Data)
	}
	last := spare[len(spare)-1]
	last.expiry.Stop()
	c.remove(to.Id, last.conn)
	return last.conn, nil
}

// giveBack takes a connection whose stream has ended as it should.
func (c *connections) giveBack(to *pb.Member, conn *grpc.ClientConn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.spare[to.Id] = append(c.spare[to.Id], spareConnection{conn, time.AfterFunc(spareTime, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.remove(to.Id, conn) {
			_ = conn.Close()
		}
	})})
}

// remove reports whether the connection was spare.
func (c *connections) remove(member string, conn *grpc.ClientConn) bool {
	before := len(c.spare[member])
	c.spare[member] = slices.DeleteFunc(c.spare[member], func(s spareConnection) bool { return s.conn == conn })
	after := len(c.spare[member])
	if after == 0 {
		delete(c.spare, member)
	}
	return after < before
}

// close closes all that are spare.
func (c *connections) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, spare := range c.spare {
		for _, s := range spare {
			s.expiry.Stop()
			_ = s.conn.Close()
		}
	}
	clear(c.spare)
}
