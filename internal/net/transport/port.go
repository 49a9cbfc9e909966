package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"
)

// The protocols of a node's port.
const (
	Clients = "h2"       // the client service and gRPC health
	Metrics = "http/1.1" // also what a peer gets that names no protocol
	Control = "reprise-control"
	Data    = "reprise-data"
	Gossip  = "reprise-gossip"
	Packets = "reprise-packets" // membership packets, where UDP is blocked
)

var protocols = []string{Clients, Metrics, Control, Data, Gossip, Packets}

const (
	// ConnectTimeout bounds a connection's set-up, its handshake included.
	ConnectTimeout = 5 * time.Second
	// maxHandshakes limits the handshakes in progress, and so the resources that unauthenticated peers can tie up.
	maxHandshakes = 1024
)

// OtherSecret is the text of the error for a node that has another secret. Only the text of an error passes through gRPC.
const OtherSecret = "its secret is not this one"

// Dial connects to one of a node's services.
func (k *Keys) Dial(ctx context.Context, address, protocol string) (net.Conn, error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: ConnectTimeout}, Config: k.TLS(protocol)}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if _, wrong := errors.AsType[*tls.CertificateVerificationError](err); wrong {
		return nil, errors.New(OtherSecret)
	}
	return conn, err
}

// Port is a node's TCP port, and the UDP port of the same number.
type Port struct {
	Packets  net.PacketConn
	listener net.Listener
	services map[string]*service
	context  context.Context
	close    context.CancelFunc
}

// Listen opens a port. Connections wait until their service accepts them.
func (k *Keys) Listen(address string) (*Port, error) {
	p := &Port{services: map[string]*service{}}
	if err := p.bind(address); err != nil {
		return nil, err
	}
	p.context, p.close = context.WithCancel(context.Background())
	for _, protocol := range protocols {
		s := &service{address: p.Addr(), accepted: make(chan net.Conn), closed: make(chan struct{})}
		s.close = sync.OnceFunc(func() { close(s.closed) })
		p.services[protocol] = s
	}
	go p.accept(k.TLS(protocols...))
	return p, nil
}

func (p *Port) bind(address string) (err error) {
	// For port 0 the system picks one that is free for TCP. It may be taken for UDP, so try several times.
	for range 10 {
		if p.listener, err = net.Listen("tcp", address); err != nil {
			return err
		}
		if p.Packets, err = net.ListenPacket("udp", p.Addr().String()); err == nil {
			return nil
		}
		_ = p.listener.Close()
	}
	return err
}

// Addr returns the address that the port is bound to.
func (p *Port) Addr() net.Addr { return p.listener.Addr() }

// Listener returns the listener for one protocol. Its connections have already been authenticated.
func (p *Port) Listener(protocol string) net.Listener { return p.services[protocol] }

// Close stops listening. Connections that services have accepted stay open.
func (p *Port) Close() {
	p.close()
	_ = p.listener.Close()
	_ = p.Packets.Close()
	for _, s := range p.services {
		s.close()
	}
}

func (p *Port) accept(config *tls.Config) {
	handshakes := make(chan struct{}, maxHandshakes)
	for p.context.Err() == nil {
		raw, err := p.listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of file descriptors, or closed
			continue
		}
		handshakes <- struct{}{}
		go func() {
			defer func() { <-handshakes }()
			if conn := tls.Server(raw, config); !p.admit(conn) {
				_ = conn.Close()
			}
		}()
	}
}

func (p *Port) admit(conn *tls.Conn) bool {
	ctx, cancel := context.WithTimeout(p.context, ConnectTimeout)
	defer cancel()
	if conn.HandshakeContext(ctx) != nil {
		return false
	}
	s := p.services[cmp.Or(conn.ConnectionState().NegotiatedProtocol, Metrics)]
	select {
	case s.accepted <- conn:
		return true
	case <-s.closed:
	case <-ctx.Done():
	}
	return false
}

type service struct {
	address  net.Addr
	accepted chan net.Conn
	closed   chan struct{}
	close    func()
}

func (s *service) Accept() (net.Conn, error) {
	select {
	case conn := <-s.accepted:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *service) Addr() net.Addr { return s.address }

func (s *service) Close() error {
	s.close()
	return nil
}
