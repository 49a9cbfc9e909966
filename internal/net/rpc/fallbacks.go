package rpc

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/net/transport"
)

// fallbackWait is how long a node may take to accept a connection when there are others to try.
const fallbackWait = 2 * time.Second

// addresses are the nodes that one connection may go to. The first is the one in use.
type addresses struct {
	keys  *transport.Keys
	mutex sync.Mutex
	list  []string
}

// FallBackOn gives the addresses of other nodes of the cluster. When the node in use cannot be reached, calls go to one of those.
func (r *Remote) FallBackOn(others []string) {
	a := r.addresses
	a.mutex.Lock()
	defer a.mutex.Unlock()
	list := []string{a.list[0]}
	for _, address := range append(others, r.address) {
		if !slices.Contains(list, address) {
			list = append(list, address)
		}
	}
	a.list = list
}

// dial connects to the first node that answers.
func (a *addresses) dial(ctx context.Context, _ string) (net.Conn, error) {
	a.mutex.Lock()
	list := a.list
	a.mutex.Unlock()
	if len(list) == 1 {
		return a.keys.Dial(ctx, list[0], transport.Clients)
	}
	var failure error
	for _, address := range list {
		attempt, cancel := context.WithTimeout(ctx, fallbackWait)
		conn, err := a.keys.Dial(attempt, address, transport.Clients)
		cancel()
		if err == nil {
			return conn, nil
		}
		failure = err
		a.putLast(address)
		if ctx.Err() != nil {
			break
		}
	}
	return nil, failure
}

func (a *addresses) putLast(address string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.list = append(slices.DeleteFunc(slices.Clone(a.list), func(other string) bool { return other == address }), address)
}
