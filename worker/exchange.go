package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow/flight"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/exec/wire"
	"github.com/reprise-flow/reprise/internal/net/transport"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// Exchange is a node's Arrow Flight service. In each attempt at a region, every fragment has one DoPut stream to each
// of the others, on a connection that carries no other meanwhile. The stream carries the fragment's batches and their ends, and its credit
// for the batches that it receives. Credit bounds what can arrive, so the receiving side never has to block.
type Exchange struct {
	flight.BaseFlightServer
	connections connections
	// Sent counts the bytes of batches that this node has sent to others.
	Sent atomic.Int64

	mutex     sync.Mutex
	fragments map[attemptID]*fragment
	// changed is closed and replaced whenever a fragment is added.
	changed chan struct{}
}

// NewExchange returns an exchange with no streams.
func NewExchange(keys *transport.Keys) *Exchange {
	return &Exchange{
		connections: connections{keys: keys, spare: map[string][]spareConnection{}}, fragments: map[attemptID]*fragment{}, changed: make(chan struct{}),
	}
}

// Close closes the connections that are kept for later streams.
func (e *Exchange) Close() { e.connections.close() }

// open lets streams reach a fragment, until its context ends.
func (e *Exchange) open(f *fragment) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	id := idOf(f.order.Ref)
	close(e.changed)
	e.fragments[id] = f
	e.changed = make(chan struct{})
	context.AfterFunc(f.context, func() {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		delete(e.fragments, id)
	})
}

// await waits until a fragment has started here, since the sending node may have got its order first. If that never
// happens, the controller stops the sender, which ends ctx.
func (e *Exchange) await(ctx context.Context, id attemptID) (*fragment, error) {
	for {
		e.mutex.Lock()
		f, changed := e.fragments[id], e.changed
		e.mutex.Unlock()
		if f != nil {
			return f, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// DoPut receives one stream.
func (e *Exchange) DoPut(stream flight.FlightService_DoPutServer) error {
	first, _, err := receiveFrame(stream, 0)
	if err != nil {
		return err
	}
	if first.GetRef() == nil {
		return errors.New("the stream names no region")
	}
	f, err := e.await(stream.Context(), idOf(first.GetRef()))
	if err != nil {
		return err
	}
	// A blocked Recv is interrupted only when the handler returns, so another goroutine does the receiving.
	outcome := make(chan error, 1)
	go func() { outcome <- ops.Guard(func() error { return f.receive(stream) }) }()
	select {
	case err = <-outcome:
		f.streamEnded(err)
	case <-f.context.Done():
		select {
		case err = <-outcome:
		default:
			err = errors.New("the region has stopped on the receiving node")
		}
	}
	return err
}

// receiveFrame returns the next frame and its body. It fails if the frame does not have the expected number.
func receiveFrame(stream flight.FlightService_DoPutServer, sequence int64) (*pb.Frame, []byte, error) {
	message, err := stream.Recv()
	if err != nil {
		return nil, nil, err
	}
	var frame pb.Frame
	if err := proto.Unmarshal(message.AppMetadata, &frame); err != nil {
		return nil, nil, err
	}
	if frame.Sequence != sequence {
		return nil, nil, fmt.Errorf("frame %d came in place of %d", frame.Sequence, sequence)
	}
	return &frame, message.DataBody, nil
}

// receive hands each frame of a stream to the worker at this end of its channel, up to the sender's goodbye.
func (f *fragment) receive(stream flight.FlightService_DoPutServer) error {
	for sequence := int64(1); ; sequence++ {
		frame, body, err := receiveFrame(stream, sequence)
		if err != nil {
			return err
		}
		batches, err := wire.Decode(body)
		if err != nil {
			return err
		}
		switch m := frame.Content.(type) {
		case *pb.Frame_Note:
			f.peersOfStep[m.Note.Step].Deliver(ops.Note{From: int(m.Note.From), Kind: int(m.Note.Kind), Numbers: m.Note.Numbers, Batches: batches})
		case *pb.Frame_Batch:
			ch, batch := f.channels[m.Batch.Channel], batches[0]
			batch.Slices = vec.SliceRange{First: m.Batch.FirstSlice, Last: m.Batch.LastSlice}
			for _, fault := range m.Batch.Faults {
				batch.Faults = append(batch.Faults, decodeFault(fault))
			}
			f.System.Send(ch.receiver.self, &data{ch, batch, int(m.Batch.Cost)})
		case *pb.Frame_End:
			f.System.Send(f.channels[m.End.Channel].receiver.self, m.End)
		case *pb.Frame_Marker:
			f.System.Send(f.channels[m.Marker.Channel].receiver.self, m.Marker)
		case *pb.Frame_Credit:
			f.System.Send(f.channels[m.Credit.Channel].sender.self, m.Credit)
		case *pb.Frame_Enough:
			f.System.Send(f.channels[m.Enough.Channel].sender.self, m.Enough)
		case *pb.Frame_Bye:
			return nil
		default:
			return errors.New("a frame of an unknown kind")
		}
	}
}
