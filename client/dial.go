package client

import (
	"context"
	"errors"

	"github.com/reprise-flow/reprise/internal/net/rpc"
	"github.com/reprise-flow/reprise/internal/net/transport"
	pb "github.com/reprise-flow/reprise/proto"
)

// DialOptions say where the cluster's secret is. With neither, it is that of REPRISE_SECRET, of REPRISE_SECRET_FILE, or
// in the user's config folder, where the first node puts it.
type DialOptions struct{ Secret, SecretFile string }

// Dial connects to any node of a cluster, at the HOST:PORT that it listens on. If that node is lost later, the client
// turns to another. It must be closed.
func Dial(ctx context.Context, address string, o DialOptions) (*Client, error) {
	keys, err := transport.LoadKeys(o.Secret, o.SecretFile, false)
	if err != nil {
		return nil, convert(err)
	}
	remote, err := rpc.Connect(keys, address)
	if err != nil {
		return nil, convert(err)
	}
	welcome, err := remote.Greet(ctx, &pb.Greeting{})
	if err != nil {
		return nil, convert(errors.Join(err, remote.Close()))
	}
	c := &Client{service: remote, close: remote.Close, dialled: welcome.Member.GetAddress()}
	c.learnNodes(ctx)
	return c, nil
}

// learnNodes gives a client from Dial the addresses of the other nodes that host controllers, for when its own is lost.
func (c *Client) learnNodes(ctx context.Context) {
	remote, ok := c.service.(*rpc.Remote)
	if !ok {
		return
	}
	list, err := remote.Nodes(ctx, &pb.Nothing{})
	if err != nil {
		return // it keeps those that it knows
	}
	var addresses []string
	for _, m := range list.Nodes {
		if m.Controls && m.Address != c.dialled {
			addresses = append(addresses, m.Address)
		}
	}
	remote.FallBackOn(addresses)
}
