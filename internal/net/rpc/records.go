package rpc

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	pb "github.com/reprise-flow/reprise/proto"
)

// Records is a result that is being read.
type Records interface {
	Schema() *arrow.Schema
	// Next returns the next record in the port's order, or nil after the last.
	Next() (arrow.Record, error)
	Close()
}

// Send writes a result to a stream.
func Send(stream pb.Reprise_ReadServer, info *pb.ResultInfo, records Records) error {
	var record arrow.Record
	var lastSize int
	for {
		var body bytes.Buffer
		body.Grow(lastSize + lastSize/8) // records are alike, so it seldom grows again
		var err error
		w := ipc.NewWriter(&body, ipc.WithSchema(records.Schema()))
		if record != nil {
			err = w.Write(record)
		}
		if err = errors.Join(err, w.Close()); err != nil {
			return err
		}
		if err := stream.Send(&pb.ResultChunk{Info: info, Arrow: body.Bytes()}); err != nil {
			return err
		}
		lastSize = body.Len()
		record, err = records.Next()
		if record == nil {
			return err
		}
		info = nil
	}
}

// Read opens a result.
func (r *Remote) Read(ctx context.Context, in *pb.ReadRequest) (*pb.ResultInfo, Records, error) {
	s := &received{remote: r}
	s.context, s.cancel = context.WithCancel(ctx)
	var first *pb.ResultChunk
	var err error
	if s.stream, err = r.stub.Read(s.context, in); err == nil {
		first, err = s.stream.Recv()
	}
	if err = r.failure(ctx, err); err == nil {
		var reader *ipc.Reader
		if reader, err = ipc.NewReader(bytes.NewReader(first.Arrow)); err == nil {
			s.schema = reader.Schema()
			return first.Info, s, nil
		}
	}
	s.cancel()
	return nil, nil, err
}

type received struct {
	remote  *Remote
	context context.Context
	cancel  context.CancelFunc
	stream  pb.Reprise_ReadClient
	schema  *arrow.Schema
}

func (s *received) Schema() *arrow.Schema { return s.schema }
func (s *received) Close()                { s.cancel() }

func (s *received) Next() (arrow.Record, error) {
	chunk, err := s.stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, s.remote.failure(s.context, err)
	}
	reader, err := ipc.NewReader(bytes.NewReader(chunk.Arrow))
	if err != nil {
		return nil, err
	}
	return reader.Read()
}
