package actor

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/reprise-flow/reprise/internal/transport"
)

// gossipTransport runs memberlist on the node's own port: packets over UDP, and streams over its TLS listener.
type gossipTransport struct {
	keys       *transport.Keys
	port       *transport.Port
	advertised *net.UDPAddr
	packets    chan *memberlist.Packet
	streams    chan net.Conn
	context    context.Context
	stop       context.CancelFunc
}

func newGossipTransport(keys *transport.Keys, port *transport.Port, advertised *net.UDPAddr) *gossipTransport {
	t := &gossipTransport{keys: keys, port: port, advertised: advertised, packets: make(chan *memberlist.Packet), streams: make(chan net.Conn)}
	t.context, t.stop = context.WithCancel(context.Background())
	go t.readPackets()
	go t.acceptStreams()
	return t
}

func (t *gossipTransport) readPackets() {
	buffer := make([]byte, 64<<10)
	for {
		n, from, err := t.port.Packets.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if n == 0 {
			continue
		}
		select {
		case t.packets <- &memberlist.Packet{Buf: slices.Clone(buffer[:n]), From: from, Timestamp: time.Now()}:
		case <-t.context.Done():
			return
		}
	}
}

func (t *gossipTransport) acceptStreams() {
	for {
		conn, err := t.port.Listener(transport.Gossip).Accept()
		if err != nil {
			return
		}
		select {
		case t.streams <- conn:
		case <-t.context.Done():
			_ = conn.Close()
		}
	}
}

func (t *gossipTransport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return t.advertised.IP, t.advertised.Port, nil
}

func (t *gossipTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	to, err := net.ResolveUDPAddr("udp", address)
	if err == nil {
		_, err = t.port.Packets.WriteTo(packet, to)
	}
	return time.Now(), err
}

func (t *gossipTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.context, timeout)
	defer cancel()
	return t.keys.Dial(ctx, address, transport.Gossip)
}

func (t *gossipTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }
func (t *gossipTransport) StreamCh() <-chan net.Conn           { return t.streams }

func (t *gossipTransport) Shutdown() error {
	t.stop()
	return nil
}
