package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/apache/arrow/go/v17/arrow/flight"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-flow/reprise/internal/exec/wire"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
)

// peer is a fragment's stream to another member. Workers queue messages without waiting; credit bounds the queue.
type peer struct {
	member *pb.Member
	ready  chan struct{}
	mutex  sync.Mutex
	queue  []any
}

// bye is the last message to a peer.
type bye struct{}

func newPeer(member *pb.Member, ref *pb.RegionRef) *peer {
	p := &peer{member: member, ready: make(chan struct{}, 1)}
	p.post(ref)
	return p
}

func (p *peer) post(message any) {
	p.mutex.Lock()
	p.queue = append(p.queue, message)
	p.mutex.Unlock()
	select {
	case p.ready <- struct{}{}:
	default:
	}
}

func (p *peer) take() []any {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	queue := p.queue
	p.queue = nil
	return queue
}

// run sends what is posted, and returns nil once the other side has taken all of it.
func (p *peer) run(ctx context.Context, e *Exchange) error {
	conn, err := e.connections.take(p.member)
	if err != nil {
		return err
	}
	if err := p.send(ctx, conn, e); err != nil {
		_ = conn.Close()
		return err
	}
	e.connections.giveBack(p.member, conn)
	return nil
}

func (p *peer) send(ctx context.Context, conn *grpc.ClientConn, e *Exchange) error {
	stream, err := flight.NewClientFromConn(conn, nil).DoPut(ctx)
	if err != nil {
		return err
	}
	// The receiver says nothing until the stream ends, so waiting for it also notices a break while all is quiet.
	ended := make(chan error, 1)
	go func() {
		_, err := stream.Recv()
		ended <- err
	}()

	var sequence int64
	body := frameBody{encoders: map[int32]*wire.Encoder{}}
	for {
		select {
		case err := <-ended:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case <-p.ready:
		}
		for _, message := range p.take() {
			body.bytes = body.bytes[:0] // Send has copied the last by the time that it returns
			frame, err := frameOf(message, &body)
			if err != nil {
				return err
			}
			frame.Sequence = sequence
			sequence++
			metadata, err := proto.Marshal(frame)
			if err != nil {
				return err
			}
			// EOF means that the stream has ended, and Recv then tells how.
			if err := stream.Send(&flight.FlightData{AppMetadata: metadata, DataBody: body.bytes}); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			e.Sent.Add(int64(len(body.bytes)))
		}
	}
}

// frameBody is the batches of one frame after another.
type frameBody struct {
	bytes []byte
	// encoders has one for each link, and for each step's notes. Each learns which of its columns compress.
	encoders map[int32]*wire.Encoder
}

func (b *frameBody) add(stream int32, batch *vec.Batch) {
	if b.encoders[stream] == nil {
		b.encoders[stream] = &wire.Encoder{}
	}
	b.bytes = b.encoders[stream].Append(b.bytes, batch)
}

func frameOf(message any, body *frameBody) (*pb.Frame, error) {
	switch m := message.(type) {
	case *data:
		body.add(m.link, m.batch)
		header := &pb.BatchHeader{Channel: m.id, Cost: int64(m.cost), FirstSlice: m.batch.Slices.First, LastSlice: m.batch.Slices.Last}
		for _, fault := range m.batch.Faults {
			header.Faults = append(header.Faults, encodeFault(fault))
		}
		return &pb.Frame{Content: &pb.Frame_Batch{Batch: header}}, nil
	case note:
		for _, batch := range m.Batches {
			body.add(-1-m.step, batch)
		}
		return &pb.Frame{Content: &pb.Frame_Note{Note: &pb.Note{Step: m.step, From: int32(m.From), Kind: int32(m.Kind), Numbers: m.Numbers}}}, nil
	case *pb.RegionRef:
		return &pb.Frame{Content: &pb.Frame_Ref{Ref: m}}, nil
	case *pb.EndOfStream:
		return &pb.Frame{Content: &pb.Frame_End{End: m}}, nil
	case *pb.Credit:
		return &pb.Frame{Content: &pb.Frame_Credit{Credit: m}}, nil
	case *pb.Enough:
		return &pb.Frame{Content: &pb.Frame_Enough{Enough: m}}, nil
	case *pb.Marker:
		return &pb.Frame{Content: &pb.Frame_Marker{Marker: m}}, nil
	case bye:
		return &pb.Frame{Content: &pb.Frame_Bye{Bye: &pb.Nothing{}}}, nil
	}
	return nil, fmt.Errorf("%T cannot go to another node", message)
}
